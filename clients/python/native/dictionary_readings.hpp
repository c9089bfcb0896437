// What a word is: a listed spelling, else one without its accents, else a form of a listed lemma, else a compound.
#pragma once

#include <optional>

#include "dictionary_edits.hpp"

namespace lexicode::dictionary {

// lexicode/words/writing.toml explains these.
struct Writing {
    std::vector<String> mutations;
    std::optional<std::vector<String>> links;
    bool syllables;
};

enum Evidence : u8 { UNKNOWN, LISTED, RESPELLED, EDITED, COMPOUND };  // the last three are guesses

// The words that a compound is made of. The last, its head, starts at `head`.
struct Parts {
    static constexpr u32 MOST = 8;

    const Entry* entries[MOST];
    u32 count = 0, head = 0, rarest = 255;

    void add(const Entry* entry) { entries[count++] = entry, rarest = std::min<u32>(rarest, entry->band); }
};

struct Found {
    Evidence evidence = UNKNOWN;
    const Entry* entry = nullptr;  // the first reading, or a compound's head
    Parts parts{};
};

class Reader {
public:
    Reader(const Speller& speller, const Sections& part, Writing writing, std::vector<Edit> edits)
        : speller(speller), index(part), writing(std::move(writing)), edits_(std::move(edits)) {}

    // Calls `visit` with each listed reading in the release's order, until it returns true.
    template <class Visit>
    void each_listed(const Text& word, Visit visit) const {
        const Hashes key = speller.hashes(word);
        bool any = false;
        auto counted = [&](const Entry& entry) { return any = true, visit(entry); };
        index.each(key, EXACT, counted);
        if (!any) index.each(key, VARIANT, counted);
        if (const size_t prefix = any ? 0 : mutation(word))
            index.each(speller.hashes(word.slice(prefix, word.length)), VARIANT, counted);
    }

    // With `own_case`, a reading that is listed in the word's case comes before the others, as in the encoder.
    const Entry* listed(const Text& word, bool own_case = false) const {
        const Entry* best = nullptr;
        const int capitals = own_case ? speller.capitals(word) : -1;
        each_listed(word, [&](const Entry& entry) {
            if (entry.flags & AFFIX) return false;
            if (!best || entry.capitals == capitals) best = &entry;
            return !own_case || entry.capitals == capitals;
        });
        return best;
    }

    Found read(const Text& word, bool own_case) const {
        if (const Entry* entry = listed(word, own_case)) return {LISTED, entry};
        return word.length <= LONGEST_GUESSED ? guess(word) : Found{};
    }

    // The likeliest cut of a word into listed ones: that whose rarest part is commonest, less a cost for a third part.
    Parts compound(const Text& word, u32 depth = 0) const {
        Parts best{.rarest = 0};
        if (!writing.links || word.length > LONGEST_GUESSED) return best;
        for (size_t cut = SHORTEST_PART; cut + SHORTEST_PART <= word.length; ++cut) {
            const Entry* head = part(word.slice(cut, word.length));
            if (!head || head->band <= best.rarest) continue;
            Parts parts = modifier(word.slice(0, cut), depth);
            if (!parts.count) continue;
            parts.add(head), parts.head = u32(cut);
            if (parts.rarest > best.rarest) best = parts;
        }
        return best;
    }

    const Speller& speller;
    const Index index;
    const Writing writing;

private:
    static constexpr size_t LONGEST_GUESSED = 64, SHORTEST_PART = 3;

    // The length of `n` in `nGaillimh`.
    size_t mutation(const Text& word) const {
        for (View prefix : writing.mutations)
            if (word.length > prefix.size() && speller.letter(word[prefix.size()]).capital &&
                word.slice(0, prefix.size()).equals(reinterpret_cast<const u32*>(prefix.data()), prefix.size()))
                return prefix.size();
        return 0;
    }

    Found guess(const Text& word) const {
        const Letters key = speller.variant(word);
        if (!key.size() || speller.letter(key.view().back()).kind == DIGIT) return {};
        if (const Entry* entry = index.first(Speller::hashes(key), BARE)) return {RESPELLED, entry};
        if (const Entry* entry = edits_.guess(index, key)) return {EDITED, entry};
        // An ending after an apostrophe, as in `Ankara'da`.
        if (const size_t at = key.view().rfind('\''); at != View::npos && at > 2)
            if (const Entry* entry = index.first(Speller::hashes(key.view().substr(0, at)), VARIANT))
                return {EDITED, entry};
        const Parts parts = word.visit([&](auto* text) { return std::count(text, text + word.length, '-'); })
                                ? hyphenated(word)
                                : compound(word);
        return parts.count ? Found{COMPOUND, parts.entries[parts.count - 1], parts} : Found{};
    }

    // Its last part must be listed. The others are given where they are.
    Parts hyphenated(const Text& word) const {
        Parts parts;
        for (size_t start = 0, at = 0; at <= word.length; ++at) {
            if (at < word.length && word[at] != '-') continue;
            const Entry* entry = at > start ? listed(word.slice(start, at), true) : nullptr;
            if (at == word.length && (!entry || start < 2)) return {};
            if (entry && (parts.count + 1 < Parts::MOST || at == word.length)) parts.add(entry), parts.head = u32(start);
            start = at + 1;
        }
        return parts;
    }

    // Most short strings are some rare word, and the commonest short words are endings more often than parts.
    const Entry* part(const Text& text) const {
        const Entry* entry = index.first(Speller::hashes(speller.variant(text)), VARIANT);
        if (!entry) return nullptr;
        const u32 least = text.length == 3 ? 42 : text.length == 4 ? 32 : 1;
        return entry->band >= least && (text.length > 4 || entry->band < 58) ? entry : nullptr;
    }

    Parts modifier(const Text& text, u32 depth) const {
        constexpr u32 COST_OF_A_PART = 12;
        Parts parts;
        const Entry* best = part(text);
        for (View link : *writing.links) {
            const size_t stem = text.length - link.size();
            if (text.length < link.size() + SHORTEST_PART ||
                !text.slice(stem, text.length).equals(reinterpret_cast<const u32*>(link.data()), link.size()))
                continue;
            if (const Entry* entry = part(text.slice(0, stem)); entry && (!best || entry->band > best->band)) best = entry;
        }
        if (best) return parts.add(best), parts;
        if (depth || text.length < 8) return parts;
        parts = compound(text, depth + 1);
        parts.rarest -= std::min(parts.rarest, COST_OF_A_PART);
        return parts;
    }

    const Edits edits_;
};

}  // namespace lexicode::dictionary
