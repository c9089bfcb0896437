// Folds function words and punctuation into the modifiers of their neighbours.
#pragma once

#include "chunks.hpp"
#include "decoder.hpp"

namespace lexicode {

inline size_t attachable_slot(u32 row, u32 cell, size_t slots) {
    return slot_of((u64{cell} << 20 ^ row) * 0x9E3779B97F4A7C15, slots);
}

// Each token takes up to two words before it, then one mark or word after. Which it takes cannot be predicted, so every
// outcome is computed, a vector of tokens at a time, and a small automaton chooses among them.
class Attacher {
public:
    // Rewrites the tokens from `first` on, in place.
    void attach(const Table& table, Tokens& tokens, size_t first) {
        const size_t count = tokens.count - first;
        stride_ = count + 2 * WIDTH;
        columns_.reserve(COLUMNS * stride_);
        u32* rows = tokens.rows.data() + first;
        u64* modifiers = tokens.modifiers.data() + first;
        look_up(table, rows, modifiers, count);
        foresee(count);
        tokens.count = first + choose(rows, modifiers, count);
    }

    size_t capacity() const { return columns_.capacity() / COLUMNS; }

private:
    static constexpr size_t WIDTH = 8;
    using Lanes = u16 __attribute__((vector_size(2 * WIDTH)));
    static constexpr u16 SHAPE = CASE_MASK | SPACE;

    // JOINED and SPACED are a token's own `before` values. A shape is its case and space, once it has taken 0, 1 or 2.
    enum Column { JOINED, SPACED, AFTER, FLAGS, NEARER, FARTHER, FOLLOWER, EVENT, SHAPES, COLUMNS = SHAPES + 3 };
    // An event also has its row's ENDS_LINE and CONTROL.
    enum Event : u16 { LEADS = 4, TRAILS = 8, FITS_ONE = 16, FITS_TWO = 32, EVENTS = 64 };

    // A column has room for zeros on both sides of the tokens.
    u16* column(size_t which) const { return columns_.data() + which * stride_ + WIDTH - 1; }

    void look_up(const Table& table, const u32* rows, const u64* modifiers, size_t count) {
        const auto attachables = table.attachables;
        const auto row_flags = table.row_flags;
        const u32 marked_bit = table.marked_bit;  // a marked token, like a control, has no room for neighbours
        u16 *joined = column(JOINED), *spaced = column(SPACED), *after = column(AFTER);
        u16 *flags = column(FLAGS), *shapes = column(SHAPES);
        for (u16* values : {joined, spaced, after, flags, shapes})
            values[-2] = values[-1] = 0, std::fill_n(values + count, WIDTH, 0);
        for (size_t i = 0; i < count; ++i) {
            const u32 row = rows[i] & ROW_MASK, packed = u32(modifiers[i]), cell = packed & ~u32{SHAPE};
            // The slots are sparse, so rows that never attach all read the first, and cost no trip to memory.
            const u8 its_flags = row_flags[row];
            const size_t wanted = -size_t{(its_flags & ATTACHES) != 0};
            const Attachable& slot = attachables.data[attachable_slot(row, cell, attachables.size()) & wanted];
            const u16 own = u16(-(((slot.row ^ row) | (slot.cell ^ cell)) == 0));
            joined[i] = slot.before[0] & own, spaced[i] = slot.before[1] & own;
            after[i] = slot.after[packed & SPACE] & own;
            flags[i] = its_flags | (packed & marked_bit ? CONTROL : 0), shapes[i] = packed & SHAPE;
        }
    }

    // The shape of a token once a word stands before its text. `fits` loses the lanes in which no case spells that.
    static Lanes join(Lanes word, Lanes token, bool nearer, Lanes& fits) {
        const Lanes its = word >> CASE_SHIFT, rest = token >> CASE_SHIFT, listed = Lanes(its == u16{LISTED});
        const Lanes stays = listed & Lanes((rest <= u16{LOWER}) | (rest == u16{HEAD}));
        const Lanes heads = nearer ? listed & Lanes(rest == u16{FIRST}) : Lanes{};
        const Lanes covers =
            Lanes(((its == u16{FIRST}) & (rest == u16{LISTED})) | ((its == u16{UPPER}) & (rest == u16{UPPER})));
        fits &= stays | heads | covers;
        return ((stays & rest) | (heads & u16{HEAD}) | (covers & its)) << CASE_SHIFT | (word & u16{SPACE});
    }

