// Tokens to text.
#pragma once

#include "buffer.hpp"
#include "marks.hpp"

namespace lexicode {

constexpr u32 MAX_TOKEN = (5 + MAX_DECOMPOSED) * (MAX_FORM + MAX_STEPS + 2);

inline u32 case_in(u64 packed) { return u32(packed & CASE_MASK) >> CASE_SHIFT; }

// The values that a token has taken from beside it.
struct Neighbours {
    u32 before2 = 0, before = 0, after = 0, prefix = 0, ending = 0;

    Neighbours(const Table& table, u64 packed) {
        if (packed & table.marked_bit) return;
        if (table.rules.endings) ending = u32(packed >> ENDING_SHIFT), packed &= (u64{1} << ENDING_SHIFT) - 1;
        if (table.rules.prefixes) {
            prefix = u32(packed >> PREFIX_SHIFT);
        } else {
            before = packed >> BEFORE_SHIFT & ATTACHMENT_MASK, before2 = packed >> BEFORE2_SHIFT & ATTACHMENT_MASK;
            after = u32(packed >> AFTER_SHIFT);
        }
    }

    bool are_valid(const Table& table) const {
        return before < table.before.size() && before2 < (before ? table.before.size() : 1) &&
               after < table.after.size() && prefix <= table.rules.prefixes && ending <= table.rules.endings;
    }
};

// `form` is what the table has for this row and cell.
inline bool is_valid(const Table& table, u64 row, u64 packed, const Form* form) {
    if (row >= table.vocab_size()) return false;
    if (table.row_flags[row] & CONTROL) {
        u64 language = row == SWITCH_ROW && table.settings.markers ? packed >> table.settings.language_shift : 0;
        return language < table.settings.languages && packed == language << table.settings.language_shift;
    }
    u32 shape = 1;
    if (packed & table.fragment_bit && !table.has_fragments(u32(row))) return false;
    if (row == CHAR_ROW) {
        if ((packed & table.cell_mask) >> CELL_SHIFT >= CODE_POINTS || packed & table.marked_bit) return false;
        shape |= DECOMPOSES;
    } else if (!form ||
               (packed & table.marked_bit && !are_valid_steps(packed, form->length, table.languages[form->language]))) {
        return false;
    } else if (packed & (CASE_MASK | DECOMPOSED)) {
        shape = table.shapes[form - table.forms.data];
    }
    const Neighbours taken(table, packed);
    if (!taken.are_valid(table) || (packed & DECOMPOSED && !(shape & DECOMPOSES))) return false;
    u32 cases = shape & (DECOMPOSES - 1);
    if (taken.before) cases = (cases & 3) | 1 << FIRST | 1 << UPPER | (cases >> FIRST & 1) << HEAD;
    return cases >> case_in(packed) & 1;
}

// Writes a token without its neighbours and space, and returns its length.
inline u32 spell_own(const Table& table, u32 row, u64 packed, const Form* form, u32 letter_case, u32* out) {
    u32 length = 0;
    if (row == CHAR_ROW)
        out[length++] = u32(packed & table.cell_mask) >> CELL_SHIFT;
    else if (form)
        length = spell(table, *form, letter_case, out);
    if (form && packed & table.marked_bit) length = insert_marks(packed, table.languages[form->language], out, length);
    if (!(packed & DECOMPOSED)) return length;
    u32 composed[MAX_FORM + MAX_STEPS], written = 0;
    for (u32 c : std::span(composed, std::copy_n(out, length, composed))) written += decompose(table, c, out + written);
    return written;
}

// Writes a token to a buffer of MAX_TOKEN and returns its length. Safe, but meaningless, if the token is not valid.
inline u32 spell_token(const Table& table, u32 row, u64 packed, const Form* form, u32* const start) {
    if (table.row_flags[row] & CONTROL) return 0;
    const Neighbours taken(table, packed);
    u32 *out = start, letter_case = case_in(packed);
    auto write_margin = [&](u32 number) {
        const Row& margin = table.rows[table.rules.first_margin + number];
        out += widen(table.text, margin.label, margin.label_length, out);
    };
    if (taken.prefix) write_margin(taken.prefix - 1);
    *out = ' ', out += packed & SPACE;
    for (u32 value : {taken.before2, taken.before}) {
        if (!value) continue;
        // `first` is spent on the outermost word, and `head` waits for the token's own text.
        const Attachment& word = table.before[value - 1];
        out += spell(table, table.forms[word.form], letter_case == UPPER || letter_case == FIRST ? letter_case : LISTED,
                     out);
        *out = ' ', out += word.spaced & 1;
        if (letter_case == FIRST) letter_case = LISTED;
    }
    out += spell_own(table, row, packed, form, letter_case == HEAD ? FIRST : letter_case, out);
    if (taken.after) {
        *out = ' ', out += table.after[taken.after - 1].spaced & 1;
        out += spell(table, table.forms[table.after[taken.after - 1].form], LISTED, out);
    }
    if (taken.ending) write_margin(table.rules.prefixes + taken.ending - 1);
    return u32(out - start);
}

struct Decoded {
    std::span<const u32> text;  // until the decoder is next used
    size_t tokens;              // fewer than were given if the next is not valid
};

// One thread's working memory for one table. It remembers the text of recent tokens.
class Decoder {
public:
    explicit Decoder(const Table& table) : table_(table) {}

