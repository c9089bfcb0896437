// Gives each line of a block its languages. Most items are simply copied out, and the rest go to the emitter.
#pragma once

#include "emitter.hpp"

namespace lexicode {

// The chunk after an item.
inline u32 next_item(const Item* items, u32 chunk) {
    while (items[++chunk].flags & INSIDE) continue;
    return chunk;
}

// Where a table has no path over languages: a line is in the language of its last word.
class LinesByLastWord {
public:
    LinesByLastWord(const Table& table, const Chunks& chunks, Emitter& emitter)
        : table_(table), chunks_(chunks), emitter_(emitter) {}

    void emit(const Item* items, const Passes& passes) {
        for (u32 chunk = 0, stop; (chunk = copy_common(items, chunk, passes)) < chunks_.count; chunk = stop) {
            emitter_.emit(items, chunk, stop = next_item(items, chunk));
            if (items[stop - 1].flags & ENDS) emitter_.context = Context(emitter_.context.hint);
        }
    }

private:
    // Copies items while their first reading is plainly the right one, and returns the first for which it is not.
    u32 copy_common(const Item* items, u32 chunk, const Passes& passes) {
        Context& context = emitter_.context;
        Tokens& out = *emitter_.out;
        const bool hinted = context.hint != NEUTRAL, markers = table_.settings.markers;
        if ((hinted && context.language != context.hint) || (markers && (hinted || context.shown != context.language)))
            return chunk;
        Stream stream{out.rows.data(), out.modifiers.data(), out.count, usual_, context.language != NEUTRAL};
        if (stream.known) stream.usual = bits_of(context.language);
        for (;; stream.usual = items[chunk].language_bits) {
            chunk = passes.copy_tokens(items, chunk, stream);
            if (hinted || stream.known || items[chunk].language_bits == NO_LANGUAGE_FITS) break;
        }
        context.language = context.shown = hinted || stream.known ? stream.usual & 255 : NEUTRAL;
        usual_ = stream.usual, out.count = stream.count;
        return chunk;
    }

    const Table& table_;
    const Chunks& chunks_;
    Emitter& emitter_;
    u32 usual_ = 0;  // the bits of the last line that had a language
};

// Items are read in the language that recent lines were in. Their leads mostly prove that the best path stays in it,
// so the path is searched only from the last place before a doubt where no other language was in the running, to the
// next such place.
class LinesByPath {
public:
    LinesByPath(const Table& table, const Chunks& chunks, const Cache& cache, Words& words, Emitter& emitter)
        : table_(table), chunks_(chunks), cache_(cache), words_(words), emitter_(emitter), path_(table) {
        for (u32 i = 0; i < 512; ++i) gains_[i / 256][i % 256] = u8(gain_of(table, i % 256, i / 256));
        for (u32 language = FIRST_LANGUAGE + 1; language < table.languages.last; ++language) {
            next_lowest_entry_ = std::min(next_lowest_entry_, int(table.entry_cost(language)));
            highest_entry_ = std::max(highest_entry_, int(table.entry_cost(language)));
        }
    }

    u32 expected(u32 hint) const { return hint != NEUTRAL ? hint & 255 : favourite_; }

    void emit(Item* items, u32 expected, const Passes& passes) {
        const bool hinted = emitter_.context.hint != NEUTRAL, plain = !emitter_.traces && !table_.settings.markers;
        const Rivalry rivalry = rivalry_of(expected, hinted);
        items[chunks_.count - 1].flags |= ENDS;
        for (u32 first = 0; first < chunks_.count;) {
            const int rival = opens_line(items, first) ? rivalry.opening : rivalry.floor;
            const u32 doubt =
                plain ? passes.find_doubt(items, first, chunks_.count, rival, rivalry, cache_.pieces.data()) : first;
            const auto [from, stop] = doubt == chunks_.count ? Stretch{doubt, doubt}
                                      : plain                ? stretch_around(items, first, doubt, rivalry)
                                                             : Stretch{first, next_line(items, first)};
            emit_as_expected(items, first, from, expected, passes);
            if (!hinted) vote(expected, int(from - first));
            if (from < stop) {
                find_path(items, from, stop, opens_line(items, from) ? NEUTRAL : expected);
                if (const u32 language = path_.finish(); language != NEUTRAL && !hinted)
                    vote(language, int(stop - from));
                emit_on_path(items, from, stop, expected);
            }
            first = stop;
        }
    }

private:
    struct Stretch {
        u32 first, stop;
    };

