// The strings under which a word is indexed and searched for. They are part of the dictionary's format.
#pragma once

#include "dictionary_words.hpp"

namespace lexicode::dictionary {

// A word gives its lemma. A long one also gives its parts, or else its first letters, which its derivations share.
class Terms {
public:
    explicit Terms(const Reader& reader) : reader_(reader), speller_(reader.speller) {}

    // Case plays no part, so that a query in small letters finds what a text has in capitals.
    template <class Emit>
    void of_word(const Text& word, Emit emit) const {
        const Found found = reader_.read(word, false);
        if (found.evidence == UNKNOWN) return of_lemma(word, false, emit);
        if (found.evidence != COMPOUND) return of_lemma(as_text(headword(*found.entry)), true, emit);
        Letters whole = speller_.variant(word.slice(0, found.parts.head));
        whole.append(key_of(*found.entry)), emit(plain(whole));
        for (const Entry* part : std::span(found.parts.entries, found.parts.count)) emit(plain(key_of(*part)));
    }

private:
    static constexpr size_t STEM = 5, LEAST_WITH_STEM = 7, LEAST_COMPOUND = 9, LONGEST_PLAIN = 40;

    Letters headword(const Entry& entry) const { return decoded(reader_.index.headword(entry.unit)); }
    Letters key_of(const Entry& entry) const { return speller_.variant(as_text(headword(entry))); }

    template <class Emit>
    void of_lemma(const Text& lemma, bool is_listed, Emit emit) const {
        const Letters key = speller_.variant(lemma);
        emit(plain(key));
        if (!key.size() || speller_.letter(key.view()[0]).kind == DIGIT) return;
        if (speller_.letter(key.view()[0]).kind == UNSPACED) return of_ideographs(key, emit);
        if (key.view().find_first_of(U" -") != View::npos) return of_pieces(key, emit);
        if (const Parts parts = is_listed && lemma.length >= LEAST_COMPOUND ? reader_.compound(lemma) : Parts{}; parts.count) {
            for (const Entry* part : std::span(parts.entries, parts.count)) emit(plain(key_of(*part)));
            return;
        }
        Letters bare;
        for (char32_t c : key.view())
            if (!is_accent(c)) bare.push(c);
        if (bare.size() >= LEAST_WITH_STEM) emit(plain(bare.view().substr(0, STEM)));
    }

    // The words of `well-known`, and the syllables of `học sinh`.
    template <class Emit>
    void of_pieces(View key, Emit emit) const {
        for (size_t start = 0, end; start < key.size(); start = end + 1) {
            end = std::min(key.find_first_of(U" -", start), key.size());
            if (end > start) emit(plain(key.substr(start, end - start)));
        }
    }

    // Two texts are often cut differently, and an ideograph has a meaning alone.
    template <class Emit>
    void of_ideographs(View key, Emit emit) const {
        for (size_t at = 0; key.size() > 1 && at < key.size(); ++at)
            if (key[at] >= 0x3400) emit(plain(key.substr(at, 1)));
    }

    // Any engine keeps small ASCII letters and digits whole, so every other key is written as `x0` and its hash.
    static std::string plain(View key) {
        auto is_plain = [](char32_t c) { return c - 'a' < 26 || c - '0' < 10; };
        if (!key.empty() && key.size() <= LONGEST_PLAIN && std::ranges::all_of(key, is_plain)) return {key.begin(), key.end()};
        std::string term = "x0";
        for (u64 hashed = hash_of(key); term.size() < 14; hashed >>= 5) term += "0123456789abcdefghijklmnopqrstuv"[hashed & 31];
        return term;
    }

    const Reader& reader_;
    const Speller& speller_;
};

}  // namespace lexicode::dictionary
