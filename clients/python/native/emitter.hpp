// Writes out the tokens of one item at a time, with all the rules. The quick ways are in lines.hpp.
#pragma once

#include "path.hpp"
#include "phrases.hpp"

namespace lexicode {

class Emitter {
public:
    Emitter(const Table& table, const Chunks& chunks, const Cache& cache, Words& words, Pieces& pieces)
        : table_(table), chunks_(chunks), cache_(cache), words_(words), pieces_(pieces) {}

    Context context;
    const Passes* passes = nullptr;
    Tokens* out = nullptr;
    bool traces = false;

    // Emits the chunk or phrase from `first` to `stop`. `path`, if any, gives the language of each piece.
    void emit(const Item* items, u32 first, u32 stop, Path* path = nullptr) {
        const Item& item = items[first];
        if (item.flags & IN_PIECES)
            return emit_pieces({&cache_.pieces[item.row], item.modifiers}, item.space(), path, chunks_.starts[first]);
        if (item.flags & SINGLE && !traces) return emit_settled(item, first);
        emit_chosen(items, first, stop);
    }

    void emit_settled(const Item& item, u32 chunk) {
        const bool stray = context.is_stray(table_, item.language());
        follow(stray ? context.language : item.language(), chunks_.kinds[chunks_.begin(chunk)] & CAPITAL);
        out->push(item.row,
                  (item.flags & SINGLE ? item.modifiers & ~table_.fragment_bit : item.modifiers) | stray * FRAGMENT);
    }

    // As a line of its own, and with no SWITCH.
    void cut_alone(const Text& text, u32 space, u32 traced) {
        const Context line = std::exchange(context, Context(context.hint));
        const size_t first = out->count;
        cut(text, space);
        for (size_t i = first, stop = std::exchange(out->count, first); i < stop; ++i)
            if (u32 row = out->rows[i] & ROW_MASK; row != SWITCH_ROW) out->push(row | traced, out->modifiers[i]);
        context = line;
    }

private:
    [[gnu::noinline]] void emit_chosen(const Item* items, u32 first, u32 stop) {
        const u32 end = stop - first > 1 ? phrase_end(chunks_, items, stop - 1) : chunks_.end(first);
        const Choice choice = choose_in_place(words_.word_of(items[first], first, end), first);
        if (stop - first > 1 && gives_way(choice, first, stop)) {
            for (u32 chunk = first; chunk < stop; ++chunk)
                emit_word(choose_in_place(words_.word_of(chunk), chunk), chunk, chunks_.end(chunk));
            return;
        }
        emit_word(choice, first, end);
        if (end < chunks_.starts[stop]) cut(chunks_.text.slice(end, chunks_.starts[stop]), 0);
    }

    [[gnu::noinline]] Choice choose_in_place(const Word& word, u32 first) const {
        const u32 begin = chunks_.begin(first), end = begin + u32(std::max(word.text.length, word.marked.length));
        const bool own_case =
            table_.rules.own_case && (word.pattern == PLAIN || !is_case_forced(table_, chunks_, begin, end));
        return choose(table_, word, context, own_case);
    }

    // Another language's phrase gives way to words that are all of this one, and perhaps a full stop.
    bool gives_way(const Choice& phrase, u32 first, u32 stop) const {
        if (phrase.preference != FOREIGN || phrase.reading->language == NEUTRAL) return false;
        const bool full_stop = table_.rules.final_dots && chunks_.text[chunks_.starts[stop - 1]] == '.';
        for (u32 chunk = first; chunk < stop - full_stop; ++chunk)
            if (choose_in_place(words_.word_of(chunk), chunk).preference <= FOREIGN) return false;
        return true;
    }

    void emit_word(const Choice& choice, u32 first, u32 end) {
        const u32 begin = chunks_.begin(first), space = chunks_.spaced(first);
        if (!choice.reading) return cut(chunks_.text.slice(begin, end), space);
        const Reading& reading = *choice.reading;
        const bool is_split = reading.row == table_.split_row(),
                   stray = !is_split && context.is_stray(table_, reading.language);
        const u32 language = stray ? context.language : reading.language;
        const u64 modifiers = choice.modifiers | stray * FRAGMENT | space;
        follow(language, chunks_.kinds[begin] & CAPITAL);
        if (is_split) return emit_parts(reading.cell, chunks_.text.slice(begin, end), space);
        u32 traced = modifiers & table_.fragment_bit ? trace(language) : 0;
        if (traces && table_.rules.switch_cost && !language && !table_.rows[reading.row].language)
            traced = trace(context.language);
        out->push(reading.row | traced, modifiers);
    }

    void emit_parts(size_t part, Text text, u32 space) {
        for (u32 spelled[MAX_FORM]; table_.parts[part] != END_OF_PARTS; ++part, space = 0) {
            const Form& form = table_.forms[table_.parts[part]];
            u32 taken = spell(table_, form, LISTED, spelled);
            u32 letter_case = taken && taken <= text.length ? case_of(table_, form, text.slice(0, taken)) : NO_CASE;
            if (letter_case == NO_CASE) break;
            out->push(form.row | trace(context.language), form.cell | letter_case << CASE_SHIFT | space);
            text = text.slice(taken, text.length);
        }
        if (text.length) cut(text, space);
    }

    [[gnu::noinline]] void cut(const Text& text, u32 space) {
        pieces_.clear(), pieces_.add(table_, text), pieces_.search(table_, *passes);
        const u32 count = pieces_.next(table_, loose_, 0);
        emit_pieces({loose_.data(), count}, space, nullptr, 0);
    }

    void emit_pieces(std::span<const Piece> pieces, u32 space, Path* path, u32 place) {
        for (Piece piece : pieces) {
            if (path) context.language = path->language_at(place++);
            u32 traced = piece.node ? 0 : trace(context.language);
            if (piece.node) {
                if (context.preference(piece.language) != context.best()) choose_word(piece);
                if (context.is_stray(table_, piece.language))
                    piece.modifiers |= FRAGMENT, piece.language = u8(context.language);
                if (piece.modifiers & table_.fragment_bit) traced = trace(piece.language);
                follow(piece.language, false);
            }
            out->push(piece.row | traced, piece.modifiers | std::exchange(space, 0));
        }
    }

    void choose_word(Piece& piece) const {
        const Leaf& leaf = table_.leaves[piece.node];
        each_reading(table_, leaf.reading, leaf.link, [&](const Reading& reading) {
            if (reading.flags & CLAIMS && context.preference(reading.language) > context.preference(piece.language))
                piece.row = reading.row, piece.modifiers = reading.cell, piece.language = reading.language;
            return false;
        });
    }

    // With no path, a word sets the language. A capitalized one may be a name, and leaves one that is known.
    void follow(u32 language, bool capitalized) {
        if (language == NEUTRAL) return;
        if (table_.settings.markers && context.shown != NEUTRAL && context.shown != language)
            out->push(SWITCH_ROW, u64{language} << table_.settings.language_shift);
        context.shown = language;
        if (!table_.rules.switch_cost && (!capitalized || context.language == NEUTRAL || language == context.hint))
            context.language = language;
    }

    u32 trace(u32 language) const { return traces ? (language + 1) << TRACE_SHIFT : 0; }

    const Table& table_;
    const Chunks& chunks_;
    const Cache& cache_;
    Words& words_;
    Pieces& pieces_;
    Buffer<Piece> loose_;
};

}  // namespace lexicode
