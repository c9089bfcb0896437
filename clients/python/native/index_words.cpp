// The hash tables of words and phrases, and the filter of pairs.
#include <numeric>

#include "index.hpp"
#include "phrases.hpp"

namespace lexicode {
namespace {

constexpr size_t FILTER_BITS_PER_PHRASE = 20;

// The places of `count` things in the order of their keys, which are below `limit`. Equal ones keep their order.
template <class KeyOf>
std::vector<u32> counting_order(size_t count, size_t limit, KeyOf key_of) {
    std::vector<u32> next(limit + 1), order(count);
    for (size_t i = 0; i < count; ++i) ++next[key_of(i) + 1];
    std::partial_sum(next.begin(), next.end(), next.begin());
    for (size_t i = 0; i < count; ++i) order[next[key_of(i)]++] = u32(i);
    return order;
}

// Gives each key a dense number, and keeps its entry.
class Keys {
public:
    std::vector<Entry> entries;
    std::vector<u8> weights;
    std::vector<Candidate> candidates;

    explicit Keys(size_t expected) : slots_(std::bit_ceil(2 * expected + 1024)) { entries.reserve(expected); }

    // `same` tells apart the keys that are only hashes.
    template <class Same>
    std::pair<u32, bool> number(const Key& key, Same same) {
        if (2 * entries.size() >= slots_.size()) grow();
        size_t slot = first_slot(key);
        for (; slots_[slot]; slot = (slot + 1) & (slots_.size() - 1))
            if (const Key& other = entries[slots_[slot] - 1].key; other.low == key.low && same(other))
                return {slots_[slot] - 1, false};
        entries.push_back({key, NO_ENTRY.reading, 0}), weights.push_back(0);
        slots_[slot] = u32(entries.size());
        return {slots_[slot] - 1, true};
    }

    std::pair<u32, bool> number(const Key& key) {
        return number(key, [&](const Key& other) { return other == key; });
    }

    static u64 hashed(Key key) { return hash({key.low, key.high >= LONG_KEY_TAG ? LONG_KEY_TAG : key.high}); }

    void link(std::vector<Reading>& readings) {
        const std::vector<u32> order =
            counting_order(candidates.size(), entries.size(), [&](size_t i) { return candidates[i].key; });
        std::vector<Candidate> run;
        for (size_t i = 0; i < order.size(); run.clear()) {
            do run.push_back(candidates[order[i]]);
            while (++i < order.size() && candidates[order[i]].key == run[0].key);
            std::ranges::sort(run, {}, &Candidate::order);
            entries[run[0].key].link = link_readings(run, entries[run[0].key].reading, readings);
        }
        std::vector<Candidate>().swap(candidates);
    }

    // Frequent keys go in first, so they are found at the first probe.
    std::vector<Entry> hash_table(size_t slots) const {
        std::vector<Entry> table(slots, NO_ENTRY);
        const std::vector<u32> order = counting_order(entries.size(), 256, [&](size_t i) { return 255 - weights[i]; });
        auto first_slot = [&](size_t i) { return slot_of(hashed(entries[order[i]].key), slots); };
        for (size_t i = 0; i < order.size(); ++i) {
            if (i + 32 < order.size())
                __builtin_prefetch(&entries[order[i + 32]]), __builtin_prefetch(&table[first_slot(i + 16)]);
            size_t slot = first_slot(i);
            for (u32 step = 1; table[slot].key.high; slot = slot + 1 < slots ? slot + 1 : 0) {
                table[slot].reading.flags |= PASSED;
                if (++step == MAX_PROBES) return hash_table(slots + slots / 4);
            }
            table[slot] = entries[order[i]];
        }
        return table;
    }

private:
    size_t first_slot(const Key& key) const { return slot_of(hashed(key), slots_.size()); }

    void grow() {
        slots_.assign(4 * slots_.size(), 0);
        for (u32 i = 0; i < entries.size(); ++i) {
            size_t slot = first_slot(entries[i].key);
            while (slots_[slot]) slot = (slot + 1) % slots_.size();
            slots_[slot] = i + 1;
        }
    }

    std::vector<u32> slots_;
};

class WordIndex {
public:
    explicit WordIndex(const Table& table) : table_(table), words_(table.forms.size()), phrases_(0) {
        words_.candidates.reserve(table.forms.size() + table.borrowings.size());
    }

