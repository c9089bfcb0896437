// Finds the item of every chunk. Each pass asks for the memory that the next will read, so that the waits overlap.
#pragma once

#include "passes.hpp"
#include "pieces.hpp"
#include "readings.hpp"

namespace lexicode {

inline constexpr Entry NO_ENTRY{{}, {0, 0, 0, NEUTRAL, 0, NO_CASE << 4 | NO_CASE, 0}, 0};
constexpr u32 MAX_PROBES = 1 << 12;

// Linear probing. PASSED marks the slots that some key went beyond, so a search for an absent key ends early.
template <class Matches>
const Entry& probe(const Section<Entry>& entries, size_t slot, Matches matches) {
    for (u32 step = 0; step < MAX_PROBES; ++step) {
        const Entry& entry = entries.data[slot];
        if (matches(entry.key)) return entry;
        if (!(entry.reading.flags & PASSED)) break;
        slot = slot == entries.last ? 0 : slot + 1;
    }
    return NO_ENTRY;
}

class Words {
public:
    Words(const Table& table, const Chunks& chunks, Cache& cache, Pieces& pieces)
        : table_(table), chunks_(chunks), cache_(cache), pieces_(pieces) {
        constexpr u32 DOT[] = {'.'};
        dot_link_ = find({DOT, 1}, search_for({DOT, 1}, key_of(table, DOT))).link;
    }

    // One item for each chunk, and then one that fits no language.
    Item* look_up(const Passes& passes, u32 expected) {
        const size_t room = chunks_.count + SPARE;
        const Found found{keys_.reserve(room), items_.reserve(room), missed_.reserve(room), places_.reserve(room)};
        u32 misses = passes.find_cached(chunks_, cache_.lines, u8(expected), found);
        found.items[chunks_.count] = {0, 0, 0, NO_LANGUAGE_FITS, 0, 0};
        if (misses) misses = find_cached_runs(misses);
        if (misses) misses = consult_table(misses, expected);
        if (misses) cut_into_pieces(misses);
        return found.items;
    }

    const Key& key_in_cache(u32 chunk) const { return keys_[chunk]; }

    // The word that an item stands for, which is valid until the next is asked for. A phrase ends at `end`.
    Word word_of(const Item& item, u32 chunk, u32 end) {
        if (!item.link() || item.flags & (DOT_FIRST | HAS_MARKS)) return word_of(chunk);
        const u32 begin = chunks_.begin(chunk);
        return {&table_.readings[item.link()], item.link(), chunks_.pattern(begin, end),
                chunks_.text.slice(begin, end)};
    }

    Word word_of(u32 chunk) {
        const Text text = text_of(chunk);
        const Word word = as_listed(chunk, find(text, search_for(text, chunks_.key(chunk))));
        return has_marks(chunk) && !choose(table_, word, Context(), false).reading ? without_marks(text) : word;
    }

private:
    struct Search {
        Key key;
        size_t slot;
        const Entry* entry;
    };

    Text text_of(u32 chunk) const { return chunks_.text.slice(chunks_.begin(chunk), chunks_.end(chunk)); }

    Word as_listed(u32 chunk, const Entry& entry) const {
        return {&entry.reading, entry.link, chunks_.pattern(chunks_.begin(chunk), chunks_.end(chunk)), text_of(chunk)};
    }

    bool has_marks(u32 chunk) const {
        return chunks_.optional && chunks_.any(chunks_.begin(chunk), chunks_.end(chunk), OPTIONAL);
    }

    [[gnu::noinline]] Word without_marks(const Text& text) {
        if (text.length > MAX_FORM + MAX_STEPS || character(table_, text[0]).optional)
            return {&NO_ENTRY.reading, 0, PLAIN, text};
        size_t length = 0;
        for (size_t at = 0; at < text.length; ++at) length += !character(table_, plain_[length] = text[at]).optional;
        const Text plain{plain_, length};
        const Entry& entry = find(plain, search_for(plain, key_of(table_, {plain_, length})));
        return {&entry.reading, entry.link, MIXED, plain, text};
    }

    // Indentation and rules are too long to be their own keys, but their ends, their filling and their length will do.
    u32 find_cached_runs(u32 misses) {
        u32 left = 0;
        for (u32 chunk : std::span(missed_.data(), misses)) {
            const u8* codes = chunks_.written + chunks_.starts[chunk];
            if (u64 length = chunks_.end(chunk) - chunks_.starts[chunk];
                length > MAX_CACHED_KEY && codes[1] == codes[2] &&
                std::equal(codes + 2, codes + length - 1, codes + 1)) {
                keys_[chunk].low = length << 32 | codes[length - 1] << 16 | codes[1] << 8 | codes[0];
                if (const Item* item = cache_.find(keys_[chunk])) {
                    items_[chunk] = *item;
                    continue;
                }
            }
            missed_[left++] = chunk;
        }
        return left;
    }

