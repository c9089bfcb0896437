// The finished items of the first language's commonest chunks, so that a first pass need not look them up one by one.
#include "index.hpp"
#include "words.hpp"

namespace lexicode {
namespace {

// Words after a space; words also without one and with a capital; the rows in which marks and numbers count as common.
constexpr size_t WORDS = 28'000, EVERY_WAY = 4'000, GROUP_ROWS = 60'000;

// The commonest come last, and so keep their places in the cache.
std::vector<u32> common_text(const Table& table) {
    std::vector<const Form*> forms;
    auto weight = [&](const Form* form) {
        return form->row < GROUP_ROWS && character(table, table.text[form->text]).group < LATIN ? 255 : form->weight;
    };
    for (const Form& form : table.forms)
        if (form.roles & WORD && form.language <= FIRST_LANGUAGE && !form.is_respelled() && weight(&form))
            forms.push_back(&form);
    std::ranges::stable_sort(forms, std::greater{}, weight);
    const size_t groups = std::ranges::count(forms, 255, weight);

    std::vector<u32> text;
    for (size_t i = std::min(forms.size(), groups + WORDS); i-- > 0;) {
        auto write = [&](bool space, Case letter_case) {
            u32 spelled[MAX_FORM];
            text.insert(text.end(), space, ' ');
            text.insert(text.end(), spelled, spelled + spell(table, *forms[i], letter_case, spelled));
            text.push_back('\n');
        };
        if (i >= groups && i < groups + EVERY_WAY) write(false, FIRST), write(true, FIRST);
        if (i < groups + EVERY_WAY) write(false, LISTED);
        write(true, LISTED);
    }
    return text;
}

}  // namespace

void index_common(const Sections& meaning, Index& index) {
    Sections sections = meaning;
    sections.erase("common");
    for (const auto& [name, bytes] : index) sections[name] = bytes;
    const Table table = Table::indexed(sections);
    const std::vector<u32> text = common_text(table);
    const Passes& passes = widest_passes(0);
    Chunks chunks{};
    Cache cache(table);
    Pieces pieces;
    Words words(table, chunks, cache, pieces);
    chunks.cut(table, {text.data(), text.size()}, passes.scan);
    const u32 expected = table.rules.switch_cost ? FIRST_LANGUAGE : NEUTRAL;
    const Item* items = words.look_up(passes, expected);

    std::vector<Common> common;
    for (u32 chunk = 0; chunk < chunks.count; ++chunk)
        if (const Key key = Cache::key(chunks, chunk, expected);
            is_short(key) && !(items[chunk].flags & (IN_PIECES | ENDS)))
            common.push_back({key, std::bit_cast<Key>(items[chunk])});
    common.push_back({});
    store(index, "common", common);
}

}  // namespace lexicode
