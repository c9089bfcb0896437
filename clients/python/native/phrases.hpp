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

    // A phrase takes the place of its first chunk. The runs of two chunks are looked up together, then those of three
    // that they lead to, and so on, so that their waits for memory overlap.
    [[gnu::noinline]] void join(Item* items, const Passes& passes, u32 expected) {
        u32* firsts = firsts_.reserve(chunks_.count + SPARE);
        const u32 pairs = passes.list_pairs(items, chunks_.count, table_.pairs, firsts);
        if (!pairs) return;
        Run* runs = runs_.reserve(pairs);
        going_on_.reserve(pairs), unknown_.reserve(pairs);
        for (u32 i = 0; i < pairs; ++i) ask(runs[i], items, items[firsts[i]].word, firsts[i], firsts[i] + 2, expected);
        for (size_t begin = 0, end = pairs; begin < end;) {
            const u32 going_on = look_up(items, &runs_[begin], u32(end - begin));
            begin = std::exchange(end, going_on ? extend(items, begin, end, going_on, expected) : end);
        }
        choose(items, pairs);
    }

private:
    // Some chunks that may be a phrase, or the start of one.
    struct Run {
        // With its words, the places of its capitals say what its text is. Where they do not fit, it is not kept.
        static constexpr u32 MAX_LENGTH = 56, MAX_CAPITALS = (1 << 23) - 1, NOT_KEPT = 1u << 31;

        Cache::Pair found;  // until it is looked up, only the words and the shape
        Cache::Pair* cached;
        u32 first, stop;
        size_t longer;  // the run of one more chunk, or 0

        bool is_cached() const {
            return ((cached->words ^ found.words) | (cached->shape ^ found.shape) | (found.shape & NOT_KEPT)) == 0;
        }
        Key key() const { return phrase_key(u32(found.words >> 33), u32(found.words)); }
    };
    // The best set of phrases from a pair on: its gain, the phrase at that pair if any, and the pair to go on from.
    struct Best {
        u64 gain;
        const Run* phrase;
        u32 next;
    };

    // `before` is the word of all but the last chunk.
    [[gnu::always_inline]] void ask(Run& run, const Item* items, u32 before, u32 first, u32 stop, u32 expected) const {
        const u32 start = chunks_.starts[first], end = chunks_.starts[stop];
        const u64 capitals = end - start <= Run::MAX_LENGTH ? chunks_.capitals_in(start, end) : ~u64{0};
        const u64 words = u64{before} << 32 | items[stop - 1].word;
        const bool is_kept = capitals <= Run::MAX_CAPITALS && !(items[first].flags & DOT_FIRST);
        const u32 shape = (is_kept ? u32(capitals) << 8 : Run::NOT_KEPT) | expected;
        __builtin_prefetch(run.cached = &cache_.pair(words, shape));
        run.found.words = words, run.found.shape = shape, run.first = first, run.stop = stop, run.longer = 0;
    }

    // Lists the runs that start a longer phrase in `going_on_`, and returns how many.
    [[gnu::always_inline]] u32 look_up(const Item* items, Run* runs, u32 count) {
        u32 *const going_on = going_on_.data(), *const unknown = unknown_.data();
        u32 going = 0, unknowns = 0;
        for (u32 i = 0; i < count; ++i)
            if (Run& run = runs[i]; run.is_cached()) [[likely]]
                going_on[going] = i, going += run.cached->goes_on, run.found = *run.cached;
            else
                unknown[unknowns++] = i, __builtin_prefetch(table_.phrases.data + slot_for(run));
        for (u32 i : std::span(unknown, unknowns)) going_on[going] = i, going += answer(runs[i], items);
        return going;
    }

    size_t slot_for(const Run& run) const { return slot_of(hash(run.key()), table_.phrases.size()); }

    // Returns whether a longer phrase starts with the run.
    [[gnu::noinline]] bool answer(Run& run, const Item* items) const {
        Cache::Pair& pair = run.found;
        if (run.is_cached()) return (pair = *run.cached).goes_on;
        pair = {pair.words, pair.shape, 0, false, false, {}};
        if (items[run.first].flags & DOT_FIRST) return false;
        const u32 begin = chunks_.begin(run.first), end = phrase_end(chunks_, items, run.stop - 1);
        const u64 wanted = run.key().low;
        const Entry& entry = probe(table_.phrases, slot_for(run), [&](const Key& key) { return key.low == wanted; });
        const Word word{&entry.reading, entry.link, chunks_.pattern(begin, end), chunks_.text.slice(begin, end)};
        pair.goes_on = entry.reading.flags & PREFIX, pair.item.word = entry.link << 1 | (pair.words >> 32 & SPACE);
        const Choice choice = settle(table_, word, pair.shape & 255, chunks_.kinds[begin] & CAPITAL, pair.item);
        if (choice.reading) {
            each_reading(table_, word,
                         [&](const Reading& best, u64) { return pair.weight = best.weight, pair.is_phrase = true; });
            // Another language's phrase may give way to its words.
            if (table_.rules.switch_cost && choice.preference == FOREIGN && choice.reading->language != NEUTRAL)
                pair.item.unsettle();
        }
        return (*run.cached = pair).goes_on;
    }

    // Appends the runs that those from `begin` on lead to, and returns where they end.
    [[gnu::always_inline]] size_t extend(const Item* items, size_t begin, size_t end, u32 count, u32 expected) {
        Run* runs = runs_.reserve(end + count);
        u32* const going_on = going_on_.data();
        u32 passed = 0;
        for (u32 i : std::span(going_on, count)) {
            const Run& run = runs[begin + i];
            const bool has_room = (run.stop < chunks_.count) & (run.stop - run.first < MAX_PHRASE_CHUNKS) &
                                  !(items[run.stop - 1].flags & DOT_FIRST);
            going_on[passed] = i;
            passed += has_room &
                      PairBits(run.found.item.link(), items[run.stop].word, table_.pairs.last).in(table_.pairs.data);
        }
        for (u32 i : std::span(going_on, passed)) {
            Run& run = runs[begin + i];
            ask(runs[run.longer = end++], items, run.found.item.word, run.first, run.stop + 1, expected);
        }
        return end;
    }

    // Viterbi over the phrases alone: the set without overlaps that gains most; on a tie the leftmost, then longest.
    [[gnu::noinline]] void choose(Item* items, u32 pairs) {
        const Run* runs = runs_.data();
        u32* firsts = firsts_.data();
        Best* best = best_.reserve(pairs + 1);
        firsts[pairs] = chunks_.count, best[pairs].gain = 0;
        for (u64 i = pairs, most = 0; i-- > 0;) {
            u32 next = u32(i) + 1 + (firsts[i + 1] == firsts[i] + 1);
            const u64 gain = CHUNK_GAIN + runs[i].found.weight + best[next].gain;
            const bool taken = runs[i].found.is_phrase & (gain >= most);
            best[i] = {most = taken ? gain : most, taken ? runs + i : nullptr, next};
            for (const Run* run = runs + i; run->longer;) {
                run = runs + run->longer;
                while (firsts[next] < run->stop) ++next;
                const u64 its_gain = (run->stop - run->first - 1) * CHUNK_GAIN + run->found.weight + best[next].gain;
                if (run->found.is_phrase && its_gain >= most) best[i] = {most = its_gain, run, next};
            }
        }
        for (u32 i = 0; i < pairs;) {
            const Run* phrase = best[i].phrase;
            if (!phrase) {
                ++i;
                continue;
            }
            const u32 first = phrase->first, last = phrase->stop - 1;
            const u8 last_flags = items[last].flags & (DOT_FIRST | ENDS);
            items[first] = phrase->found.item, items[last] = {0, 0, 0, 0, 0, u8(INSIDE | last_flags)};
            for (u32 chunk = first + 1; chunk < last; ++chunk) items[chunk] = {0, 0, 0, 0, 0, INSIDE};
            if (last_flags & DOT_FIRST) items[first].unsettle(), items[first].flags &= ~BY_PLACE;
            i = best[i].next;
        }
    }

    const Table& table_;
    const Chunks& chunks_;
    const Cache& cache_;
    Buffer<u32> firsts_, going_on_, unknown_;
    Buffer<Run> runs_;
    Buffer<Best> best_;
};

}  // namespace lexicode
