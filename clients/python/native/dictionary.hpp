// One language of a dictionary, and the keys under which it lists a spelling. formats/dictionary.py owns the file.
#pragma once

#include <bitset>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "chunks.hpp"

namespace lexicode::dictionary {

using String = std::u32string;
using View = std::u32string_view;

enum LetterKind : u32 { OTHER, BLANK, LETTER, DIGIT, MARK, INVISIBLE, UNSPACED, CONNECTOR };
struct Letter {
    u32 kind : 3, capital : 1, holds_next : 1, combining : 8, folding : 19;
};
struct Unit {
    u32 id, first_form, text;
    u16 size, source;
    u8 homograph, kind, status, band;

    bool is_checked_lemma() const { return kind == FIRST_WORD_KIND && !status; }
};
enum Capitals : u8 { NO_CAPITAL, FIRST_CAPITAL, ALL_CAPITALS, SOME_CAPITALS };
enum EntryFlag : u8 { GUESS = 1, HEADWORD = 2, AFFIX = 4 };

// A spelling has three keys, each looser than the last: without case or normal form, then without the language's
// variants, and then without any accent. Only their hashes are stored, and the loosest chooses the bucket.
enum Looseness { EXACT, VARIANT, BARE };
struct Hashes {
    u32 bucket, bare, variant, exact;
};
struct Entry {
    u32 bare, variant, exact, unit, terms;
    u16 inflection;
    u8 band, capitals : 2, flags : 6;
};
// `present` has the bit `bare % 32` of each of its entries, so that most searches for an absent key end here.
struct Bucket {
    u32 first, present;
};
static_assert(sizeof(Letter) == 4 && sizeof(Unit) == 20 && sizeof(Entry) == 24);

// A key on the stack. What goes past its room is cut off, in the listed spelling and the typed one alike.
class Letters {
public:
    static constexpr u32 ROOM = 768;

    Letters() = default;
    Letters(View first, View second = {}) { append(first), append(second); }
    operator View() const { return {letters_, size_}; }
    View view() const { return *this; }
    char32_t& operator[](u32 at) { return letters_[at]; }
    u32 size() const { return size_; }

    void push(char32_t c) {
        if (size_ < ROOM) letters_[size_++] = c;
    }
    void append(View more) { size_ += u32(more.copy(letters_ + size_, ROOM - size_)); }

private:
    u32 size_ = 0;
    char32_t letters_[ROOM];
};

inline bool is_accent(u32 c) { return c - 0x300 < 0x70; }

inline u64 hash_of(View key) {
    u64 hashed = HASH_SEED;
    for (u32 c : key) hashed = hash_in(hashed, c);
    return hash_out(hashed);
}

inline Text as_text(View letters) { return {letters.data(), letters.size(), 4}; }

// Turns a text into its keys. lexicode/words/variants.py makes the rules.
class Speller {
public:
    Speller(const Sections& alphabet, bool turkic, View dropped, const std::map<String, String>& replaced)
        : letters_(section<Letter>(alphabet, "letters")),
          foldings_(section<u32>(alphabet, "foldings")),
          turkic_(turkic) {
        for (u32 c : dropped) dropped_[valid(c) % PLANE] = true;
        // A text sorts before those that it starts, so from the end the longest come first.
        for (auto rule = replaced.rbegin(); rule != replaced.rend(); ++rule)
            if (!rule->first.empty()) {
                opens_rule_[rule->first[0] % PLANE] = ends_rule_[rule->first.back() % PLANE] = true;
                rules_[rule->first[0]].push_back(*rule);
            }
    }

    [[gnu::always_inline]] Letter letter(u32 c) const { return letters_[c]; }

    Section<Letter> letters() const { return letters_; }

    // In lower case and fully decomposed, with marks in their canonical order, and without what is invisible.
    Letters exact(const Text& text) const {
        Letters key;
        text.visit([&](auto* data) {
            for (u32 c : std::span(data, std::min<size_t>(text.length, Letters::ROOM))) {
                const Letter its = letter(c);
                if (!its.folding && !its.combining && its.kind != INVISIBLE) [[likely]]
                    key.push(c);
                else if (turkic_ && c == 'I')
                    key.push(U'ı');
                else if (its.folding)
                    for (u32 at = its.folding; foldings_[at] && at < its.folding + 32u; ++at)
                        put(key, valid(foldings_[at]));
                else if (its.kind != INVISIBLE)
                    put(key, c);
            }
        });
        return key;
    }

    Letters variant(View exact) const {
        if (is_its_own_variant(exact)) return Letters(exact);
        Letters kept, key;
        for (char32_t c : exact)
            if (c >= PLANE || !dropped_[c]) kept.push(c);
        for (View rest = kept; !rest.empty();) {
            const Rule* rule = opens_rule_[rest[0] % PLANE] ? rule_for(rest) : nullptr;
            rule ? key.append(rule->second) : key.push(rest[0]);
            rest.remove_prefix(rule ? rule->first.size() : 1);
        }
        return key;
    }

    Letters variant(const Text& text) const { return variant(exact(text)); }

    Hashes hashes(const Text& text) const {
        const Letters key = exact(text);
        if (is_its_own_variant(key)) {
            Hashes hashed = hashes(key.view());
            return hashed.exact = hashed.variant, hashed;
        }
        Hashes hashed = hashes(variant(key));
        return hashed.exact = u32(hash_of(key)), hashed;
    }

