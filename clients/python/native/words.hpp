// Finds the item of every chunk. Each pass asks for the memory that the next will read, so that the waits overlap.
#pragma once

#include "passes.hpp"
#include "pieces.hpp"
#include "readings.hpp"

namespace lexicode {

inline constexpr Entry NO_ENTRY{{}, {0, 0, 0, NEUTRAL, 0, 0, 0}, 0};
constexpr u32 MAX_PROBES = 1 << 12;

// Linear probing. PASSED marks the slots that some key went beyond, so a search for an absent key ends early.
template <class Matches>
[[gnu::always_inline]] inline const Entry& probe(const Section<Entry>& entries, size_t slot, Matches matches) {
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
        dot_link_ = find({DOT, 1}, key_of(table, DOT)).link;
    }

    // One item for each chunk, and then one that fits no language.
    Item* look_up(const Passes& passes, u32 expected) {
        Item* items = items_.reserve(chunks_.count + SPARE);
        u32* missed = missed_.reserve(chunks_.count + SPARE);
        const u32 count = passes.find_cached(chunks_, cache_.lines, u8(expected), items, missed);
        items[chunks_.count] = {0, 0, 0, NO_LANGUAGE_FITS, 0, 0};
        if (count) look_up_missed({missed, count}, passes, expected);
        return items;
    }

    // The word that an item stands for, which is valid until the next is asked for. A phrase ends at `end`.
    Word word_of(const Item& item, u32 chunk, u32 end) {
        if (!item.link() || item.flags & (DOT_FIRST | HAS_MARKS)) return word_of(chunk);
        const u32 begin = chunks_.begin(chunk);
        return {&table_.readings[item.link()], item.link(), chunks_.pattern(begin, end),
                chunks_.text.slice(begin, end)};
    }

    Word word_of(u32 chunk) {
        const Text text = text_of(chunk);
        const Word word = as_listed(chunk, find(text, chunks_.key(chunks_.begin(chunk), chunks_.end(chunk))));
        return has_marks(chunk) && !choose(table_, word, Context(), false).reading ? without_marks(text) : word;
    }

private:
    struct Search {
        Key key;
        size_t slot;
    };
    // A chunk that the cache lacks, with its key there, which has no codes if it cannot be kept.
    struct Miss {
        Key key;
        u32 chunk, begin, end;
    };
    struct Repeat {
        u32 chunk, first;
    };

    Text text_of(u32 chunk) const { return chunks_.text.slice(chunks_.begin(chunk), chunks_.end(chunk)); }

