// Joins chunks into phrases. A small filter of pairs turns nearly all neighbours away before the cache is asked.
#pragma once

#include "words.hpp"

namespace lexicode {

constexpr u32 MAX_PHRASE_CHUNKS = 24, CHUNK_GAIN = 1024;

// A phrase's key is the link of all but its last chunk, and that chunk's link and space.
inline Key phrase_key(u32 prefix, u32 word) { return {u64{prefix} << 32 | word, PHRASE_KEY_TAG}; }

// Where a phrase ends whose last chunk is this one.
inline u32 phrase_end(const Chunks& chunks, const Item* items, u32 last) {
    return items[last].flags & DOT_FIRST ? chunks.starts[last] + 1 : chunks.end(last);
}

class Phrases {
public:
    Phrases(const Table& table, const Chunks& chunks, const Cache& cache)
        : table_(table), chunks_(chunks), cache_(cache) {}

    // A phrase takes the place of its first chunk.
    [[gnu::noinline]] void join(Item* items, const Passes& passes, u32 expected) {
        u32* firsts = firsts_.reserve(chunks_.count + SPARE);
        const u32 count = passes.list_pairs(items, chunks_.count, table_.pairs, firsts);
        if (!count) return;
        Query* queries = queries_.reserve(count);
        for (u32 i = 0; i < count; ++i)
            ask(queries[i], items, items[firsts[i]].word, firsts[i], firsts[i] + 1, expected);
        u32* unknown = unknown_.reserve(count);
        u32 unknowns = 0;
        for (u32 i = 0; i < count; ++i) unknown[unknowns] = i, unknowns += !queries[i].is_answered();
        for (u32 i : std::span(unknown, unknowns)) __builtin_prefetch(table_.phrases.data + slot_for(queries[i]));
        for (u32 i : std::span(unknown, unknowns)) answer(queries[i], items, firsts[i], firsts[i] + 1);
        u32 found = 0;
        for (u32 i = 0; i < count; ++i) found = extend(items, firsts[i], queries[i], found);
        choose(items, found);
    }

private:
    struct Phrase {
        Item item;
        u32 first, stop, gain, next;
    };

    // With its words, the places of a phrase's capitals say what its text is. Where they do not fit, it is not kept.
    struct Query {
        static constexpr u32 MAX_LENGTH = 56, MAX_CAPITALS = (1 << 23) - 1, NOT_KEPT = 1u << 31;
        u64 words;
        u32 shape;
        Cache::Pair* pair;

        bool is_answered() const { return ((pair->words ^ words) | (pair->shape ^ shape) | (shape & NOT_KEPT)) == 0; }
        Key key() const { return phrase_key(u32(words >> 33), u32(words)); }
    };

    // `before` is the word of all but the last chunk.
    [[gnu::always_inline]] void ask(Query& query, const Item* items, u32 before, u32 first, u32 last,
                                    u32 expected) const {
        const u32 start = chunks_.starts[first], end = chunks_.end(last);
        const u64 capitals = end - start <= Query::MAX_LENGTH ? chunks_.capitals_in(start, end) : ~u64{0};
        const u64 words = u64{before} << 32 | items[last].word;
        const u32 shape = (capitals > Query::MAX_CAPITALS ? Query::NOT_KEPT : u32(capitals) << 8) | expected;
        query.words = words, query.shape = shape, __builtin_prefetch(query.pair = &cache_.pair(words, shape));
    }

    size_t slot_for(const Query& query) const { return slot_of(hash(query.key()), table_.phrases.size()); }

    [[gnu::noinline]] void answer(const Query& query, const Item* items, u32 first, u32 last) const {
        if (items[first].flags & DOT_FIRST) return;
        const u32 begin = chunks_.begin(first), end = phrase_end(chunks_, items, last);
        const u64 wanted = query.key().low;
        const Entry& entry = probe(table_.phrases, slot_for(query), [&](const Key& key) { return key.low == wanted; });
        const Word word{&entry.reading, entry.link, chunks_.pattern(begin, end), chunks_.text.slice(begin, end)};
        Cache::Pair& pair = *query.pair = {query.words, query.shape, 0, false, bool(entry.reading.flags & PREFIX), {}};
        pair.item.word = entry.link << 1 | (query.words >> 32 & SPACE);
        const Choice choice = settle(table_, word, query.shape & 255, chunks_.kinds[begin] & CAPITAL, pair.item);
        if (!choice.reading) return;
        each_reading(table_, word,
                     [&](const Reading& best, u64) { return pair.weight = best.weight, pair.is_phrase = true; });
        // Another language's phrase may give way to its words.
        if (table_.rules.switch_cost && choice.preference == FOREIGN && choice.reading->language != NEUTRAL)
            pair.item.unsettle();
    }

    // Appends the phrases that start at a chunk, longest first.
    [[gnu::always_inline]] u32 extend(const Item* items, u32 first, Query& query, u32 found) {
        if (items[first].flags & DOT_FIRST) return found;
        Phrase* phrases = phrases_.reserve(found + MAX_PHRASE_CHUNKS + 2);
        const u32 from = found;
        for (u32 stop = first + 2;; ++stop) {
            if (!query.is_answered()) answer(query, items, first, stop - 1);
            const Cache::Pair& pair = *query.pair;
            phrases[found] = {pair.item, first, stop, (stop - first - 1) * CHUNK_GAIN + pair.weight, 0};
            found += pair.is_phrase;
            if (!pair.goes_on || stop == chunks_.count || stop - first == MAX_PHRASE_CHUNKS ||
                items[stop - 1].flags & DOT_FIRST)
                break;
            if (!PairBits(pair.item.link(), items[stop].word, table_.pairs.last).in(table_.pairs.data)) break;
            ask(query, items, pair.item.word, first, stop, query.shape & 255);
        }
        if (found > from + 1) std::reverse(phrases + from, phrases + found);
        return found;
    }

    // Viterbi over the phrases alone: the set without overlaps that gains most; on a tie the leftmost, then longest.
    [[gnu::noinline]] void choose(Item* items, u32 found) {
        Phrase* phrases = phrases_.reserve(found + 2);
        u64* best = best_.reserve(found + 1);
        phrases[found].first = phrases[found + 1].first = chunks_.count, best[found] = 0;
        for (u32 i = found; i-- > 0;) {
            u32 next = i + 1 + (phrases[i + 1].first < phrases[i].stop);
            while (phrases[next].first < phrases[i].stop) ++next;
            u64 taken = phrases[i].gain + best[next];
            phrases[i].next = taken >= best[i + 1] ? next : 0;
            best[i] = std::max(taken, best[i + 1]);
        }
        for (u32 i = 0; i < found; i = std::max(phrases[i].next, i + 1)) {
            if (!phrases[i].next) continue;
            const u32 first = phrases[i].first, last = phrases[i].stop - 1;
            items[first] = phrases[i].item;
            for (u32 chunk = first + 1; chunk < last; ++chunk) items[chunk] = {0, 0, 0, 0, 0, INSIDE};
            if (items[last].flags & DOT_FIRST) items[first].unsettle(), items[first].flags &= ~BY_PLACE;
            items[last] = {0, 0, 0, 0, 0, u8(INSIDE | (items[last].flags & (DOT_FIRST | ENDS)))};
        }
    }

    const Table& table_;
    const Chunks& chunks_;
    const Cache& cache_;
    Buffer<u32> firsts_, unknown_;
    Buffer<Query> queries_;
    Buffer<Phrase> phrases_;
    Buffer<u64> best_;
};

}  // namespace lexicode
