#include "index.hpp"

#include "attachments.hpp"
#include "readings.hpp"

namespace lexicode {
namespace {

enum Habit : u8 { CASELESS = 1, TRUE_SMALL = 2, TRUE_CAPITAL = 4, HAS_PARTS = 8, A_CASE_HAS_PARTS = 16 };

// A true small letter and its capital map to each other alone.
std::vector<u8> habits_of(const Table& table) {
    std::vector<u8> habits(CODE_POINTS, CASELESS);
    for (const Composite& composite : std::span(table.composites.data, table.composites.last))
        if (composite.character >= 0x80) habits[valid(composite.character)] |= HAS_PARTS | A_CASE_HAS_PARTS;
    for (const Casing& casing : std::span(table.casings.data, table.casings.last)) {
        const u32 c = valid(casing.character), small = valid(casing.lower), capital = valid(casing.upper);
        habits[c] &= ~CASELESS;
        if ((habits[small] | habits[capital]) & HAS_PARTS) habits[c] |= A_CASE_HAS_PARTS;
        if (character(table, small).traits & SMALL && character(table, capital).traits & CAPITAL &&
            to_upper(table, small) == capital && to_lower(table, capital) == small &&
            character(table, small).group == character(table, capital).group)
            habits[c] |= c == small ? TRUE_SMALL : c == capital ? TRUE_CAPITAL : 0;
    }
    for (u32 c : {' ', '-', '\n'}) habits[c] = 0;
    return habits;
}

// The shape of a regular form, which follows from its letters, or 0 for any other.
u8 regular_shape(const Table& table, const Form& form, const std::vector<u8>& habits) {
    u32 text[MAX_FORM], rest = 0;
    const u32 length = widen(table.text, form.text, form.length, text);
    if (!length) return 0;
    const u8 first = habits[text[0]], group = character(table, text[0]).group;
    for (u32 i = 0; i < length; ++i) {
        const u8 its_group = character(table, text[i]).group;
        if (!(habits[text[i]] & (CASELESS | TRUE_SMALL | (i ? 0 : TRUE_CAPITAL))) ||
            (its_group == INHERITS ? !i : its_group != group) || (form.roles & TURKIC && (text[i] | 0x20) == 'i'))
            return 0;
        rest |= i ? habits[text[i]] : 0;
    }
    return REGULAR | 1 << LISTED | (first & TRUE_CAPITAL ? 1 << LOWER : 0) | (first & TRUE_SMALL ? 1 << FIRST : 0) |
           (rest & TRUE_SMALL ? 1 << UPPER : 0) | ((first | rest) & A_CASE_HAS_PARTS ? DECOMPOSES : 0);
}

u8 any_shape(const Table& table, const Form& form, const std::vector<u8>& habits) {
    u32 spelled[UPPER + 1][MAX_FORM];
    u8 shape = 0;
    for (u32 letter_case = LISTED; letter_case <= UPPER; ++letter_case) {
        const u32* text = spelled[letter_case];
        u32 length = spell(table, form, letter_case, spelled[letter_case]);
        if (std::any_of(spelled, spelled + letter_case,
                        [&](auto& other) { return std::equal(text, text + length, other); }))
            continue;
        shape |= 1 << letter_case;
        if (std::any_of(text, text + length, [&](u32 c) { return habits[c] & HAS_PARTS; })) shape |= DECOMPOSES;
    }
    return shape;
}

std::vector<u8> shapes_of(const Table& table) {
    const std::vector<u8> habits = habits_of(table);
    std::vector<u8> shapes(table.forms.size());
    for (size_t i = 0; i < table.forms.last; ++i)
        if (!(shapes[i] = regular_shape(table, table.forms[i], habits)))
            shapes[i] = any_shape(table, table.forms[i], habits);
    return shapes;
}

std::vector<u8> row_flags_of(const Table& table) {
    std::vector<u8> flags(table.rows.size());
    for (u32 row = 0; row < table.vocab_size(); ++row) {
        const Form& form = table.forms[table.rows[row].first_form];
        if (table.rows[row].kind == CONTROL_KIND)
            flags[row] = row == CHAR_ROW ? 0 : CONTROL;
        else if (table.text[form.text + form.length - 1] == '\n')
            flags[row] = ENDS_LINE;
    }
    for (const Section<Attachment>& values : {table.before, table.after})
        for (const Attachment& value : std::span(values.data, values.last))
            flags[std::min(table.forms[value.form].row, table.split_row())] |= ATTACHES;
    return flags;
}

// Grows until no two forms share a slot, so that a look-up is one probe.
std::vector<Attachable> attachables_of(const Table& table) {
    for (size_t slots = table.before.size() + table.after.size(); slots < 1 << 22; slots += slots / 128 + 1) {
        std::map<size_t, Attachable> placed;
        auto place = [&](const Section<Attachment>& values, u16(Attachable::* slot)[2]) {
            for (size_t value = 0; value < values.last; ++value) {
                const Form& form = table.forms[values[value].form];
                Attachable& entry =
                    placed.emplace(attachable_slot(form.row, form.cell, slots), Attachable{form.row, form.cell, {}, {}})
                        .first->second;
                if (entry.row != form.row || entry.cell != form.cell) return false;
                (entry.*slot)[values[value].spaced & 1] = u16(value + 1);
            }
            return true;
        };
        if (!place(table.before, &Attachable::before) || !place(table.after, &Attachable::after)) continue;
        std::vector<Attachable> entries(slots);
        for (auto& [slot, entry] : placed) entries[slot] = entry;
        return entries;
    }
    throw std::invalid_argument("it has too many attachments");
}

std::vector<Evidence> evidence_of(const Table& table) {
    std::vector<Evidence> evidence(table.readings.size());
    for (size_t link = 1; link < evidence.size(); ++link) {
        if (table.readings[link - 1].flags & MORE || !(table.readings[link].flags & MORE)) continue;
        u8 seen[256] = {IN_LOWER_CASE | WITH_A_CAPITAL | AS_A_PIECE};
        size_t next = link;
        each_reading(table, table.readings[link], link, [&](const Reading& reading) {
            auto spells = [&](Pattern pattern) {
                return reading.flags & WORD && case_of(table, reading, pattern, {}) != NO_CASE;
            };
            const u8 language = table.speaks_for(reading.language, reading.weight);
            const u8 uses = spells(PLAIN) * IN_LOWER_CASE | spells(TITLE) * WITH_A_CAPITAL |
                            bool(reading.flags & CLAIMS) * AS_A_PIECE;
            if (const u8 first = uses & ~seen[language])
                evidence[next++] = {language, u8(gain_of(table, reading)), first, 1};
            return seen[language] |= uses, false;
        });
        evidence[std::max(next - 1, link)].more = 0;
    }
    return evidence;
}

}  // namespace

Reading reading_of(const Table& table, const Listing& listing, std::span<const u32> key) {
    const Form& form = listing.form;
    auto with_capitals = [&](size_t count) {
        u32 text[MAX_FORM];
        for (size_t i = 0; i < key.size(); ++i) text[i] = i < count ? to_upper(table, key[i]) : key[i];
        return case_of(table, form, {text, key.size()});
    };
    auto has = [&](Case letter_case) { return listing.shape >> letter_case & 1 ? letter_case : LISTED; };
    const bool regular = listing.shape & REGULAR;
    const u32 plain = regular ? has(LOWER) : with_capitals(0), titled = regular ? has(FIRST) : with_capitals(1);
    u32 capitals = regular ? has(UPPER) : with_capitals(key.size());
    // A split word in unusual capitals is compared with another form, as the reference explains.
    if (capitals != UPPER && form.row >= table.vocab_size()) capitals = BY_ITS_TEXT;
    return {form.row & ROW_MASK,
            form.cost & MAX_COST,
            form.cell,
            form.language,
            form.weight,
            u16(form.roles & (WORD | STARTS | CONTINUES | CLAIMS)),
            u16((capitals << 6 | titled << 3 | plain) & 511)};
}

u32 link_readings(std::span<const Candidate> run, Reading& first, std::vector<Reading>& readings) {
    u32 link = u32(readings.size());
    first = run[0].reading;
    if (run.size() == 1) return 0;
    first.flags |= MORE;
    for (const Candidate& candidate : run) readings.push_back(candidate.reading), readings.back().flags |= MORE;
    readings.back().flags &= ~MORE;
    return link;
}

Index build_index(const Sections& meaning) {
    Table table = Table::meaning(meaning);
    Index index;
    index_characters(table, index);
    table.shapes = store(index, "shapes", shapes_of(table));
    store(index, "row_flags", row_flags_of(table));
    store(index, "attachables", attachables_of(table));
    std::vector<Reading> readings(1);
    index_words(table, index, readings);
    index_pieces(table, index, readings);
    table.readings = store(index, "readings", readings);
    store(index, "evidence", evidence_of(table));
    index_common(meaning, index);
    return index;
}

}  // namespace lexicode