    // Looks the missed chunks up in the table, and leaves in `missed_` those that no word covers.
    // Memory is asked for in loops of their own, since only there do the walks through the page tables overlap too.
    [[gnu::noinline]] u32 consult_table(u32 misses, u32 expected) {
        constexpr u32 BATCH = 64;
        u32 uncovered = 0;
        for (u32 first = 0; first < misses; first += BATCH) {
            Search searches[BATCH];
            const u32 count = std::min(BATCH, misses - first), *chunks = &missed_[first];
            for (u32 i = 0; i < count; ++i) searches[i] = search_for(text_of(chunks[i]), chunks_.key(chunks[i]));
            for (u32 i = 0; i < count; ++i)
                __builtin_prefetch(&table_.words[searches[i].slot]),
                    __builtin_prefetch(&table_.words[searches[i].slot + 2]);
            for (u32 i = 0; i < count; ++i) searches[i].entry = &find(text_of(chunks[i]), searches[i]);
            for (u32 i = 0; i < count; ++i) {
                const u32 link = searches[i].entry->reading.flags & MORE ? searches[i].entry->link : 0;
                __builtin_prefetch(&table_.readings[link + 1]), __builtin_prefetch(&table_.readings[link + 5]);
            }
            for (u32 i = 0; i < count; ++i) {
                const u32 chunk = chunks[i];
                missed_[uncovered] = chunk, uncovered += !make_item(chunk, *searches[i].entry, expected);
            }
        }
        return uncovered;
    }

    // Returns false if the chunk has yet to be cut into pieces.
    [[gnu::always_inline]] bool make_item(u32 chunk, const Entry& entry, u32 expected) {
        const u32 start = chunks_.starts[chunk], begin = chunks_.begin(chunk), end = chunks_.end(chunk);
        Item& item = items_[chunk] = {0, 0, entry.link << 1 | chunks_.spaced(chunk),
                                      0, 0, u8(chunks_.kinds[end - 1] & LINE_END ? ENDS : 0)};
        if (table_.rules.final_dots && chunks_.groups[start] == SYMBOL && chunks_.codes[start] == '.' + 1 &&
            end - start > 1)
            item.word = dot_link_ << 1, item.flags |= DOT_FIRST;
        const bool capitalized = chunks_.kinds[begin] & CAPITAL;
        if (settle(table_, as_listed(chunk, entry), expected, capitalized, item).reading)
            item.flags |= entry.reading.flags & MORE || item.flags & UNSETTLED ? 0 : SINGLE;
        else if (has_marks(chunk) && settle_marked(chunk, expected, capitalized))
            item.flags |= HAS_MARKS;
        else
            return false;
        if (item.row == table_.split_row() && is_witness(as_listed(chunk, entry))) [[unlikely]]
            return false;
        return remember(chunk), true;
    }

    // A word that is listed only to tell the path its language has no parts, so in any reading it is simply cut.
    [[gnu::noinline]] bool is_witness(const Word& word) const {
        bool witness = table_.rules.switch_cost && !table_.settings.markers;
        each_reading(table_, word, [&](const Reading& reading, u64) {
            return !(witness &= reading.row == table_.split_row() && table_.parts[reading.cell] == END_OF_PARTS);
        });
        return witness;
    }

    [[gnu::noinline]] bool settle_marked(u32 chunk, u32 expected, bool capitalized) {
        return settle(table_, without_marks(text_of(chunk)), expected, capitalized, items_[chunk]).reading;
    }

    [[gnu::noinline]] void cut_into_pieces(u32 count) {
        pieces_.clear();
        for (u32 chunk : std::span(missed_.data(), count)) pieces_.add(table_, text_of(chunk));
        pieces_.search(table_);
        for (u32 chunk : std::span(missed_.data(), count)) {
            Item& item = items_[chunk];
            const bool is_word = item.flags & UNSETTLED;
            item.row = cache_.piece_count, item.flags = (item.flags & ~BY_PLACE) | IN_PIECES, item.unsettle();
            cache_.piece_count += item.modifiers = pieces_.next(table_, cache_.pieces, item.row);
            // Words among the pieces may be in any language.
            const Piece* first = &cache_.pieces[item.row];
            for (const Piece& piece : std::span(first, item.modifiers))
                if (piece.node && is_word) {
                    item.flags &= ~IN_PIECES;  // they say nothing of the language, which only the emitter allows for
                } else if (piece.node) {
                    item.lead = UNKNOWN_LEAD, __builtin_prefetch(&table_.readings[table_.leaves[piece.node].link]);
                }
            remember(chunk);
        }
    }

    void remember(u32 chunk) const {
        if (is_short(keys_[chunk])) cache_.insert(keys_[chunk], items_[chunk]);
    }

    [[gnu::always_inline]] Search search_for(const Text& text, Key key) const {
        if (!is_short(key)) key = long_key(table_, text);
        return {key, slot_of(hash(key), table_.words.size()), nullptr};
    }

    [[gnu::always_inline]] const Entry& find(const Text& text, const Search& search) const {
        return probe(table_.words, search.slot, [&](const Key& key) {
            return key.low == search.key.low &&
                   (search.key.high == LONG_KEY_TAG ? is_long_key_of(key, text) : key.high == search.key.high);
        });
    }

    [[gnu::noinline]] bool is_long_key_of(const Key& key, const Text& text) const {
        u32 stored[MAX_FORM];
        const u32 length = widen(table_.long_keys, u32(key.high), u8(key.high >> 32), stored);
        return key.high >= LONG_KEY_TAG && length == text.length && text.visit([&](auto* data) {
            return std::equal(stored, stored + length, data,
                              [&](u32 a, u32 b) { return a == b || a == fold(table_, b); });
        });
    }

    const Table& table_;
    const Chunks& chunks_;
    Cache& cache_;
    Pieces& pieces_;
    u32 dot_link_, plain_[MAX_FORM + MAX_STEPS];
    Buffer<Item> items_;
    Buffer<Key> keys_;
    Buffer<u32> missed_, places_;
};

}  // namespace lexicode
