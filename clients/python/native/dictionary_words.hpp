// Finds the words of running text.
#pragma once

#include "dictionary_readings.hpp"

namespace lexicode::dictionary {

struct Span {
    size_t begin, end;
};

class WordFinder {
public:
    WordFinder(const Reader& reader, const Text& text) : reader_(reader), text_(text) {}

    // Calls `visit` with the span of each word, in order.
    template <class Visit>
    void each(Visit visit) {
        for (size_t at = 0; at < text_.length;) {
            const u32 first = kind(at);
            if (first == UNSPACED) {
                at = take_clusters(at), join_cheapest(visit);
            } else if (first == LETTER || first == DIGIT) {
                const size_t end = run_end(at);
                if (kind(end) == CONNECTOR && !reader_.writing.syllables)
                    at = visit_connected({at, end}, visit);
                else if (reader_.writing.syllables)
                    at = take_syllables(at), join_cheapest(visit);
                else
                    visit(Span{at, end}), at = end;
            } else {
                ++at;
            }
        }
    }

    // Whether a word's capitals may be due to its place, at the start of a sentence.
    bool opens_sentence(size_t at) const {
        const bool spaced = at && kind(at - 1) == BLANK;
        if (at < 2 || !spaced) return true;
        const u32 last = kind(at - 2);
        return text_[at - 2] != ',' && text_[at - 2] != ';' && last != LETTER && last != DIGIT && last != MARK;
    }

private:
    static constexpr size_t MOST_ATOMS = 4096, MOST_JOINED = 20, MOST_SYLLABLES = 5, MOST_CONNECTED = 6;

    [[gnu::always_inline]] u32 kind(size_t at) const {
        return at < text_.length ? reader_.speller.letter(text_[at]).kind : u32{OTHER};
    }
    static bool is_inside_word(u32 kind) { return kind >= LETTER && kind <= MARK; }
    bool opens_run(size_t at) const { return kind(at) == LETTER || kind(at) == DIGIT; }
    bool is_apostrophe(size_t at) const { return text_[at] == '\'' || text_[at] == U'’'; }
    const Entry* listed(size_t begin, size_t end) const { return reader_.listed(text_.slice(begin, end)); }

    // Letters, digits and marks. A number goes on over its separators, as in `1,000.5`.
    size_t run_end(size_t at) const {
        for (;; ++at) {
            text_.visit([&, letters = reader_.speller.letters(), length = text_.length](auto* text) {
                size_t end = at;
                while (end < length && is_inside_word(letters[text[end]].kind)) ++end;
                at = end;
            });
            size_t next = at;
            while (kind(next) == INVISIBLE) ++next;
            if (next > at && is_inside_word(kind(next)))
                at = next - 1;
            else if (kind(at + 1) != DIGIT || kind(at - 1) != DIGIT || (text_[at] != '.' && text_[at] != ','))
                return at;
        }
    }

    // Runs that hyphens, apostrophes or dots connect: the longest listed word comes first. Returns where to go on.
    template <class Visit>
    size_t visit_connected(Span first, Visit visit) const {
        size_t ends[MOST_CONNECTED] = {first.end}, count = 1;
        for (; count < MOST_CONNECTED && kind(ends[count - 1]) == CONNECTOR && opens_run(ends[count - 1] + 1); ++count)
            ends[count] = run_end(ends[count - 1] + 1);
        size_t end = 0;
        for (size_t last = count; last-- && !end;) {
            if (takes_its_mark(first.begin, ends[last], last > 0))
                return visit(Span{first.begin, ends[last] + 1}), ends[last] + 1;
            const Entry* whole = last ? listed(first.begin, ends[last]) : nullptr;
            // `aujourd'hui` is a word, but `qu'il` is only a frequent run of two.
            if (whole &&
                (reader_.index.units[whole->unit].is_checked_lemma() || !takes_its_mark(first.begin, first.end, false)))
                end = ends[last];
        }
        if (!end && count > 1 && is_apostrophe(first.end)) {
            if (listed(first.end, ends[1])) return visit(first), visit(Span{first.end, ends[1]}), ends[1];  // `'s`
            // Else it is a letter or parts an ending from a name, unless a word of a letter or two is elided.
            if (first.end - first.begin > 2 || !listed(first.end + 1, ends[1])) end = ends[1];
        }
        return end = end ? end : first.end, visit(Span{first.begin, end}), end;
    }

    // `l'` before a word, `e.g.` and `etc.`; but the dot after `no` and the quote after `ships` are punctuation.
    bool takes_its_mark(size_t begin, size_t end, bool is_connected) const {
        if (kind(end) != CONNECTOR || text_[end] == '-') return false;
        const Entry* marked = listed(begin, end + 1);
        if (!marked || is_connected || (is_apostrophe(end) && opens_run(end + 1))) return marked;
        return !listed(begin, end);
    }

    // A cluster is a letter with its marks, and with the next letter after a virama or a vowel that is written first.
    size_t take_clusters(size_t at) {
        atoms_.clear(), reach_ = MOST_JOINED;
        while (kind(at) == UNSPACED && atoms_.size() < MOST_ATOMS) {
            const size_t begin = at++;
            while (kind(at) == MARK || kind(at) == INVISIBLE ||
                   (kind(at) == UNSPACED && reader_.speller.letter(text_[at - 1]).holds_next))
                ++at;
            atoms_.push_back({begin, at});
        }
        return at;
    }

    size_t take_syllables(size_t at) {
        atoms_.clear(), reach_ = MOST_SYLLABLES;
        for (;; ++at) {
            atoms_.push_back({at, run_end(at)}), at = atoms_.back().end;
            if ((kind(at) != BLANK && kind(at) != CONNECTOR) || !opens_run(at + 1) || atoms_.size() == MOST_ATOMS)
                return at;
        }
    }

    // Viterbi from the right. A word costs more the rarer it is, and an atom that is no word more than any word.
    template <class Visit>
    void join_cheapest(Visit visit) {
        constexpr u32 WORD_COST = 100, UNLISTED_COST = 110, LEAST_BAND = 15;
        const size_t count = atoms_.size();
        steps_.assign(count + 1, {});
        for (size_t first = count; first--;) {
            Step& step = steps_[first] = {UNLISTED_COST + steps_[first + 1].cost, 1, false};
            for (size_t size = 1; size <= std::min(reach_, count - first); ++size)
                if (const Entry* entry = listed(atoms_[first].begin, atoms_[first + size - 1].end)) {
                    const u32 cost =
                        WORD_COST - std::clamp<u32>(entry->band, LEAST_BAND, 90) + steps_[first + size].cost;
                    if (cost <= step.cost) step = {cost, u32(size), true};
                }
        }
        for (size_t first = 0, stop; first < count; first = stop) {
            stop = first + steps_[first].atoms;
            while (is_stray(first) && stop < count && is_stray(stop) && atoms_[stop - 1].end == atoms_[stop].begin)
                ++stop;
            visit(Span{atoms_[first].begin, atoms_[stop - 1].end});
        }
    }

    // Neighbours that are no word are one unknown word, but an ideograph has a meaning of its own.
    bool is_stray(size_t atom) const { return !steps_[atom].is_listed && text_[atoms_[atom].begin] < 0x3400; }

    struct Step {
        u32 cost = 0, atoms = 0;
        bool is_listed = false;
    };

    const Reader& reader_;
    const Text text_;
    std::vector<Span> atoms_;
    std::vector<Step> steps_;
    size_t reach_ = 0;
};

}  // namespace lexicode::dictionary