    Text text_of(const Miss& miss) const { return chunks_.text.slice(miss.begin, miss.end); }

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
        const Entry& entry = find(plain, key_of(table_, {plain_, length}));
        return {&entry.reading, entry.link, MIXED, plain, text};
    }

    [[gnu::noinline]] void look_up_missed(std::span<const u32> missed, const Passes& passes, u32 expected) {
        Miss* misses = misses_.reserve(missed.size());
        Repeat* repeats = repeats_.reserve(missed.size());
        u32 count = 0, repeat_count = 0;
        for (u32 chunk : missed) {
            Key key = Cache::key(chunks_, chunk, expected);
            if (!key.low) [[unlikely]]
                if (const Item* item = (key.low = key_of_run(chunk)) ? cache_.find(key) : nullptr) {
                    items_[chunk] = *item;
                    continue;
                }
            if (!is_short(key)) key.low = 0;
            // A new name or identifier tends to come several times in its block, and is looked up once.
            u32& earlier = recent_[Cache::place(key) % std::size(recent_)];
            if (earlier < count && key.low && misses[earlier].key == key)
                repeats[repeat_count++] = {chunk, misses[earlier].chunk};
            else
                misses[earlier = count++] = {key, chunk, chunks_.begin(chunk), chunks_.end(chunk)};
        }
        if (const u32 uncovered = consult_table(count, expected)) cut_into_pieces({misses, uncovered}, passes);
        for (auto [chunk, first] : std::span(repeats, repeat_count)) items_[chunk] = items_[first];
    }

    // Indentation and rules are too long to be their own keys, but their ends, their filling and their length will do.
    u64 key_of_run(u32 chunk) const {
        const u8* codes = chunks_.written + chunks_.starts[chunk];
        const u64 length = chunks_.end(chunk) - chunks_.starts[chunk];
        const bool is_run =
            length > MAX_CACHED_KEY && codes[1] == codes[2] && std::equal(codes + 2, codes + length - 1, codes + 1);
        return is_run ? length << 32 | codes[length - 1] << 16 | codes[1] << 8 | codes[0] : 0;
    }

    // Looks the misses up in the table, leaves those that no word covers, and returns how many.
    // Memory is asked for in loops of their own, since only there do the walks through the page tables overlap too.
    [[gnu::noinline]] u32 consult_table(u32 total, u32 expected) {
        constexpr u32 BATCH = 64;
        u32 uncovered = 0;
        for (u32 first = 0; first < total; first += BATCH) {
            Search searches[BATCH];
            const Entry* entries[BATCH];
            const u32 count = std::min(BATCH, total - first);
            const Miss* misses = &misses_[first];
            for (u32 i = 0; i < count; ++i)
                searches[i] =
                    search_for(chunks_.key(misses[i].begin, misses[i].end), [&] { return text_of(misses[i]); });
            for (u32 i = 0; i < count; ++i)
                __builtin_prefetch(&table_.words[searches[i].slot]),
                    __builtin_prefetch(&table_.words[searches[i].slot + 2]);
            for (u32 i = 0; i < count; ++i) entries[i] = &find(searches[i], [&] { return text_of(misses[i]); });
            for (u32 i = 0; i < count; ++i) {
                const u32 link = entries[i]->reading.flags & MORE ? entries[i]->link : 0;
                __builtin_prefetch(&table_.readings[link + 1]), __builtin_prefetch(&table_.readings[link + 5]);
                __builtin_prefetch(&table_.evidence[link]);
            }
            for (u32 i = 0; i < count; ++i)
                if (!make_item(misses[i], *entries[i], expected)) misses_[uncovered++] = misses[i];
        }
        return uncovered;
    }

    // Returns false if the chunk has yet to be cut into pieces.
    [[gnu::always_inline]] bool make_item(const Miss& miss, const Entry& entry, u32 expected) {
        const u32 start = chunks_.starts[miss.chunk], begin = miss.begin, end = miss.end;
        Item item{0, 0, entry.link << 1 | (begin - start), 0, 0, u8(chunks_.kinds[end - 1] & LINE_END ? ENDS : 0)};
        if (chunks_.codes[start] == '.' + 1 && chunks_.groups[start] == SYMBOL && table_.rules.final_dots &&
            end - start > 1)
            item.word = dot_link_ << 1, item.flags |= DOT_FIRST;
        const bool capitalized = chunks_.kinds[begin] & CAPITAL;
        const Word word{&entry.reading, entry.link, chunks_.pattern(begin, end), text_of(miss)};
        bool covered = settle(table_, word, expected, capitalized, item).reading;
        if (covered) item.flags |= entry.reading.flags & MORE || item.flags & UNSETTLED ? 0 : SINGLE;
        items_[miss.chunk] = item;
        if (!covered && has_marks(miss.chunk)) covered = settle_marked(miss.chunk, expected, capitalized);
        if (!covered || (items_[miss.chunk].row == table_.split_row() && is_only_evidence(word))) return false;
        return remember(miss), true;
    }

    // A word that is listed only to tell the path its language has no parts, so in any reading it is simply cut.
    [[gnu::noinline]] bool is_only_evidence(Word word) const {
        bool partless = table_.rules.switch_cost && !table_.settings.markers;
        each_reading(table_, word, [&](const Reading& reading, u64) {
            return !(partless &= reading.row == table_.split_row() && table_.parts[reading.cell] == END_OF_PARTS);
        });
        return partless;
    }

    [[gnu::noinline]] bool settle_marked(u32 chunk, u32 expected, bool capitalized) {
        const bool covered =
            settle(table_, without_marks(text_of(chunk)), expected, capitalized, items_[chunk]).reading;
        return items_[chunk].flags |= covered * HAS_MARKS, covered;
    }

    [[gnu::noinline]] void cut_into_pieces(std::span<const Miss> misses, const Passes& passes) {
        pieces_.clear();
        for (const Miss& miss : misses) pieces_.add(table_, text_of(miss));
        pieces_.search(table_, passes);
        for (const Miss& miss : misses) {
            Item item = items_[miss.chunk];
            const bool is_word = item.flags & UNSETTLED;
            item.row = cache_.piece_count, item.flags = (item.flags & ~BY_PLACE) | IN_PIECES, item.unsettle();
            cache_.piece_count += item.modifiers = pieces_.next(table_, cache_.pieces, item.row);
            // Words among the pieces may be in any language.
            const Piece* first = &cache_.pieces[item.row];
            for (const Piece& piece : std::span(first, item.modifiers))
                if (piece.node && is_word) {
                    item.flags &= ~IN_PIECES;  // they say nothing of the language, which only the emitter allows for
                } else if (piece.node) {
                    item.lead = UNKNOWN_LEAD, __builtin_prefetch(&table_.evidence[table_.leaves[piece.node].link]);
                }
            items_[miss.chunk] = item, remember(miss);
        }
    }

    void remember(const Miss& miss) const {
        if (miss.key.low) cache_.insert(miss.key, items_[miss.chunk]);
    }

    const Entry& find(const Text& text, const Key& key) const {
        return find(search_for(key, [&] { return text; }), [&] { return text; });
    }

    // Only a long key needs its text, which the function gives.
    template <class TextOf>
    [[gnu::always_inline]] Search search_for(Key key, TextOf text) const {
        if (!is_short(key)) key = long_key(table_, text());
        return {key, slot_of(hash(key), table_.words.size())};
    }

    template <class TextOf>
    [[gnu::always_inline]] const Entry& find(const Search& search, TextOf text) const {
        return probe(table_.words, search.slot, [&](const Key& key) {
            return key.low == search.key.low &&
                   (search.key.high == LONG_KEY_TAG ? is_long_key_of(key, text()) : key.high == search.key.high);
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
    Buffer<u32> missed_;
    Buffer<Miss> misses_;
    Buffer<Repeat> repeats_;
    u32 recent_[1024] = {};  // places among the misses, by their keys' hashes
};

}  // namespace lexicode