    static bool opens_line(const Item* items, u32 chunk) { return !chunk || items[chunk - 1].flags & ENDS; }

    static u32 next_line(const Item* items, u32 chunk) {
        while (!(items[chunk++].flags & ENDS)) continue;
        return chunk;
    }

    Rivalry rivalry_of(u32 expected, bool hinted) const {
        const int switch_cost = int(table_.rules.switch_cost), entry = hinted ? 0 : int(table_.entry_cost(expected));
        const int others_entry =
            expected == FIRST_LANGUAGE ? next_lowest_entry_ : int(table_.entry_cost(FIRST_LANGUAGE));
        return {.opening = entry,
                .floor = -switch_cost,
                .ceiling = switch_cost + entry + highest_entry_,
                .most_within = std::min(switch_cost + entry + others_entry, -UNKNOWN_LEAD - switch_cost - 1),
                .most_at_end = std::min(others_entry, -UNKNOWN_LEAD - switch_cost) - 1};
    }

    // `first` opens a line, or is such a place itself.
    static Stretch stretch_around(const Item* items, u32 first, u32 doubt, const Rivalry& rivalry) {
        u32 from = doubt;
        while (from > first && !opens_line(items, from)) --from;
        int rival = opens_line(items, from) ? rivalry.opening : rivalry.floor;
        for (u32 chunk = from;; ++chunk) {
            const int lead = items[chunk].lead;
            rival = lead == UNKNOWN_LEAD ? rivalry.ceiling
                                         : std::min(std::max(rival, rivalry.floor) - lead, rivalry.ceiling);
            const bool alone = rival < rivalry.floor;
            if (items[chunk].flags & ENDS || (alone && chunk > doubt)) return {from, next_item(items, chunk)};
            if (alone) from = next_item(items, chunk);
        }
    }

    void emit_as_expected(Item* items, u32 chunk, u32 stop, u32 expected, const Passes& passes) {
        Tokens& out = *emitter_.out;
        emitter_.context.language = expected;
        const u16 own_bits = std::exchange(items[stop].language_bits, NO_LANGUAGE_FITS);
        for (u32 next; chunk < stop; chunk = next) {
            Stream stream{out.rows.data(), out.modifiers.data(), out.count, EVERY_LANGUAGE_FITS, true};
            next = chunk = passes.copy_tokens(items, chunk, stream), out.count = stream.count;
            if (chunk == stop) break;
            const Item& item = items[chunk];
            next = next_item(items, chunk);
            if (item.flags & IN_PIECES)
                copy_pieces(item, out);
            else if (item.flags & BY_PLACE &&
                     !is_case_forced(table_, chunks_, chunks_.begin(chunk), chunks_.starts[next]))
                out.push(item.row, item.modifiers);
            else
                emitter_.emit(items, chunk, next);
        }
        items[stop].language_bits = own_bits;
    }

    // None of them is a word, or its lead would be unknown.
    void copy_pieces(const Item& item, Tokens& out) const {
        const Piece* pieces = &cache_.pieces[item.row];
        u32* const rows = &out.rows[out.count];
        u64* const modifiers = &out.modifiers[out.count];
        for (u32 i = 0; i < item.modifiers; ++i) rows[i] = pieces[i].row, modifiers[i] = pieces[i].modifiers;
        modifiers[0] |= item.space(), out.count += item.modifiers;
    }

