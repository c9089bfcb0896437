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
        for (u32 language = FIRST_LANGUAGE + 1; language < table.languages.last; ++language) {
            next_lowest_entry_ = std::min(next_lowest_entry_, int(table.entry_cost(language)));
            highest_entry_ = std::max(highest_entry_, int(table.entry_cost(language)));
        }
    }

    u32 expected(u32 hint) const { return hint != NEUTRAL ? hint & 255 : favourite_; }

    void emit(Item* items, u32 expected, const Passes& passes) {
        const Rivalry rivalry = rivalry_of(expected);
        items[chunks_.count - 1].flags |= ENDS;
        for (u32 first = 0; first < chunks_.count;) {
            const Stretch doubtful = next_doubtful(items, first, rivalry, passes);
            emit_as_expected(items, first, doubtful.first, expected, passes);
            vote(expected, doubtful.first - first);
            if (doubtful.first < doubtful.stop) {
                const u32 language = find_path(items, doubtful, expected);
                if (language != NEUTRAL) vote(language, doubtful.stop - doubtful.first);
                emit_on_path(items, doubtful, expected);
            }
            first = doubtful.stop;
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

    bool is_hinted() const { return emitter_.context.hint != NEUTRAL; }

    Rivalry rivalry_of(u32 expected) const {
        const int switch_cost = int(table_.rules.switch_cost),
                  entry = is_hinted() ? 0 : int(table_.entry_cost(expected));
        const int others_entry =
            expected == FIRST_LANGUAGE ? next_lowest_entry_ : int(table_.entry_cost(FIRST_LANGUAGE));
        return {.opening = entry,
                .floor = -switch_cost,
                .ceiling = switch_cost + entry + highest_entry_,
                .most_within = std::min(switch_cost + entry + others_entry, -UNKNOWN_LEAD - switch_cost - 1),
                .most_at_end = std::min(others_entry, -UNKNOWN_LEAD - switch_cost) - 1};
    }

    static int first_rival(const Item* items, u32 chunk, const Rivalry& rivalry) {
        return opens_line(items, chunk) ? rivalry.opening : rivalry.floor;
    }

    static int rival_after(int rival, int lead, const Rivalry& rivalry) {
        return lead == UNKNOWN_LEAD ? rivalry.ceiling
                                    : std::min(std::max(rival, rivalry.floor) - lead, rivalry.ceiling);
    }

    // The next items whose path must be searched. It is empty, and at the block's end, if there are none.
    Stretch next_doubtful(const Item* items, u32 first, const Rivalry& rivalry, const Passes& passes) const {
        // Traces and markers need the language of every word.
        if (emitter_.traces || table_.settings.markers) return {first, next_line(items, first)};
        const int rival = first_rival(items, first, rivalry);
        const u32 doubt = passes.find_doubt(items, first, chunks_.count, rival, rivalry, cache_.pieces.data());
        return doubt == chunks_.count ? Stretch{doubt, doubt} : stretch_around(items, first, doubt, rivalry);
    }

    // The path is settled at the ends of a line, and wherever no rival is left. It is settled at `first`.
    static Stretch stretch_around(const Item* items, u32 first, u32 doubt, const Rivalry& rivalry) {
        u32 settled = doubt;
        while (settled > first && !opens_line(items, settled)) --settled;
        int rival = first_rival(items, settled, rivalry);
        for (u32 chunk = settled;; ++chunk) {
            rival = rival_after(rival, items[chunk].lead, rivalry);
            const bool unrivalled = rival < rivalry.floor;
            if (items[chunk].flags & ENDS || (unrivalled && chunk > doubt)) return {settled, next_item(items, chunk)};
            if (unrivalled) settled = next_item(items, chunk);
        }
    }

    void emit_as_expected(Item* items, u32 chunk, u32 stop, u32 expected, const Passes& passes) {
        Tokens& out = *emitter_.out;
        emitter_.context.language = expected;
        // Copying ends at the first item that does not fit, so the one at `stop` is made such for a while.
        const u16 own_bits = std::exchange(items[stop].language_bits, NO_LANGUAGE_FITS);
        while (chunk < stop) {
            Stream stream{out.rows.data(), out.modifiers.data(), out.count, EVERY_LANGUAGE_FITS, true};
            chunk = passes.copy_tokens(items, chunk, stream);
            out.count = stream.count;
            if (chunk < stop) chunk = emit_uncopied(items, chunk, out);
        }
        items[stop].language_bits = own_bits;
    }

    // Returns the chunk after the item.
    [[gnu::always_inline]] u32 emit_uncopied(const Item* items, u32 chunk, Tokens& out) {
        const Item& item = items[chunk];
        const u32 next = next_item(items, chunk);
        if (item.flags & IN_PIECES)
            copy_pieces(item, out);
        else if (item.flags & BY_PLACE && !is_case_forced(table_, chunks_, chunks_.begin(chunk), chunks_.starts[next]))
            out.push(item.row, item.modifiers);
        else
            emitter_.emit(items, chunk, next);
        return next;
    }

    // None of them is a word, or its lead would be unknown.
    void copy_pieces(const Item& item, Tokens& out) const {
        const Piece* pieces = &cache_.pieces[item.row];
        u32* const rows = &out.rows[out.count];
        u64* const modifiers = &out.modifiers[out.count];
        constexpr u32 USUAL = 4;  // so many are copied at a time, which spares most words a branch
        const u32 count = item.modifiers;
        for (u32 first = 0; first < count; first += USUAL)
            for (u32 i = first; i < first + USUAL; ++i) rows[i] = pieces[i].row, modifiers[i] = pieces[i].modifiers;
        modifiers[0] |= item.space(), out.count += count;
    }

    // Returns the language that the path ends in.
    [[gnu::noinline]] u32 find_path(const Item* items, Stretch stretch, u32 expected) {
        for (const Item& item : std::span(items + stretch.first, items + stretch.stop)) {
            const u32 link = item.flags & SINGLE ? 0 : item.link();
            __builtin_prefetch(&table_.readings[link]), __builtin_prefetch(&table_.evidence[link]);
        }
        path_.start(emitter_.context.hint, opens_line(items, stretch.first) ? NEUTRAL : expected, chunks_.text.length);
        for (u32 chunk = stretch.first, next; chunk < stretch.stop; chunk = next)
            add_item(items, chunk, next = next_item(items, chunk));
        return path_.finish();
    }

    [[gnu::always_inline]] void add_item(const Item* items, u32 chunk, u32 next) {
        const Item& item = items[chunk];
        const u32 place = chunks_.starts[chunk];
        const bool is_listed = !(item.flags & IN_PIECES) || (item.link() && item.lead != UNKNOWN_LEAD);
        if (item.flags & SINGLE) {
            if (!item.lead) return;
            const u8 language = table_.speaks_for(item.language(), true);
            path_.add_word(place, [&](auto count) { count(language, std::abs(item.lead)); });
        } else if (is_listed) {
            const u32 end = next - chunk > 1 ? phrase_end(chunks_, items, next - 1) : chunks_.end(chunk);
            add_word(words_.word_of(item, chunk, end), chunk);
        } else if (item.lead) {
            for (u32 i = 0; i < item.modifiers; ++i) add_piece(cache_.pieces[item.row + i], place + i);
        }
    }

    void add_word(const Word& word, u32 chunk) {
        const bool maybe_name = chunks_.spaced(chunk) && chunks_.kinds[chunks_.begin(chunk)] & CAPITAL;
        add(chunks_.starts[chunk], maybe_name, [&](auto visit) { each_gain(table_, word, visit); });
    }

    void add_piece(const Piece& piece, u32 place) {
        if (!piece.node) return;
        const Leaf& leaf = table_.leaves[piece.node];
        add(place, false, [&](auto visit) {
            if (leaf.reading.flags & MORE) return each_gain(table_, leaf.link, AS_A_PIECE, visit);
            if (const u8 language = table_.speaks_for(leaf.reading.language, leaf.reading.weight))
                visit(language, gain_of(table_, leaf.reading));
        });
    }

    // A word that the hinted language has counts for that alone.
    template <class Gains>
    [[gnu::always_inline]] void add(u32 place, bool maybe_name, Gains gains) {
        const u32 hint = emitter_.context.hint;
        u32 hinted = 0;
        if (hint != NEUTRAL) gains([&](u8 language, u32 gain) { hinted |= language == hint ? gain : 0; });
        path_.add_word(place, [&](auto count) {
            auto counted = [&](u8 language, u32 gain) { count(language, as_name(gain, maybe_name)); };
            hinted ? counted(u8(hint), hinted) : gains(counted);
        });
    }

    [[gnu::noinline]] void emit_on_path(const Item* items, Stretch stretch, u32 expected) {
        Context& context = emitter_.context = Context(emitter_.context.hint);
        for (u32 chunk = stretch.first, stop; chunk < stretch.stop; chunk = stop) {
            stop = next_item(items, chunk);
            context.language = path_.language_at(chunks_.starts[chunk]);
            if (context.language == expected && !(items[chunk].flags & UNSETTLED) && !emitter_.traces)
                emitter_.emit_settled(items[chunk], chunk);
            else
                emitter_.emit(items, chunk, stop, &path_);
        }
    }

    // Boyer and Moore's vote for a majority, with a short memory.
    void vote(u32 language, u32 votes) {
        constexpr int MAX_MAJORITY = 200;
        if (is_hinted()) return;
        const int chunks = int(votes);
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
    int majority_ = 0, next_lowest_entry_ = 255, highest_entry_ = 0;
};

}  // namespace lexicode
