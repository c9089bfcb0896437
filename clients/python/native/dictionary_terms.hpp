// The strings under which a word is indexed and searched for. They are part of the dictionary's format.
#pragma once

#include "dictionary_words.hpp"

namespace lexicode::dictionary {

// A word gives its lemma. A compound also gives its parts, and a rarer word its first letters, which its derivations
// share.
class Terms {
public:
    explicit Terms(const Reader& reader) : reader_(reader), speller_(reader.speller) {}

    // Each is followed by a space. Those of a unit are worked out when its language is compiled.
    std::string of_unit(u32 unit) const {
        std::string terms;
        of_lemma(as_text(decoded(reader_.index.headword(unit))), &reader_.index.units[unit], terms);
        return terms;
    }

    // The result may lie in `spare`.
    std::string_view of_word(const Text& word, const Found& found, std::string& spare) const {
        if (found.evidence != UNKNOWN && found.evidence != COMPOUND) return reader_.index.terms(*found.entry);
        spare.clear();
        if (found.evidence == UNKNOWN) return of_lemma(word, nullptr, spare), spare;
        Letters whole(speller_.variant(word).view().substr(0, found.parts.head));
        whole.append(key_of(*found.entry)), add(whole, spare);
        return of_parts(found.parts, spare), spare;
    }

private:
    static constexpr size_t STEM = 4, COMMON_BAND = 48, LEAST_COMPOUND = 9, LONGEST_PLAIN = 40;

    Letters key_of(const Entry& entry) const {
        return speller_.variant(as_text(decoded(reader_.index.headword(entry.unit))));
    }

    void of_lemma(const Text& lemma, const Unit* listed, std::string& terms) const {
        const Letters key = speller_.variant(lemma);
        add(key, terms);
        if (!key.size() || speller_.letter(key.view()[0]).kind == DIGIT) return;
        if (speller_.letter(key.view()[0]).kind == UNSPACED) return of_ideographs(key, terms);
        if (key.view().find_first_of(U" -") != View::npos) return of_pieces(key, terms);
        if (const Parts parts = listed && lemma.length >= LEAST_COMPOUND ? reader_.compound(key) : Parts{}; parts.count)
            return of_parts(parts, terms);
        if (listed && listed->band >= COMMON_BAND) return;
        Letters bare;
        for (char32_t c : key.view())
            if (!is_accent(c)) bare.push(c);
        if (bare.size() > STEM) add(bare.view().substr(0, STEM), terms);
    }

    void of_parts(const Parts& parts, std::string& terms) const {
        for (const Entry* part : std::span(parts.entries, parts.count)) add(key_of(*part), terms);
    }

    // The words of `well-known`, and the syllables of `học sinh`.
    static void of_pieces(View key, std::string& terms) {
        for (size_t start = 0, end; start < key.size(); start = end + 1) {
            end = std::min(key.find_first_of(U" -", start), key.size());
            if (end > start) add(key.substr(start, end - start), terms);
        }
    }

    // Two texts are often cut differently, and an ideograph has a meaning alone.
    static void of_ideographs(View key, std::string& terms) {
        for (size_t at = 0; key.size() > 1 && at < key.size(); ++at)
            if (key[at] >= 0x3400) add(key.substr(at, 1), terms);
    }

    // Any engine keeps small ASCII letters and digits whole, so every other key is written as `x0` and its hash.
    static void add(View key, std::string& terms) {
        auto is_plain = [](char32_t c) { return c - 'a' < 26 || c - '0' < 10; };
        if (!key.empty() && key.size() <= LONGEST_PLAIN && std::ranges::all_of(key, is_plain)) {
            for (char32_t c : key) terms += char(c);
        } else {
            terms += "x0";
            const u64 hashed = hash_of(key);
            for (u32 shift = 0; shift < 60; shift += 5)
                terms += "0123456789abcdefghijklmnopqrstuv"[hashed >> shift & 31];
        }
        terms += ' ';
    }

    const Reader& reader_;
    const Speller& speller_;
};

}  // namespace lexicode::dictionary
