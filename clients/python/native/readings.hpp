// Which of a homograph's readings a text takes, and what the readings say of its language.
#pragma once

#include <bitset>

#include "cache.hpp"
#include "marks.hpp"

namespace lexicode {

// A chunk or a phrase, and the table's entry for it.
struct Word {
    const Reading* first;
    u32 link;
    Pattern pattern;
    Text text;
    Text marked{};  // if `text` is this without its optional marks
};

// Calls `visit` with each reading that spells a word, and the modifiers that it then has, until it returns true.
template <class Visit>
[[gnu::always_inline]] inline void each_reading(const Table& table, const Word& word, Visit visit) {
    each_reading(table, *word.first, word.link, [&](const Reading& reading) {
        const u32 letter_case = reading.flags & WORD ? case_of(table, reading, word.pattern, word.text) : NO_CASE;
        if (letter_case == NO_CASE) return false;
        u64 marks = 0;
        if (word.marked.length) [[unlikely]] {
            if (reading.cell & table.fragment_bit || reading.row >= table.vocab_size()) return false;
            if (!(marks = marking(table, word.marked, table.languages[reading.language]))) return false;
        }
        return visit(reading, reading.cell | letter_case << CASE_SHIFT | marks);
    });
}

enum Preference : u32 { UNUSABLE, FOREIGN, PRESENT, HINTED };

struct Context {
    u32 hint = NEUTRAL;
    u32 language = NEUTRAL;  // of this place in the line
    u32 shown = NEUTRAL;     // of the last word, which differs after a foreign one

    explicit Context(u32 hinted = NEUTRAL) : hint(hinted), language(hinted) {}

    Preference preference(u32 its_language, bool borrowed = false) const {
        if (its_language != NEUTRAL && its_language == hint) return HINTED;
        if (its_language != NEUTRAL && its_language == language) return PRESENT;
        return borrowed ? UNUSABLE : FOREIGN;
    }
    // A lone word of one minor language amid another of its script is more likely a name, or a word that the table
    // lacks.
    bool is_stray(const Table& table, u32 its_language) const {
        if (its_language == language || its_language == hint || !table.rules.minor_cost) return false;
        const Language &its = table.languages[its_language], &present = table.languages[language];
        return std::min(its.entry_cost, present.entry_cost) >= table.rules.minor_cost && its.group == present.group;
    }

