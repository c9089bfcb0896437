// Guessing an unlisted word's lemma, by the edits that lead from the language's listed forms to their own.
#pragma once

#include <tuple>

#include "dictionary.hpp"

namespace lexicode::dictionary {

// `Häusern` is listed, and `Gemäuern` is not, but "-n" is an edit that has often led to the right lemma.
struct Edit {
    bool at_front;
    String removed, added;
    u32 score;        // how often in a hundred it is right, where it leads to a listed word
    bool takes_form;  // it may lead to any spelling, as removing a clitic does, and not only to a headword

    Letters applied(View key) const {
        return at_front ? Letters(added, key.substr(removed.size()))
                        : Letters(key.substr(0, key.size() - removed.size()), added);
    }
};

class Edits {
public:
    static constexpr size_t LONGEST = 12, SHORTEST_STEM = 2;

    explicit Edits(std::vector<Edit> edits) : all(std::move(edits)) {
        for (const Edit& edit : all) {
            u64 hashed = HASH_SEED + edit.at_front;
            for (size_t size = 1; size <= edit.removed.size(); ++size)
                hashed = with_next(hashed, edit.removed, size, edit.at_front),
                opens_edit_[hashed >> FILTER_SHIFT] = true;
            by_removed_[hashed].push_back(&edit);
        }
    }
    Edits(const Edits&) = delete;

    template <class Visit>
    void each_that_fits(View key, bool at_front, Visit visit) const {
        u64 hashed = HASH_SEED + at_front;
        for (size_t size = 1; size <= LONGEST && size + SHORTEST_STEM <= key.size(); ++size) {
            if (hashed = with_next(hashed, key, size, at_front); !opens_edit_[hashed >> FILTER_SHIFT]) return;
            if (auto found = by_removed_.find(hashed); found != by_removed_.end())
                for (const Edit* edit : found->second)
                    if (edit->removed.size() == size) visit(*edit);
        }
    }

    // The entry that the likeliest edit leads to. An edit at the front may be followed by one at the end.
    const Entry* guess(const Index& index, View key) const {
        Best best;
        guess_ending(index, key, 100, best);
        each_that_fits(key, true, [&](const Edit& edit) {
            const Letters rest = edit.applied(key);
            consider(index, edit, rest, 100, best);
            if (rest.size() > 4) guess_ending(index, rest, edit.score, best);
        });
        return best.entry;
    }

    const std::vector<Edit> all;

private:
    struct Best {
        const Entry* entry = nullptr;
        u32 worth = 0;
    };

    // What an edit removes is hashed from the outside of the word inwards.
    static u64 with_next(u64 hashed, View key, size_t size, bool at_front) {
        return hash_in(hashed, key[at_front ? size - 1 : key.size() - size]);
    }

    void guess_ending(const Index& index, View key, u32 share, Best& best) const {
        each_that_fits(key, false, [&](const Edit& edit) { consider(index, edit, edit.applied(key), share, best); });
    }

    // Between edits that are as sure, a longer word is less likely to be hit by chance, and so is a commoner one.
    static void consider(const Index& index, const Edit& edit, View target, u32 share, Best& best) {
        if (target.size() < 3) return;
        const Hashes key = Speller::hashes(target);
        const Entry* entry = index.first(key, VARIANT, edit.takes_form ? 0 : HEADWORD);
        if (!entry && edit.takes_form) entry = index.first(key, BARE);  // `dámelo` has an accent that `da` lacks
        if (!entry) return;
        const u32 worth = edit.score * share / 10 + 20 * u32(std::min<size_t>(target.size(), 10)) + entry->band;
        if (worth > best.worth) best = {entry, worth};
    }

    static constexpr u32 FILTER_SHIFT = 46;
    std::bitset<1 << (64 - FILTER_SHIFT)> opens_edit_;
    std::unordered_map<u64, std::vector<const Edit*>> by_removed_;
};

// Finds a language's edits, and measures each on its listed words.
class EditLearner {
public:
    // `keys` has the variant key of each of some of the index's entries, and `units` each one's unit.
    EditLearner(const Speller& speller, const Index& index, std::vector<String> keys, std::span<const u32> units)
        : speller_(speller), index_(index), keys_(std::move(keys)), units_(units) {}