    // `ends`, if not null, receives where each token ends.
    Decoded decode(const u32* rows, const u64* modifiers, size_t count, std::int64_t* ends) {
        size_t length = 0;
        for (size_t first = 0; first < count; first += BLOCK) {
            const u32 size = u32(std::min<size_t>(BLOCK, count - first));
            const Memo* places[BLOCK];
            Search searches[BLOCK];
            foresee(rows + first, modifiers + first, size, places, searches);
            u32* text = text_.reserve(length + BLOCK * RUN);
            for (size_t i = first; i < first + size; ++i) {
                if (const Memo& memo = *places[i - first]; memo.is(rows[i], modifiers[i])) [[likely]] {
                    std::copy_n(memo.text, RUN, text + length);
                    length += memo.length;
                } else {
                    text = text_.reserve(length + MAX_TOKEN + BLOCK * RUN);
                    const Form* form = &table_.forms[searches[i - first].first];
                    if (form->row != rows[i] || form->cell != (modifiers[i] & table_.cell_mask))
                        form = table_.form(rows[i], u32(modifiers[i]));
                    if (!is_valid(table_, rows[i], modifiers[i], form)) return {{text, length}, i};
                    length += learn(rows[i], modifiers[i], form, text + length);
                }
                if (ends) ends[i] = std::int64_t(length);
            }
        }
        return {{text_.reserve(1), length}, count};
    }

    bool is_bloated() const { return text_.capacity() > 1 << 18; }

private:
    static constexpr u32 BLOCK = 256, RUN = 24, BITS = 15;

    // One of zeros is true as well: row 0 is a control, which has no text.
    struct alignas(64) Memo {
        u16 text[RUN];
        u64 packed;
        u32 row, length;

        bool is(u32 its_row, u64 its_packed) const { return ((packed ^ its_packed) | (row ^ its_row)) == 0; }
    };

    Memo& place(u32 row, u64 packed) const {
        return memos_.as<Memo>()[(packed ^ packed >> 32 ^ u64{row} << 32) * 0x9E3779B97F4A7C15 >> (64 - BITS)];
    }

    // The forms among which a token's may be.
    struct Search {
        u32 first, count;
    };

    // Finds the tokens' memos. For those not remembered it asks for the row, the form and the text, a pass each.
    void foresee(const u32* rows, const u64* modifiers, u32 count, const Memo** places, Search* searches) const {
        u32 unknown[BLOCK], unsure[BLOCK], missed = 0, open = 0;
        for (u32 i = 0; i < count; ++i) __builtin_prefetch(places[i] = &place(rows[i], modifiers[i])), searches[i] = {};
        for (u32 i = 0; i < count; ++i) unknown[missed] = i, missed += !places[i]->is(rows[i], modifiers[i]);
        for (u32 i : std::span(unknown, missed)) {
            __builtin_prefetch(&table_.rows[rows[i]].first_form), __builtin_prefetch(&table_.row_flags[rows[i]]);
            __builtin_prefetch(&table_.rows[rows[i] + size_t{1}].first_form);
        }
        for (u32 i : std::span(unknown, missed)) {
            const u32 first = table_.rows[rows[i]].first_form, stop = table_.rows[rows[i] + size_t{1}].first_form;
            searches[i] = {first, modifiers[i] & table_.cell_mask ? stop - first : 1};
            __builtin_prefetch(&table_.forms[first + searches[i].count / 2].cell);
            unsure[open] = i, open += searches[i].count > 1;
        }
        // All the rows' forms are halved in step.
        while (open) {
            for (u32 i : std::span(unsure, std::exchange(open, 0))) {
                Search& search = searches[i];
                const u32 half = search.count / 2, cell = u32(modifiers[i]) & table_.cell_mask;
                search.first += table_.forms[search.first + half].cell <= cell ? half : 0, search.count -= half;
                __builtin_prefetch(&table_.forms[search.first + search.count / 2].cell);
                unsure[open] = i, open += search.count > 1;
            }
        }
        for (u32 i : std::span(unknown, missed)) {
            __builtin_prefetch(&table_.text[table_.forms[searches[i].first].text]);
            __builtin_prefetch(&table_.shapes[modifiers[i] & CASE_MASK ? searches[i].first : 0]);
        }
    }

    [[gnu::noinline]] u32 learn(u32 row, u64 packed, const Form* form, u32* out) {
        const u32 length = spell_token(table_, row, packed, form, out);
        Memo memo{{}, packed, row, length};
        u32 bits = 0;
        for (u32 i = 0; i < std::min(length, RUN); ++i) memo.text[i] = u16(out[i]), bits |= out[i];
        if (length <= RUN && bits <= 0xFFFF) place(row, packed) = memo;
        return length;
    }

    const Table& table_;
    LargePages memos_{sizeof(Memo) << BITS};
    Buffer<u32> text_;
};

}  // namespace lexicode