    void foresee(size_t count) {
        for (size_t at = 0; at < count; at += WIDTH) {
            auto get = [&](size_t which, int offset) {
                Lanes lanes;
                std::memcpy(&lanes, column(which) + at + offset, sizeof lanes);
                return lanes;
            };
            auto put = [&](size_t which, Lanes lanes) { std::memcpy(column(which) + at, &lanes, sizeof lanes); };
            auto before = [&](int offset) {
                const Lanes spaced = Lanes((get(SHAPES, offset + 1) & u16{SPACE}) != 0);
                return (get(SPACED, offset) & spaced) | (get(JOINED, offset) & ~spaced);
            };
            auto after = [&](int offset) { return get(AFTER, offset) & Lanes(get(SHAPES, offset) <= u16{SPACE}); };

            const Lanes nearer = before(-1), farther = before(-2), flags = get(FLAGS, 0) & u16{CONTROL | ENDS_LINE};
            Lanes one = Lanes(nearer != 0), two = Lanes(farther != 0);
            const Lanes once = join(get(SHAPES, -1), get(SHAPES, 0), true, one);
            put(SHAPES + 1, once), put(SHAPES + 2, join(get(SHAPES, -2), once, false, two));
            put(NEARER, nearer), put(FARTHER, farther), put(FOLLOWER, after(1) & Lanes(flags == 0));
            const Lanes leads = Lanes((get(JOINED, 0) | get(SPACED, 0)) != 0), trails = Lanes(after(0) != 0);
            put(EVENT,
                flags | (leads & u16{LEADS}) | (trails & u16{TRAILS}) | (one & u16{FITS_ONE}) | (two & u16{FITS_TWO}));
        }
    }

    // A state is the number of words that wait for a host, doubled, plus 1 if the last token may take one after it.
    struct Step {
        u16 next;  // the state, times EVENTS
        u8 taken, kept;
    };

    static constexpr Step step(u32 state, u32 event) {
        const u32 waiting = state / 2, open = !(event & (CONTROL | ENDS_LINE));
        if (state & 1 && event & TRAILS) return {0, 0, 0};
        // A function word waits for the word that it belongs to, unless two are waiting already.
        if (waiting && event & FITS_ONE && !(event & CONTROL) && (!(event & LEADS) || waiting == 2))
            return {u16(open * EVENTS), u8(waiting == 2 && event & FITS_TWO ? 2 : 1), 1};
        return {u16(((event & LEADS ? std::min(waiting + 1, 2u) : 0) * 2 + open) * EVENTS), 0, 1};
    }

    size_t choose(u32* rows, u64* modifiers, size_t count) const {
        static constexpr auto STEPS = [] {
            std::array<Step, 6 * EVENTS> steps{};
            for (u32 i = 0; i < steps.size(); ++i) steps[i] = step(i / EVENTS, i % EVENTS);
            return steps;
        }();
        static constexpr u64 NEAR = u64{ATTACHMENT_MASK} << BEFORE_SHIFT, TAKEN[] = {0, NEAR, ~u64{0}};
        const u16 *events = column(EVENT), *shapes = column(SHAPES), *followers = column(FOLLOWER);
        const u16 *nearer = column(NEARER), *farther = column(FARTHER);
        const size_t stride = stride_;
        size_t kept = 0;
        for (size_t i = 0, state = 0; i < count; ++i) {
            const Step& now = STEPS[state + events[i]];
            const u64 words = u64{nearer[i]} << BEFORE_SHIFT | u64{farther[i]} << BEFORE2_SHIFT;
            kept -= now.taken;
            rows[kept] = rows[i];
            modifiers[kept] = (modifiers[i] & ~u64{SHAPE}) | shapes[now.taken * stride + i] |
                              (words & TAKEN[now.taken]) | u64{followers[i]} << AFTER_SHIFT;
            kept += now.kept, state = now.next;
        }
        return kept;
    }

    Buffer<u16> columns_;
    size_t stride_ = 0;
};

}  // namespace lexicode