    // Of a variant key, which leaves `exact` unknown.
    static Hashes hashes(View variant) {
        u64 all = HASH_SEED;
        bool has_accents = false;
        for (u32 c : variant) all = hash_in(all, c), has_accents |= is_accent(c);
        u64 bare = all = hash_out(all);
        if (has_accents) {
            bare = HASH_SEED;
            for (u32 c : variant) bare = is_accent(c) ? bare : hash_in(bare, c);
            bare = hash_out(bare);
        }
        return {u32(bare >> 32), u32(bare), u32(all), 0};
    }

    Capitals capitals(const Text& text) const {
        size_t count = 0, letters = 0;
        text.visit([&](auto* data) {
            for (u32 c : std::span(data, text.length)) count += letter(c).capital, letters += letter(c).kind == LETTER;
        });
        if (!count) return NO_CAPITAL;
        return count == 1 && letter(text[0]).capital ? FIRST_CAPITAL : count == letters ? ALL_CAPITALS : SOME_CAPITALS;
    }

private:
    using Rule = std::pair<String, String>;

    [[gnu::always_inline]] void put(Letters& key, u32 c) const {
        key.push(c);
        if (c >= 0x300 && letter(c).combining) order_last_mark(key, c);
    }

    void order_last_mark(Letters& key, u32 c) const {
        const u32 own = letter(c).combining;
        u32 at = key.size() - 1;
        for (; at && letter(key[at - 1]).combining > own; --at) std::swap(key[at - 1], key[at]);
        // A dot above makes `i` of `I` and `ı`, however it was written.
        if (c == 0x307 && at == key.size() - 1 && at && (key[at - 1] == 'i' || key[at - 1] == U'ı'))
            key = Letters(key.view().substr(0, at - 1), U"i");
    }

    bool is_its_own_variant(View exact) const {
        return std::ranges::none_of(exact, [&](u32 c) { return dropped_[c % PLANE] || ends_rule_[c % PLANE]; });
    }

    const Rule* rule_for(View rest) const {
        if (auto found = rules_.find(rest[0]); found != rules_.end())
            for (const Rule& rule : found->second)
                if (rest.starts_with(rule.first)) return &rule;
        return nullptr;
    }

    Section<Letter> letters_;
    Section<u32> foldings_;
    bool turkic_;
    std::bitset<PLANE> dropped_, opens_rule_, ends_rule_;
    std::unordered_map<char32_t, std::vector<Rule>> rules_;
};

// The units and the entries of one language. Like a table, it is used unverified, so every index is clamped.
class Index {
public:
    explicit Index(const Sections& part)
        : units(section<Unit>(part, "units")),
          entries(section<Entry>(part, "entries")),
          buckets_(section<Bucket>(part, "buckets")),
          text_(section<char>(part, "text")),
          terms_(section<char>(part, "terms")) {}

    // Calls `visit` with each entry that has the key, the first reading first, until it returns true.
    template <class Visit>
    void each(const Hashes& key, Looseness looseness, Visit visit) const {
        const Bucket* bucket = &bucket_of(key);
        if (!(bucket->present >> key.bare % 32 & 1)) return;
        const size_t first = bucket->first, next = buckets_[bucket - buckets_.data + 1].first;
        const size_t stop = std::min<size_t>({next, entries.last, first + 4096});
        for (const Entry* entry = entries.data + first; entry < entries.data + stop; ++entry) {
            const bool same = looseness == EXACT ? entry->exact == key.exact : entry->variant == key.variant;
            if (entry->bare == key.bare && (same || looseness == BARE) && visit(*entry)) return;
        }
    }

    const Bucket& bucket_of(const Hashes& key) const {
        return buckets_[slot_of(u64{key.bucket} << 32, std::max<size_t>(buckets_.last, 2) - 1)];
    }

    // Those of the entry's unit, each followed by a space, and all by a line feed.
    std::string_view terms(const Entry& entry) const {
        const std::string_view rest(&terms_[entry.terms], std::min<size_t>(terms_.end() - &terms_[entry.terms], 4096));
        return rest.substr(0, rest.find('\n'));
    }

    void prefetch_terms(const Entry& entry) const { __builtin_prefetch(&terms_[entry.terms]); }

    // The first entry that has the key and all of some flags.
    const Entry* first(const Hashes& key, Looseness looseness, u8 flags = 0) const {
        const Entry* found = nullptr;
        each(key, looseness,
             [&](const Entry& entry) { return (entry.flags & (flags | AFFIX)) == flags && (found = &entry); });
        return found;
    }

    std::string_view headword(u32 unit) const {
        const size_t start = std::min<size_t>(units[unit].text, text_.last);
        return {text_.data + start, std::min<size_t>(units[unit].size, text_.last - start)};
    }

    const Section<Unit> units;
    const Section<Entry> entries;

private:
    Section<Bucket> buckets_;
    Section<char> text_, terms_;
};

inline Letters decoded(std::string_view utf8) {
    Letters letters;
    while (!utf8.empty()) letters.push(take_character(utf8));
    return letters;
}

}  // namespace lexicode::dictionary