    void add(const Listing& listing) {
        const size_t first_word = words_.candidates.size(), first_phrase = phrases_.candidates.size();
        const u8 weight = listing.form.weight;
        const u64 order =
            order_of(listing, (table_.entry_cost(listing.form.language) + 255 - weight) << 16 | listing.form.rank);
        each_spelling(table_, listing, [&](u32* text, u32 length) {
            if (listing.shape & REGULAR) {
                text[0] = fold(table_, text[0]);
                const u32 number = word({text, length}, key_of(table_, {text, length}), weight);
                return words_.candidates.push_back({number, reading_of(table_, listing, {text, length}), order});
            }
            chunks_.cut(table_, {text, length}, scan_);
            if (!length || chunks_.spaced(0) || chunks_.count > MAX_PHRASE_CHUNKS) return;
            for (u32 i = 0; i < length; ++i) text[i] = fold(table_, text[i]);
            // Until the readings are linked, a phrase's key holds numbers: odd for a phrase, even for a word.
            u32 number = word(text, 0, weight);
            for (u32 chunk = 1, prefix = number << 1; chunk < chunks_.count; ++chunk, prefix = number << 1 | 1) {
                number =
                    phrases_.number(phrase_key(prefix, word(text, chunk, weight) << 1 | chunks_.spaced(chunk))).first;
                phrases_.weights[number] = std::max(phrases_.weights[number], weight);
            }
            auto& candidates = chunks_.count > 1 ? phrases_.candidates : words_.candidates;
            auto own = std::span(candidates).subspan(chunks_.count > 1 ? first_phrase : first_word);
            if (std::none_of(own.begin(), own.end(), [&](auto& candidate) { return candidate.key == number; }))
                candidates.push_back({number, reading_of(table_, listing, {text, length}), order});
        });
    }

    void finish(Index& index, std::vector<Reading>& readings) {
        words_.link(readings), phrases_.link(readings);
        auto link_of = [&](Entry& entry) {
            if (!entry.link) entry.link = u32(readings.size()), readings.push_back(entry.reading);
            return entry.link;
        };
        for (Entry& entry : words_.entries)
            if (entry.reading.row == table_.split_row()) link_of(entry);
        std::vector<u32> pairs(std::bit_ceil(phrases_.entries.size() * FILTER_BITS_PER_PHRASE / 32 + 1));
        for (Entry& entry : phrases_.entries) {
            u32 prefix = u32(entry.key.low >> 32), last = u32(entry.key.low);
            Entry& before = (prefix & 1 ? phrases_ : words_).entries[prefix >> 1];
            before.reading.flags |= PREFIX;
            u32 prefix_link = link_of(before);
            entry.key = phrase_key(prefix_link, link_of(words_.entries[last >> 1]) << 1 | (last & 1));
            link_of(entry);
            PairBits pair(prefix_link, u32(entry.key.low), pairs.size() - 1);
            pairs[pair.word] |= pair.bits;
        }
        store(index, "words", words_.hash_table(words_.entries.size() * 7 / 4 + 2));
        store(index, "phrases", phrases_.hash_table(phrases_.entries.size() * 2 + 2));
        store(index, "pairs", pairs);
        store(index, "long_keys", long_keys_);
    }

private:
    u32 word(const u32* folded, u32 chunk, u8 weight) {
        return word({folded + chunks_.begin(chunk), folded + chunks_.end(chunk)},
                    chunks_.key(chunks_.begin(chunk), chunks_.end(chunk)), weight);
    }

    u32 word(std::span<const u32> folded, const Key& key, u8 weight) {
        u32 number = is_short(key) ? words_.number(key).first : long_word(folded.data(), u32(folded.size()));
        words_.weights[number] = std::max(words_.weights[number], weight);
        return number;
    }

    u32 long_word(const u32* folded, u32 length) {
        std::vector<u16> spelled;
        for (u32 c : std::span(folded, length)) {
            if (c > 0xFFFF) spelled.push_back(u16(0xD7C0 + (c >> 10)));
            spelled.push_back(u16(c > 0xFFFF ? 0xDC00 | (c & 0x3FF) : c));
        }
        Key key = long_key(table_, {folded, length});
        key.high |= u64{u8(spelled.size())} << 32 | long_keys_.size();
        auto [number, added] = words_.number(key, [&](const Key& other) {
            return other.high >> 32 == key.high >> 32 &&
                   std::equal(spelled.begin(), spelled.end(), &long_keys_[u32(other.high)]);
        });
        if (added) long_keys_.insert(long_keys_.end(), spelled.begin(), spelled.end());
        return number;
    }

    const Table& table_;
    Scanner* const scan_ = widest_passes(256).scan;
    Chunks chunks_{};
    Keys words_, phrases_;
    std::vector<u16> long_keys_{0};
};

}  // namespace

void index_words(const Table& table, Index& index, std::vector<Reading>& readings) {
    WordIndex words(table);
    each_listing(table, [&](const Listing& listing) {
        if (listing.form.roles & WORD) words.add(listing);
    });
    words.finish(index, readings);
}

}  // namespace lexicode
