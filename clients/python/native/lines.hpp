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

// Items are read in the language that recent lines were in. Their leads mostly prove that the best path stays in it.
class LinesByPath {
public:
    LinesByPath(const Table& table, const Chunks& chunks, const Cache& cache, Words& words, Emitter& emitter)
        : table_(table), chunks_(chunks), cache_(cache), words_(words), emitter_(emitter), path_(table) {
        for (u32 language = FIRST_LANGUAGE + 1; language < table.languages.last; ++language)
            next_lowest_entry_ = std::min(next_lowest_entry_, int(table.entry_cost(language)));
    }

    u32 expected(u32 hint) const { return hint != NEUTRAL ? hint & 255 : favourite_; }

    void emit(Item* items, u32 expected) {
        const u32 hint = emitter_.context.hint;
        const int entry = hint != NEUTRAL ? 0 : int(table_.entry_cost(expected));
        const int opening_rival =
            entry - (expected == FIRST_LANGUAGE ? next_lowest_entry_ : int(table_.entry_cost(FIRST_LANGUAGE)));
        const bool plain = !emitter_.traces && !table_.settings.markers;
        items[chunks_.count - 1].flags |= ENDS;
        for (u32 first = 0, stop; first < chunks_.count; first = stop) {
            u32 language = emitter_.context.language = expected;
            if (!plain || !(stop = emit_as_expected(items, first, opening_rival))) {
                stop = find_path(items, first);
                language = path_.finish();
                emit_on_path(items, first, stop, expected);
            }
            if (language != NEUTRAL && hint == NEUTRAL) vote(language, int(stop - first));
        }
    }

private:
    // Emits a line and returns the next, or 0 if another path may be as good.
    // `rival` is at least the score of the best path in any other language, less that of the expected one.
    [[gnu::noinline]] u32 emit_as_expected(const Item* items, u32 chunk, int rival) {
        Tokens& out = *emitter_.out;
        u32* const rows = out.rows.data();
        u64* const modifiers = out.modifiers.data();
        const int switch_cost = int(table_.rules.switch_cost);
        const size_t first_token = out.count;
        size_t count = first_token;
        for (const Item* item = items + chunk;; ++item) {
            rival = std::max(rival, -switch_cost) - item->lead;
            if (rival > switch_cost) [[unlikely]]
                break;
            const u8 flags = item->flags;
            rows[count] = item->row, modifiers[count] = item->modifiers, count += ~flags & INSIDE;
            if (!(flags & (UNSETTLED | ENDS))) [[likely]]
                continue;
            chunk = u32(item - items);
            if (flags & IN_PIECES) {
                u32 space = item->space();
                for (const Piece& piece : std::span(&cache_.pieces[item->row], item->modifiers))
                    rows[count - 1] = piece.row, modifiers[count++ - 1] = piece.modifiers | std::exchange(space, 0);
                --count;
            } else if (flags & UNSETTLED) {
                out.count = count - 1, emitter_.emit(items, chunk, next_item(items, chunk)), count = out.count;
            }
            if (!(flags & ENDS)) continue;
            if (rival >= 0) break;
            return out.count = count, chunk + 1;
        }
        return out.count = first_token, 0;
    }

    // Gives the path a line's words, and returns the next line.
    [[gnu::noinline]] u32 find_path(const Item* items, u32 chunk) {
        path_.start(emitter_.context.hint, chunks_.text.length);
        for (u32 stop;; chunk = stop) {
            const Item& item = items[chunk];
            stop = next_item(items, chunk);
            if (item.flags & SINGLE) {
                if (item.language() != NEUTRAL)
                    path_.add_word(chunks_.starts[chunk],
                                   [&](auto count) { count(item.language(), std::abs(item.lead)); });
            } else if (!(item.flags & IN_PIECES)) {
                add_word(words_.word_of(item, chunk,
                                        stop - chunk > 1 ? phrase_end(chunks_, items, stop - 1) : chunks_.end(chunk)),
                         chunk);
            } else if (item.lead) {
                for (u32 i = 0; i < item.modifiers; ++i)
                    add_piece(cache_.pieces[item.row + i], chunks_.starts[chunk] + i);
            }
            if (items[stop - 1].flags & ENDS) return stop;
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
        bool hinted = false;
        if (hint != NEUTRAL) readings([&](const Reading& reading) { return hinted = reading.language == hint; });
        path_.add_word(place, [&](auto count) {
            readings([&](const Reading& reading) {
                if (hinted ? reading.language == hint : reading.language != NEUTRAL)
                    count(reading.language, gain_of(table_, reading.weight, maybe_name));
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
    u32 favourite_ = FIRST_LANGUAGE;
    int majority_ = 0, next_lowest_entry_ = 255;
};

}  // namespace lexicode
