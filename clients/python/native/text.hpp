// Characters, case and composition, by the table's own Unicode data and no other.
#pragma once

#include <string_view>

#include "table.hpp"

namespace lexicode {

// A Python string as it lies in memory: one, two or four bytes a code point.
struct Text {
    const void* data = nullptr;
    size_t length = 0;
    u32 width = 4;

    template <class Visit>
    [[gnu::always_inline]] auto visit(Visit with) const {
        if (width == 1) return with(static_cast<const u8*>(data));
        if (width == 2) return with(static_cast<const u16*>(data));
        return with(static_cast<const u32*>(data));
    }

    u32 operator[](size_t at) const {
        return visit([&](auto* text) { return u32{text[at]}; });
    }

    Text slice(size_t begin, size_t end) const {
        return {static_cast<const u8*>(data) + begin * width, end - begin, width};
    }

    bool equals(const u32* other, size_t its_length) const {
        return length == its_length && visit([&](auto* text) { return std::equal(text, text + length, other); });
    }

    // The first end of a run of line feeds at or after `at`.
    size_t next_line(size_t at) const {
        return visit([&](auto* text) {
            while (at < length && !(at && text[at - 1] == '\n' && text[at] != '\n')) ++at;
            return at;
        });
    }
};

// Removes the first character of a text. Bytes that are not UTF-8 give some valid code point.
inline u32 take_character(std::string_view& text) {
    u32 c = u8(text[0]);
    size_t size = std::min<size_t>(c < 0xC0 ? 1 : c < 0xE0 ? 2 : c < 0xF0 ? 3 : 4, text.size());
    if (size > 1) c &= 0x7F >> size;
    for (size_t i = 1; i < size; ++i) c = c << 6 | (text[i] & 0x3F);
    text.remove_prefix(size);
    return std::min(c, CODE_POINTS - 1);
}

// The hash of a text, a character at a time. Dictionary files and terms hold it, so it can never change.
constexpr u64 HASH_SEED = 0xCBF29CE484222325;
inline u64 hash_in(u64 hashed, u32 c) { return (std::rotl(hashed, 23) ^ c) * 0x9E3779B97F4A7C15; }
inline u64 hash_out(u64 hashed) { return hashed = (hashed ^ hashed >> 32) * 0xD1B54A32D192ED03, hashed ^ hashed >> 32; }

inline u32 valid(u32 stored) { return std::min(stored, CODE_POINTS - 1); }

[[gnu::always_inline]] inline const Character& character(const Table& table, u32 c) {
    return table.characters[size_t{table.pages[c / PAGE]} * PAGE + c % PAGE];
}

inline u32 to_lower(const Table& table, u32 c, bool turkic = false) {
    if (turkic && c == 'I') return 0x131;
    u16 casing = character(table, c).casing;
    return casing ? valid(table.casings[casing - 1].lower) : c;
}

inline u32 to_upper(const Table& table, u32 c, bool turkic = false) {
    if (turkic && c == 'i') return 0x130;
    u16 casing = character(table, c).casing;
    return casing ? valid(table.casings[casing - 1].upper) : c;
}

inline u32 fold(const Table& table, u32 c) { return character(table, c).traits & CAPITAL ? to_lower(table, c) : c; }

// Reads UTF-16 into code points and returns how many. `out` has room for `length`.
inline u32 widen(const Section<u16>& pool, size_t offset, u32 length, u32* out) {
    u32 count = 0;
    for (size_t at = offset; at < offset + length; ++at) {
        u32 c = pool[at];
        if ((c & 0xFC00) == 0xD800) c = 0x10000 + ((c & 0x3FF) << 10) + (pool[++at] & 0x3FF);
        out[count++] = c;
    }
    return count;
}

inline void apply_case(const Table& table, u32* text, u32 length, u32 letter_case, bool turkic) {
    if (letter_case == FIRST) length = std::min(length, 1u);
    for (u32 i = 0; i < length && letter_case != LISTED; ++i) {
        bool opens_word = i == 0 || text[i - 1] == ' ' || text[i - 1] == '-';
        bool capital = letter_case == EACH ? opens_word : letter_case != LOWER;
        text[i] = capital ? to_upper(table, text[i], turkic) : to_lower(table, text[i], turkic);
    }
}

// Writes a form in a case, to a buffer of MAX_FORM, and returns its length.
inline u32 spell(const Table& table, const Form& form, u32 letter_case, u32* out) {
    u32 length = widen(table.text, form.text, form.length, out);
    apply_case(table, out, length, letter_case, form.roles & TURKIC);
    return length;
}

// The first case in which a form is exactly this text.
[[gnu::noinline]] inline u32 case_of(const Table& table, const Form& form, const Text& text) {
    u32 spelled[MAX_FORM];
    for (u32 letter_case = LISTED; letter_case <= UPPER; ++letter_case)
        if (text.equals(spelled, spell(table, form, letter_case, spelled))) return letter_case;
    return NO_CASE;
}

// Where the capitals of a text are. With its folded key, any but the last says what the text is.
enum Pattern : u8 { PLAIN, TITLE, CAPITALS, MIXED };

[[gnu::always_inline]] inline u32 case_of(const Table& table, const Reading& reading, Pattern pattern,
                                          const Text& text) {
    if (const u32 settled = reading.cases >> 3 * pattern & 7; pattern != MIXED && settled != BY_ITS_TEXT) [[likely]]
        return settled;
    const Form* form = table.form(reading.row, reading.cell);
    return form ? case_of(table, *form, text) : NO_CASE;
}

// Calls `visit` on an entry's readings, best first, until it returns true.
template <class Visit>
[[gnu::always_inline]] inline void each_reading(const Table& table, const Reading& first, size_t link, Visit visit) {
    const Reading* reading = &first;
    for (size_t stop = link + MAX_READINGS; !visit(*reading) && reading->flags & MORE && link < stop; ++link)
        reading = &table.readings[link + 1];
}

// The character that these two compose to, or 0.
inline u32 compose(const Table& table, u32 base, u32 mark) {
    if (!(character(table, base).traits & BASE && character(table, mark).traits & MARK)) return 0;
    const Composite* found = std::partition_point(table.composites.begin(), table.composites.end() - 1, [&](auto& c) {
        return std::pair(c.base, c.mark) < std::pair(base, mark);
    });
    return found->base == base && found->mark == mark ? valid(found->character) : 0;
}

constexpr u32 MAX_DECOMPOSED = 4;

// Writes a character's full decomposition and returns its length.
inline u32 decompose(const Table& table, u32 c, u32* out) {
    u32 length = 0;
    for (; c >= 0x80 && length + 1 < MAX_DECOMPOSED; ++length) {
        const Composite* found = std::partition_point(table.decompositions.begin(), table.decompositions.end() - 1,
                                                      [&](auto& composite) { return composite.character < c; });
        if (found->character != c) break;
        out[length] = valid(found->mark), c = valid(found->base);
    }
    out[length++] = c;
    std::reverse(out, out + length);
    return length;
}

}  // namespace lexicode
