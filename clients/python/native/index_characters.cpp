// The paged table of characters: their properties, and the short codes that keys and the trie use for them.
#include <numeric>

#include "index.hpp"

namespace lexicode {
namespace {

// ASCII has the codes 1 to 128, which other groups use again, but for that of a leading space. Marks that join any
// script have the highest, which are then unique in every group.
constexpr u32 FIRST_SHARED_CODE = 243;

void give_codes(const Table& table, std::vector<Character>& all, const std::vector<u32>& folded) {
    std::vector<u64> in_words(CODE_POINTS), in_pieces(CODE_POINTS);
    std::vector<std::pair<u32, u32>> listed(CODE_POINTS);  // in words, and in pieces
    for (const Form& form : table.forms) {
        u32 text[MAX_FORM];
        const u32 as_word = form.roles & WORD ? 1 + form.weight / 8 : 0,
                  as_piece = (form.roles & (STARTS | CONTINUES)) != 0;
        for (u32 c : std::span(text, widen(table.text, form.text, form.length, text))) {
            listed[c].first += as_word, listed[c].second += as_piece;
            if (form.roles & TURKIC && (c | 0x20) == 'i')
                listed[c == 'i' ? 0x130 : 0x131].first += as_word, listed[c == 'i' ? 0x130 : 0x131].second += as_piece;
        }
    }
    for (u32 c = 0; c < CODE_POINTS; ++c) {
        if (!listed[c].first && !listed[c].second) continue;
        const Casing casing = all[c].casing ? table.casings[all[c].casing - 1] : Casing{c, c, c};
        for (u32 seen : {c, valid(casing.upper), valid(casing.lower)})
            in_words[folded[seen]] += listed[c].first, in_pieces[folded[seen]] += listed[c].second;
    }
    auto by_use = [](const std::vector<u64>& uses) {
        std::vector<u32> order;
        for (u32 c = 0; c < CODE_POINTS; ++c)
            if (uses[c]) order.push_back(c);
        std::stable_sort(order.begin(), order.end(), [&](u32 a, u32 b) { return uses[a] > uses[b]; });
        return order;
    };
    std::vector<u32> next_code(256, 1);
    next_code[INHERITS] = FIRST_SHARED_CODE;
    auto free_code = [&](u8 group) {
        u32& next = next_code[group];
        while (next <= 128 && (next - 1 == ' ' || all[next - 1].group == group)) ++next;
        return next < (group == INHERITS ? NO_CODE : FIRST_SHARED_CODE) ? u8(next++) : NO_CODE;
    };
    const std::vector<u32> letters = by_use(in_words);
    for (u32 c : letters)
        if (c >= 128) all[c].code = free_code(all[c].group);
    for (u32 c = 0; c < CODE_POINTS; ++c) all[c].written = all[c].code;
    for (u32 c : letters)
        if (u32 capital = all[c].casing ? valid(table.casings[all[c].casing - 1].upper) : c;
            capital >= 128 && folded[capital] == c && capital != c)
            all[capital].written = free_code(all[capital].group);
    u32 symbol = 0;
    std::vector<u32> in_trie = by_use(in_pieces);
    std::ranges::stable_sort(in_trie, {}, [&](u32 c) { return all[c].group; });  // so that a node's children lie close
    for (u32 c : in_trie) all[c].symbol = u16(++symbol);
    if (symbol > 0xFFFF) throw std::invalid_argument("its pieces use more than 65,535 different characters");
    for (u32 c = 0; c < CODE_POINTS; ++c) all[c].code = all[folded[c]].code, all[c].symbol = all[folded[c]].symbol;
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
    for (u32 c = 0; c < 128; ++c) all[c].code = u8(c + 1);
    give_codes(table, all, folded);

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
    std::transform(all.begin(), all.begin() + PLANE, first_plane.begin(), Scanned::of);
    table.first_plane = store(index, "first_plane", first_plane);
    table.decompositions = store(index, "decompositions", decompositions);
}

}  // namespace lexicode
