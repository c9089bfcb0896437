// The languages of a passage, chosen together: the path that gains most, where each change of language has a cost.
#pragma once

#include <vector>

#include "buffer.hpp"

namespace lexicode {

// A word touches only the languages that have it. Places are offsets in a block, and grow from word to word.
class Path {
public:
    explicit Path(const Table& table) : table_(table), switch_cost_(Run{table.rules.switch_cost} << SCORE_SHIFT) {
        for (u32 language = 0; language < 256; ++language)
            entry_[language] = entry_of(language, table.entry_cost(language));
    }

    // At the start of a passage, or else where the path is known to be in one language, and any other must switch.
    void start(u32 hint, u32 settled_language, size_t places) {
        if (hint != hint_)
            entry_[hint_] = entry_of(hint_, table_.entry_cost(hint_)),
            entry_[hint_ = hint & 255] = entry_of(hint & 255, 0);
        // A passage starts above all that earlier ones reached, so their scores need not be cleared.
        Run base = (best_ >> SCORE_SHIFT) + 512;
        if (base >> 32) std::fill_n(runs_, 256, 0), base = 512;
        opening_ = base << SCORE_SHIFT | since_of(0);
        best_ = opening_ + entry_[hint_ ? hint_ : FIRST_LANGUAGE];
        if (settled_language != NEUTRAL) {
            runs_[settled_language] = opening_ + (Run{512} << SCORE_SHIFT);
            best_ = runs_[settled_language] + entry_[settled_language];
        }
        before_.reserve(places + 1), changes_.clear(), has_words_ = false;
    }

    // `gains` is given a function to call once with each language that has the word, and its gain.
    template <class Gains>
    [[gnu::always_inline]] void add_word(u32 place, Gains gains) {
        const Run floor = std::max(opening_, ((best_ & SCORE_MASK) - switch_cost_) | since_of(place + 1));
        Run best = before_[place + 1] = best_;
        bool has_words = has_words_;
        gains([&](u8 language, u32 gain) {
            const Run stayed = runs_[language], run = (stayed > floor ? stayed : floor) + (Run{gain} << SCORE_SHIFT);
            runs_[language] = run, best = std::max(best, run + entry_[language]), has_words = true;
        });
        best_ = best, has_words_ = has_words;
    }

    // Returns the language at the passage's end, or NEUTRAL if no word has any.
    u32 finish() {
        for (Run run = best_; has_words_;) {
            const u32 since = ~run >> 8 & PLACE_MASK;
            changes_.push_back({since, u32(~run & 255)});
            if (!since) return changes_[0].language;
            run = before_[since];
        }
        return changes_.push_back({0, hint_}), NEUTRAL;
    }

    // To be asked for places in order.
    u32 language_at(u32 place) {
        while (changes_.size() > 1 && changes_[changes_.size() - 2].since <= place + 1) changes_.pop_back();
        return changes_.back().language;
    }

private:
    // The best path so far that ends in a language: its score, where it took that language up, and the language.
    // The last two are inverted, so that the greatest wins a tie as the rules say. `runs_` leave out `entry_`.
    using Run = std::int64_t;
    static constexpr u32 SCORE_SHIFT = 28, PLACE_MASK = (1 << 20) - 1;
    static constexpr Run SCORE_MASK = -(Run{1} << SCORE_SHIFT);

    static Run since_of(u32 place) { return Run{~place & PLACE_MASK} << 8; }
    static Run entry_of(u32 language, u32 cost) { return (255 - language) - (Run{cost} << SCORE_SHIFT); }

    struct Change {
        u32 since, language;
    };

    const Table& table_;
    const Run switch_cost_;
    Run runs_[256] = {}, entry_[256], opening_ = 0, best_ = 0;
    u32 hint_ = NEUTRAL;
    bool has_words_ = false;
    Buffer<Run> before_;           // by place: the best before the word there
    std::vector<Change> changes_;  // from the last to the first
};

}  // namespace lexicode
