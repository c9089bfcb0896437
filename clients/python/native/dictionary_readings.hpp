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

// The words that a compound is made of. The last, its head, starts at `head` in the word's variant key.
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
    void each_listed(const Text& word, const Hashes& key, Visit visit) const {
        bool any = false;
        index.each(key, EXACT, [&](const Entry& entry) {
            const Entry* respelled = std::exchange(any, true) ? nullptr : heavier_respelled(key, entry);
            return (respelled && visit(*respelled)) || visit(entry);
        });
        auto counted = [&](const Entry& entry) { return any = true, visit(entry); };
        if (!any) index.each(key, VARIANT, counted);
        if (const size_t prefix = any ? 0 : mutation(word))
            index.each(speller.hashes(word.slice(prefix, word.length)), VARIANT, counted);
    }

    // With `own_case`, a reading that is listed in the word's case comes before the others, as in the encoder.
    const Entry* listed(const Text& word, bool own_case = false) const {
        return listed(word, speller.hashes(word), own_case);
    }
    const Entry* listed(const Text& word, const Hashes& key, bool own_case) const {
        const Entry* best = nullptr;
        const int capitals = own_case ? speller.capitals(word) : -1;
        each_listed(word, key, [&](const Entry& entry) {
            if (entry.flags & AFFIX) return false;
            if (!best || entry.capitals == capitals) best = &entry;
            return !own_case || entry.capitals == capitals;
        });
        return best;
    }

    Found read(const Text& word, const Hashes& key, bool own_case) const {
        if (const Entry* entry = listed(word, key, own_case)) return {LISTED, entry};
        return word.length <= LONGEST_GUESSED ? guess(word) : Found{};
    }

    // The likeliest cut of a word into listed ones: that whose rarest part is commonest, less a cost for a third part.
    Parts compound(View key, u32 depth = 0) const {
        Parts best{.rarest = 0};
        if (!writing.links || key.size() > LONGEST_GUESSED) return best;
        for (size_t cut = SHORTEST_PART; cut + SHORTEST_PART <= key.size(); ++cut) {
            const Entry* head = is_accent(key[cut]) ? nullptr : part(key.substr(cut));
            if (!head || head->band <= best.rarest) continue;
            Parts parts = modifier(key.substr(0, cut), depth);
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

    // A form ten times as common as its headword may owe its count to a respelling, as `Strasse` of `Strass` does to
    // `Straße`. The heavier of the two is read, as in the encoder.
    const Entry* heavier_respelled(const Hashes& key, const Entry& form) const {
        if (key.exact != key.variant || form.flags & HEADWORD) return nullptr;
        const Entry* found = nullptr;
        index.each(key, VARIANT,
                   [&](const Entry& e) { return e.exact != key.exact && e.band > form.band && (found = &e); });
        return found && form.band >= index.units[form.unit].band + 10 ? found : nullptr;
    }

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
        const Parts parts = key.view().find('-') == View::npos ? compound(key) : hyphenated(key);
        return parts.count ? Found{COMPOUND, parts.entries[parts.count - 1], parts} : Found{};
    }

    // Its last part must be listed. The others are given where they are.
    Parts hyphenated(View key) const {
        Parts parts;
        for (size_t start = 0, end = 0; end < key.size(); start = end + 1) {
            end = std::min(key.find('-', start), key.size());
            const Entry* entry = index.first(Speller::hashes(key.substr(start, end - start)), VARIANT);
            if (end == key.size() && (!entry || start < 2)) return {};
            if (entry && (parts.count + 1 < Parts::MOST || end == key.size()))
                parts.add(entry), parts.head = u32(start);
        }
        return parts;
    }

    // Most short strings are some rare word, and the commonest short words are endings more often than parts.
    const Entry* part(View key) const {
        const Entry* entry = index.first(Speller::hashes(key), VARIANT);
        if (!entry) return nullptr;
        const size_t letters = key.size() - std::ranges::count_if(key, is_accent);
        const u32 least = letters < 3 ? 255 : letters == 3 ? 42 : letters == 4 ? 32 : 1;
        return entry->band >= least && (letters > 4 || entry->band < 58) ? entry : nullptr;
    }

    Parts modifier(View key, u32 depth) const {
        constexpr u32 COST_OF_A_PART = 12;
        Parts parts;
        const Entry* best = part(key);
        for (View link : *writing.links)
            if (const Entry* entry = key.ends_with(link) ? part(key.substr(0, key.size() - link.size())) : nullptr)
                best = !best || entry->band > best->band ? entry : best;
        if (best) return parts.add(best), parts;
        if (depth || key.size() < 8) return parts;
        parts = compound(key, depth + 1);
        parts.rarest -= std::min(parts.rarest, COST_OF_A_PART);
        return parts;
    }

    const Edits edits_;
};

}  // namespace lexicode::dictionary