    // From forms to their headwords. An edit is scored by all the listed words that it would turn into a headword.
    std::vector<Edit> of_forms() const {
        Counts counts;
        for (size_t i = 0; i < keys_.size(); ++i) {
            const Letters lemma = speller_.variant(as_text(decoded(index_.headword(units_[i]))));
            if (lemma.view() != keys_[i]) count_edits(keys_[i], lemma, counts);
        }
        const Edits candidates(commonest(counts));
        std::vector<std::pair<u32, u32>> trials(candidates.all.size());
        for (size_t i = 0; i < keys_.size(); ++i)
            for (bool at_front : {false, true})
                candidates.each_that_fits(keys_[i], at_front, [&](const Edit& edit) {
                    const Entry* found = index_.first(Speller::hashes(edit.applied(keys_[i])), VARIANT, HEADWORD);
                    auto& [right, tried] = trials[&edit - candidates.all.data()];
                    if (found) ++tried, right += is_form_of(keys_[i], found->unit);
                });
        std::vector<Edit> kept;
        for (size_t i = 0; i < trials.size(); ++i)
            if (const u32 score = 100 * trials[i].first / (trials[i].second + 2); score >= LEAST_SCORE)
                kept.push_back(candidates.all[i]), kept.back().score = score;
        return kept;
    }

    // Where a language lists few forms: the affixes without which many of its listed words are still listed words.
    // Nothing can tell whether these are right, so they score below every measured edit.
    std::vector<Edit> of_headwords() const {
        std::unordered_map<View, std::pair<u32, u32>> counts[2];  // by whether the affix is at the front
        for (View key : keys_)
            for (size_t size = 1; size <= 7 && size + 4 <= key.size(); ++size)
                for (bool at_front : {false, true}) {
                    const size_t cut = at_front ? size : key.size() - size;
                    const View head = key.substr(0, cut), tail = key.substr(cut);
                    auto& [listed, tried] = counts[at_front][at_front ? head : tail];
                    ++tried,
                        listed += !is_accent(tail[0]) && index_.first(Speller::hashes(at_front ? tail : head), VARIANT);
                }
        std::vector<Edit> kept;
        for (bool at_front : {false, true})
            for (const auto& [affix, count] : counts[at_front])
                if (const u32 share = 100 * count.first / count.second; count.first >= 8 && share >= 25)
                    kept.push_back({at_front, String(affix), {}, share * LEAST_SCORE / 101, true});
        std::ranges::sort(kept, {}, [](const Edit& e) { return std::pair(e.at_front, View(e.removed)); });
        return kept;
    }

private:
    using Counted = std::tuple<bool, String, String>;  // an edit's end, and what it removes and adds
    struct HashOfCounted {
        size_t operator()(const Counted& edit) const { return hash_of(get<1>(edit)) + 3 * hash_of(get<2>(edit)); }
    };
    using Counts = std::unordered_map<Counted, u32, HashOfCounted>;
    static constexpr u32 LEAST_SCORE = 45, LEAST_COUNT = 4, MOST_ALIKE = 6;

    // An edit is also counted with one and two letters of the stem, which tell where it applies.
    static void count_edits(View form, View lemma, Counts& counts) {
        const size_t head = std::mismatch(form.begin(), form.end(), lemma.begin(), lemma.end()).first - form.begin();
        const size_t tail =
            std::mismatch(form.rbegin(), form.rend(), lemma.rbegin(), lemma.rend()).first - form.rbegin();
        const bool at_front = tail > head;
        const size_t shared = std::max(head, tail);
        for (size_t stem = shared; stem >= Edits::SHORTEST_STEM && stem + 2 >= shared; --stem) {
            auto rest = [&](View word) {
                return String(at_front ? word.substr(0, word.size() - stem) : word.substr(stem));
            };
            if (form.size() > stem && form.size() - stem <= Edits::LONGEST)
                ++counts[{at_front, rest(form), rest(lemma)}];
        }
    }

    // Of the edits that remove the same letters, only the commonest few.
    static std::vector<Edit> commonest(const Counts& counts) {
        std::vector<Edit> edits, kept;
        for (const auto& [edit, count] : counts)
            if (count >= LEAST_COUNT) edits.push_back({get<0>(edit), get<1>(edit), get<2>(edit), count, false});
        std::ranges::sort(
            edits, {}, [](const Edit& e) { return std::tuple(e.at_front, View(e.removed), ~e.score, View(e.added)); });
        for (size_t i = 0; i < edits.size(); ++i)
            if (i < MOST_ALIKE || edits[i - MOST_ALIKE].removed != edits[i].removed) kept.push_back(edits[i]);
        return kept;
    }

    bool is_form_of(View key, u32 unit) const {
        bool found = false;
        index_.each(Speller::hashes(key), VARIANT, [&](const Entry& entry) { return found = entry.unit == unit; });
        return found;
    }

    const Speller& speller_;
    const Index& index_;
    const std::vector<String> keys_;
    const std::span<const u32> units_;
};

}  // namespace lexicode::dictionary