    Preference best() const { return hint != NEUTRAL ? HINTED : language != NEUTRAL ? PRESENT : FOREIGN; }
};

struct Choice {
    const Reading* reading = nullptr;
    u64 modifiers = 0;
    Preference preference = UNUSABLE;
};

// The first reading in the most preferred language; with `own_case`, one that is listed in this case before the others.
[[gnu::always_inline]] inline Choice choose(const Table& table, const Word& word, const Context& context,
                                            bool own_case) {
    Choice best;
    each_reading(table, word, [&](const Reading& reading, u64 modifiers) {
        const Preference preference = context.preference(reading.language, reading.cell & table.fragment_bit);
        const bool better_case = own_case && best.modifiers & CASE_MASK && !(modifiers & CASE_MASK);
        if (preference > best.preference || (preference == best.preference && better_case))
            best = {&reading, modifiers, preference};
        return best.preference == context.best() && !(own_case && best.modifiers & CASE_MASK);
    });
    return best;
}

constexpr int MAX_EVIDENCE = 63;

inline u32 gain_of(const Table& table, const Reading& reading) {
    return std::clamp(int(reading.weight) - int(table.rules.evidence_floor & 255), 1, MAX_EVIDENCE);
}

// Calls `visit` with each language that the readings at a link speak for, and its gain.
template <class Visit>
[[gnu::always_inline]] inline void each_gain(const Table& table, u32 link, Use use, Visit visit) {
    for (const Evidence *each = &table.evidence[link], *stop = table.evidence.end(); each != stop; ++each) {
        if (each->uses & use) [[likely]]
            visit(each->language, each->gain);
        if (!each->more) break;
    }
}

// The same for a word. The layout has settled it for the usual spellings.
template <class Visit>
[[gnu::always_inline]] inline void each_gain(const Table& table, const Word& word, Visit visit) {
    if (word.first->flags & MORE && word.pattern <= TITLE)
        return each_gain(table, word.link, word.pattern == PLAIN ? IN_LOWER_CASE : WITH_A_CAPITAL, visit);
    std::bitset<256> seen = 1 << NEUTRAL;
    each_reading(table, word, [&](const Reading& reading, u64) {
        if (const u8 language = table.speaks_for(reading.language, reading.weight); !seen[language])
            seen[language] = true, visit(language, gain_of(table, reading));
        return false;
    });
}

// A capitalized word after a space may be a name, and counts half.
inline u32 as_name(u32 gain, bool maybe_name) { return (gain + maybe_name) >> maybe_name; }

// Fills in a word's token and lead for the expected language, given its space, or returns no reading.
[[gnu::always_inline]] inline Choice settle(const Table& table, const Word& word, u32 expected, bool capitalized,
                                            Item& item) {
    Context context;
    context.language = expected;
    const Choice choice = choose(table, word, context, table.rules.own_case);
    if (!choice.reading) return choice;
    const u32 language = choice.reading->language;
    const bool several = word.first->flags & MORE;
    item.row = choice.reading->row, item.modifiers = u32(choice.modifiers) | item.space();
    item.language_bits = u16(table.rules.switch_cost ? language : bits_of(language));
    if (item.row >= table.vocab_size() || word.marked.length) item.unsettle();
    if (!table.rules.switch_cost) {
        if (language == NEUTRAL && several) item.unsettle();
        return choice;
    }
    if (several && word.pattern != PLAIN && choose(table, word, context, false).reading != choice.reading) {
        item.flags |= item.flags & UNSETTLED || choice.preference != PRESENT ? 0 : BY_PLACE;
        item.unsettle();
    }
    if (context.is_stray(table, language)) item.modifiers |= FRAGMENT;
    u32 own = 0, rival = 0;
    each_gain(table, word, [&](u32 spoken, u32 gain) {
        const u32 its_own = spoken == expected ? gain : 0;
        own |= its_own, rival = std::max(rival, gain - its_own);
    });
    const bool maybe_name = capitalized && item.space();
    item.lead = std::int8_t(as_name(own, maybe_name) - as_name(rival, maybe_name));
    return choice;
}

// Whether a word's place explains its capitals: the first at the start of a sentence, or all of them in a heading.
inline bool is_case_forced(const Table& table, const Chunks& chunks, u32 begin, u32 end) {
    constexpr u32 HEADING_CAPITALS = 5, HEADING_REACH = 32;
    const u8* kinds = chunks.kinds;
    auto inside_sentence = [&] {
        if (!(kinds[int(begin) - 1] & IS_SPACE)) return false;
        if (kinds[int(begin) - 2] & LINE_END) return true;
        const u32 last = chunks.text[begin - 2], group = character(table, last).group;
        return last == ',' || last == ';' || (group != SYMBOL && group != BLANK && group != LINE_BREAK);
    };
    if (kinds[begin] & CAPITAL && !chunks.any(begin + 1, end, CAPITAL) && !inside_sentence()) return true;
    if (!chunks.any(begin, end, CAPITAL) || chunks.any(begin, end, SMALL)) return false;
    u32 others = 0;
    bool small = false;
    auto look = [&](const u8* at, int step, size_t reach) {
        for (; reach-- && !(*at & (LINE_END | SMALL)); at += step) others += (*at & CAPITAL) != 0;
        small |= reach + 1 && *at & SMALL;
    };
    look(kinds + begin - 1, -1, HEADING_REACH),
        look(kinds + end, 1, std::min<size_t>(HEADING_REACH, chunks.text.length - end));
    return others >= HEADING_CAPITALS || (others && !small);
}

}  // namespace lexicode
