// What numpy cannot do to millions of short texts. lexicode/support/texts.py wraps it, and allocates the results.
#include <algorithm>
#include <bit>
#include <charconv>
#include <cstdint>
#include <cstring>
#include <stdexcept>
#include <string_view>
#include <vector>

#include "bindings.hpp"

namespace {

using namespace lexicode;
using std::string_view;

u64 span_of(size_t start, size_t size) { return u64{size} << 32 | start; }

char* put_character(char* out, u32 c) {
    u32 more = (c >= 0x80) + (c >= 0x800) + (c >= 0x10000);
    *out++ = char(more ? 0xFF80 >> more | c >> 6 * more : c);
    while (more--) *out++ = char(0x80 | (c >> 6 * more & 0x3F));
    return out;
}

// Undoes a release's escapes in place, and returns the new size.
size_t unescape(char* field, size_t size) {
    constexpr string_view ESCAPED = "\\tnr", PLAIN = "\\\t\n\r";
    size_t kept = 0;
    for (size_t i = 0; i < size; ++i) {
        size_t which = field[i] == '\\' && i + 1 < size ? ESCAPED.find(field[i + 1]) : ESCAPED.npos;
        field[kept++] = which == ESCAPED.npos ? field[i] : (++i, PLAIN[which]);
    }
    return kept;
}

// Cuts lines of tab-separated fields into spans, a column after another. False if a line has another width.
bool split(Vector<u8> pool, size_t columns, Vector<u64> spans) {
    require(columns > 0, "a table needs a column");
    char* text = reinterpret_cast<char*>(pool.data());
    const size_t size = pool.size(), lines = spans.size() / columns;
    const bool escapes = string_view(text, size).find('\\') != string_view::npos;
    size_t at = 0;
    for (size_t line = 0; line < lines; ++line)
        for (size_t column = 0; column < columns; ++column, ++at) {
            const size_t start = at;
            while (at < size && u8(text[at] - '\t') > '\n' - '\t') ++at;
            if (at == size || text[at] != (column + 1 < columns ? '\t' : '\n')) return false;
            spans(column * lines + line) = span_of(start, escapes ? unescape(text + start, at - start) : at - start);
        }
    return at == size;
}

void integers(nb::handle given, Vector<std::int64_t> results) {
    const Texts texts(given);
    std::int64_t* numbers = texts.results(results);
    for (size_t i = 0; i < texts.count; ++i) {
        string_view text = texts[i];
        auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), numbers[i]);
        require(error == std::errc() && end == text.data() + text.size(), "a column of integers holds something else");
    }
}

// The place of the first of each different text.
class Places {
public:
    explicit Places(const Texts& texts) : texts_(texts), slots_(std::bit_ceil(3 * texts.count / 2 + 1)) {}

    // Calls `visit` with each text's number and its place, which is negative if there is no such text. The slots
    // outgrow the processor's caches, so a batch of them is asked for before any is read.
    template <class Visit>
    void look_up(const Texts& sought, Visit visit) {
        for (size_t first = 0; first < sought.count; first += BATCH) {
            const size_t count = std::min(BATCH, sought.count - first);
            u64 hashes[BATCH];
            for (size_t i = 0; i < count; ++i) {
                hashes[i] = std::hash<string_view>()(sought[first + i]);
                __builtin_prefetch(&slots_[hashes[i] & (slots_.size() - 1)]);
            }
            for (size_t i = 0; i < count; ++i) visit(first + i, place_of(sought[first + i], hashes[i]));
        }
    }

    // Calls `visit` with each of its own texts' number, and the place of the first that equals it.
    template <class Visit>
    void fill(Visit visit) {
        look_up(texts_, [&](size_t number, int& place) { visit(number, place < 0 ? place = int(number) : place); });
    }

private:
    static constexpr size_t BATCH = 32;
    struct Slot {
        u32 check = 0;
        int place = -1;
    };

    int& place_of(string_view text, u64 hash) {
        for (size_t at = hash;; ++at) {
            Slot& slot = slots_[at & (slots_.size() - 1)];
            if (slot.place < 0) slot.check = u32(hash >> 32);
            if (slot.place < 0 || (slot.check == hash >> 32 && texts_[slot.place] == text)) return slot.place;
        }
    }

    const Texts& texts_;
    std::vector<Slot> slots_;
};

void firsts(nb::handle given, Vector<int> results) {
    const Texts texts(given);
    int* first = texts.results(results);
    Places(texts).fill([&](size_t number, int place) { first[number] = place; });
}

void find(nb::handle given, nb::handle wanted, Vector<int> results) {
    const Texts texts(given), sought(wanted);
    int* found = sought.results(results);
    Places places(texts);
    places.fill([](size_t, int) {});
    places.look_up(sought, [&](size_t number, int place) { found[number] = place; });
}

void equal(nb::handle given, nb::handle other, Vector<bool> results) {
    const Texts texts(given), others(other);
    bool* same = texts.results(results);
    others.results(results);
    for (size_t i = 0; i < texts.count; ++i) same[i] = texts[i] == others[i];
}

