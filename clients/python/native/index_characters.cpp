// The paged table of characters: their properties, and the short codes that keys and the trie use for them.
#include <numeric>

#include "index.hpp"

namespace lexicode {
namespace {

// ASCII has the codes 1 to 128, which other groups use again, but for that of a leading space. Marks that join any
// script have the highest, which are then unique in every group.
constexpr u32 FIRST_SHARED_CODE = 243, LETTERS_A_CAPITAL = 16;

// How much words and pieces use each folded character. Words count by their frequency, roughly.
struct Uses {
    std::vector<u64> in_words = std::vector<u64>(CODE_POINTS), in_pieces = in_words;
};

Casing casing_of(const Table& table, const std::vector<Character>& all, u32 c) {
    if (!all[c].casing) return {c, c, c};
    const Casing& casing = table.casings[all[c].casing - 1];
    return {c, valid(casing.lower), valid(casing.upper)};
}

Uses count_uses(const Table& table, const std::vector<Character>& all, const std::vector<u32>& folded) {
    Uses listed, uses;
    for (const Form& form : table.forms) {
        const int likelihood =
            form.is_respelled() ? 0 : std::clamp(form.weight - int(table.entry_cost(form.language)), 0, 90);
        const u64 as_word = form.roles & WORD ? u64{1} << likelihood / 3 : 0,
                  as_piece = (form.roles & (STARTS | CONTINUES)) != 0;
        auto count = [&](u32 c) { listed.in_words[c] += as_word, listed.in_pieces[c] += as_piece; };
        u32 text[MAX_FORM];
        for (u32 c : std::span(text, widen(table.text, form.text, form.length, text))) {
            count(c);
            if (form.roles & TURKIC && (c | 0x20) == 'i') count(c == 'i' ? 0x130 : 0x131);
        }
    }
    for (u32 c = 0; c < CODE_POINTS; ++c) {
        if (!listed.in_words[c] && !listed.in_pieces[c]) continue;
        const Casing casing = casing_of(table, all, c);
        for (u32 seen : {c, casing.upper, casing.lower})
            uses.in_words[folded[seen]] += listed.in_words[c], uses.in_pieces[folded[seen]] += listed.in_pieces[c];
    }
    return uses;
}

std::vector<u32> by_use(const std::vector<u64>& uses) {
    std::vector<u32> order;
    for (u32 c = 0; c < CODE_POINTS; ++c)
        if (uses[c]) order.push_back(c);
    std::ranges::stable_sort(order, std::greater{}, [&](u32 c) { return uses[c]; });
    return order;
}

// A group has too few codes for all its characters. Words with any other are slower to find, and are not cached.
void give_codes(const Table& table, std::vector<Character>& all, const std::vector<u32>& folded,
                std::vector<u64> uses) {
    for (u32 c : by_use(uses))
        if (const u32 capital = casing_of(table, all, c).upper; capital != c && folded[capital] == c)
            uses[capital] = uses[c] / LETTERS_A_CAPITAL;
    std::vector<u32> next_code(256, 1);
    next_code[INHERITS] = FIRST_SHARED_CODE;
    for (u32 c : by_use(uses)) {
        const u8 group = all[c].group;
        u32& next = next_code[group];
        while (next <= 128 && (next - 1 == ' ' || all[next - 1].group == group)) ++next;
        if (c >= 128 && next < (group == INHERITS ? NO_CODE : FIRST_SHARED_CODE)) all[c].written = u8(next++);
    }
    for (u32 c = 0; c < CODE_POINTS; ++c) all[c].code = all[folded[c]].written;
}

void give_symbols(std::vector<Character>& all, const std::vector<u32>& folded, const std::vector<u64>& uses) {
    std::vector<u32> order = by_use(uses);
    if (order.size() > 0xFFFF) throw std::invalid_argument("its pieces use more than 65,535 different characters");
    std::ranges::stable_sort(order, {}, [&](u32 c) { return all[c].group; });  // so that a node's children lie close
    for (size_t i = 0; i < order.size(); ++i) all[order[i]].symbol = u16(i + 1);
    for (u32 c = 0; c < CODE_POINTS; ++c) all[c].symbol = all[folded[c]].symbol;
}

}  // namespace

void index_characters(Table& table, Index& index) {
    std::vector<Character> all(CODE_POINTS, {NO_CODE, NO_CODE, SYMBOL, 0, 0, 0, 0});
    std::vector<u32> folded(CODE_POINTS);
    std::iota(folded.begin(), folded.end(), 0);
    for (const Range& range : std::span(table.ranges.data, table.ranges.last))
        for (u32 c = range.first; c <= range.last && c < CODE_POINTS; ++c)
            all[c].group = range.group, all[c].traits = range.traits;
    for (size_t i = 0; i < table.casings.last; ++i) {
        u32 c = valid(table.casings[i].character);
        all[c].casing = u16(i + 1);
        if (all[c].traits & CAPITAL) folded[c] = valid(table.casings[i].lower);
    }
    for (const Language& language : table.languages)
        for (u32 mark : std::span(language.marks, language.mark_count())) all[valid(mark)].optional = mark >= 128;
    std::vector<Composite> decompositions(table.composites.begin(), table.composites.end() - 1);
    for (const Composite& pair : decompositions)
        all[valid(pair.base)].traits |= BASE, all[valid(pair.mark)].traits |= MARK;
    std::stable_sort(decompositions.begin(), decompositions.end(),
                     [](auto& a, auto& b) { return a.character < b.character; });
    decompositions.push_back({0, 0, ~u32{0}});
    for (u32 c = 0; c < 128; ++c) all[c].written = u8(c + 1);
    const Uses uses = count_uses(table, all, folded);
    give_codes(table, all, folded, uses.in_words), give_symbols(all, folded, uses.in_pieces);

    std::map<std::string, u16> known;
    std::vector<u16> pages;
    std::vector<Character> characters;
    for (const Character* page = all.data(); page < all.data() + CODE_POINTS; page += PAGE) {
        auto [found, added] =
            known.emplace(std::string(reinterpret_cast<const char*>(page), PAGE * sizeof *page), known.size());
        if (added) characters.insert(characters.end(), page, page + PAGE);
        pages.push_back(found->second);
    }
    table.pages = store(index, "pages", pages);
    table.characters = store(index, "characters", characters);
    std::vector<Scanned> first_plane(PLANE);
    for (u32 c = 0; c < PLANE; ++c) first_plane[c] = Scanned::of(all[c]);
    table.first_plane = store(index, "first_plane", first_plane);
    table.decompositions = store(index, "decompositions", decompositions);
}

}  // namespace lexicode