    [[gnu::noinline]] void find_path(const Item* items, u32 chunk, u32 last_stop, u32 settled_language) {
        for (const Item& item : std::span(items + chunk, items + last_stop)) {
            const Reading* readings = &table_.readings[item.flags & SINGLE ? 0 : item.link()];
            __builtin_prefetch(readings), __builtin_prefetch(readings + 5), __builtin_prefetch(readings + 10);
        }
        path_.start(emitter_.context.hint, settled_language, chunks_.text.length);
        for (u32 stop; chunk < last_stop; chunk = stop) {
            const Item& item = items[chunk];
            stop = next_item(items, chunk);
            if (item.flags & SINGLE) {
                if (item.lead)
                    path_.add_word(chunks_.starts[chunk], [&](auto count) {
                        count(table_.speaks_for(item.language(), true), std::abs(item.lead));
                    });
            } else if (!(item.flags & IN_PIECES) || (item.link() && item.lead != UNKNOWN_LEAD)) {
                add_word(words_.word_of(item, chunk,
                                        stop - chunk > 1 ? phrase_end(chunks_, items, stop - 1) : chunks_.end(chunk)),
                         chunk);
            } else if (item.lead) {
                for (u32 i = 0; i < item.modifiers; ++i)
                    add_piece(cache_.pieces[item.row + i], chunks_.starts[chunk] + i);
            }
        }
    }

    void add_word(const Word& word, u32 chunk) {
        const bool maybe_name = chunks_.spaced(chunk) && chunks_.kinds[chunks_.begin(chunk)] & CAPITAL;
        add(chunks_.starts[chunk], maybe_name, [&](auto visit) {
            each_reading(table_, word, [&](const Reading& reading, u64) { return visit(reading); });
        });
    }

    void add_piece(const Piece& piece, u32 place) {
        if (!piece.node) return;
        const Leaf& leaf = table_.leaves[piece.node];
        add(place, false, [&](auto visit) {
            each_reading(table_, leaf.reading, leaf.link,
                         [&](const Reading& reading) { return reading.flags & CLAIMS && visit(reading); });
        });
    }

    // A word that the hinted language has counts for that alone.
    template <class Readings>
    [[gnu::always_inline]] void add(u32 place, bool maybe_name, Readings readings) {
        const u32 hint = emitter_.context.hint;
        const u8* gains = gains_[maybe_name];
        bool hinted = false;
        if (hint != NEUTRAL)
            readings([&](const Reading& reading) {
                return hinted = table_.speaks_for(reading.language, reading.weight) == hint;
            });
        path_.add_word(place, [&](auto count) {
            readings([&](const Reading& reading) {
                const u8 language = table_.speaks_for(reading.language, reading.weight);
                if (hinted ? language == hint : language != NEUTRAL) count(language, gains[reading.weight]);
                return false;
            });
        });
    }

    [[gnu::noinline]] void emit_on_path(const Item* items, u32 first, u32 last_stop, u32 expected) {
        Context& context = emitter_.context = Context(emitter_.context.hint);
        for (u32 chunk = first, stop; chunk < last_stop; chunk = stop) {
            stop = next_item(items, chunk), context.language = path_.language_at(chunks_.starts[chunk]);
            if (context.language == expected && !(items[chunk].flags & UNSETTLED) && !emitter_.traces)
                emitter_.emit_settled(items[chunk], chunk);
            else
                emitter_.emit(items, chunk, stop, &path_);
        }
    }

    // Boyer and Moore's vote for a majority, with a short memory.
    void vote(u32 language, int chunks) {
        constexpr int MAX_MAJORITY = 200;
        majority_ = std::min(majority_ + (language == favourite_ ? chunks : -chunks), MAX_MAJORITY);
        if (majority_ < 0) favourite_ = language, majority_ = std::min(-majority_, MAX_MAJORITY);
    }

    const Table& table_;
    const Chunks& chunks_;
    const Cache& cache_;
    Words& words_;
    Emitter& emitter_;
    Path path_;
    u8 gains_[2][256];  // by whether a word may be a name, and its weight
    u32 favourite_ = FIRST_LANGUAGE;
    int majority_ = 0, next_lowest_entry_ = 255, highest_entry_ = 0;
};

}  // namespace lexicode