// Writes the texts one after another, each character as `mapping` gives it, if there is one. Returns the bytes used.
size_t copy(nb::handle given, Vector<const u32> mapping, Vector<u8> pool, Vector<u64> results) {
    const Texts texts(given);
    const bool mapped = mapping.size() == CODE_POINTS;
    u64* spans = texts.results(results);
    char *const begin = reinterpret_cast<char*>(pool.data()), *out = begin;
    for (size_t i = 0; i < texts.count; ++i) {
        string_view text = texts[i];
        char* const start = out;
        require(size_t(out - begin) + text.size() * (mapped ? 4 : 1) <= pool.size(), "the pool is too small");
        if (!mapped) out = std::copy(text.begin(), text.end(), out);
        while (mapped && !text.empty()) out = put_character(out, mapping(take_character(text)));
        spans[i] = span_of(start - begin, out - start);
    }
    return out - begin;
}

// lexicode/compiler/characters.py declares the same, and says what each means.
struct Shape {
    u8 length, spaces, digits, marks;
};
enum Mark : u8 {
    UNSPACED = 1,
    OF_SEVERAL_GROUPS = 2,
    CLUSTER = 4,
    DENSE = 8,
    BROKEN_IN_1 = 16,
    BROKEN_IN_2 = 32,
    SCORED = 64,
    FINAL_DOT = 128,
};
// A character's properties are its group, its traits above that, and then whether its script has no spaces.
enum Property : u32 {
    GROUP = 255,
    IS_MARK = EXTENDS << 8,
    LINKS = LINKER << 8,
    IS_CONSONANT = CONSONANT << 8,
    WITHOUT_SPACES = 1 << 16
};
constexpr u32 JOINER = 0x200D, FIRST_DENSE = 0x590;

bool ends_line(u32 c) { return c == '\n' || c == '\r'; }

// The marks of a text that has other characters than letters.
u32 marks_of_signs(std::u32string_view text, const u32* properties) {
    auto group = [&](size_t at) { return properties[text[at]] & GROUP; };
    u32 marks = text.size() > 1 && text.find('.') == text.size() - 1 ? FINAL_DOT : 0;
    for (size_t at = 1; at < text.size(); ++at) {
        const u32 last = text[at - 1], c = text[at];
        const bool opens_with_space = at == 1 && last == ' ' && c != ' ' && c != '\t';
        const bool dot_opens_run = at > 1 && last == '.' && group(at - 2) != SYMBOL && group(at) == SYMBOL;
        if (opens_with_space || (last == '\n' && c != '\n') || (last == '.' && c == ' ')) marks |= BROKEN_IN_1;
        if (opens_with_space || ends_line(last) || ends_line(c) || dot_opens_run) marks |= BROKEN_IN_2;
        if ((last == '_' && group(at) >= LATIN) || (c == '_' && group(at - 1) >= LATIN)) marks |= SCORED;
    }
    return marks;
}

Shape shape_of(std::u32string_view text, const u32* properties) {
    size_t spaces = 0, run = 0, digits = 0, clustered = 0;
    u32 marks = CLUSTER, group = INHERITS, last_in_cluster = 0;
    if (!text.empty() && properties[text[0]] & WITHOUT_SPACES) marks |= UNSPACED;
    if (!text.empty() && text[0] >= FIRST_DENSE) marks |= DENSE;
    for (const u32 c : text) {
        const u32 own = properties[c];
        if ((own & GROUP) != INHERITS) {
            if (!(own & WITHOUT_SPACES)) marks &= ~UNSPACED;
            if (group != INHERITS && group != (own & GROUP)) marks |= OF_SEVERAL_GROUPS;
            group = own & GROUP;
        }
        if (c != JOINER) {
            if (clustered++ && !(own & IS_MARK || (own & IS_CONSONANT && last_in_cluster & LINKS))) marks &= ~CLUSTER;
            last_in_cluster = own;
        }
        spaces += c == ' ';
        run = c - '0' < 10 ? run + 1 : 0;
        digits = std::max(digits, run);
    }
    if (marks & OF_SEVERAL_GROUPS || group < LATIN) marks |= marks_of_signs(text, properties);
    auto capped = [](size_t count) { return u8(std::min<size_t>(count, 255)); };
    return {capped(text.size()), capped(spaces), capped(digits), u8(marks)};
}

void shapes(nb::handle given, Vector<const u32> properties, Vector<u8> results) {
    const Texts texts(given);
    require(properties.size() == CODE_POINTS, "every code point needs its properties");
    Shape* shape = reinterpret_cast<Shape*>(texts.results(results, sizeof(Shape)));
    std::vector<char32_t> characters;
    for (size_t i = 0; i < texts.count; ++i) {
        characters.clear();
        for (string_view text = texts[i]; !text.empty();) characters.push_back(take_character(text));
        shape[i] = shape_of({characters.data(), characters.size()}, properties.data());
    }
}

}  // namespace

void lexicode::bind_texts(nb::module_& module) {
    module.def("split_fields", split).def("text_integers", integers).def("text_firsts", firsts);
    module.def("text_places", find).def("text_equal", equal).def("text_copy", copy).def("text_shapes", shapes);
}
