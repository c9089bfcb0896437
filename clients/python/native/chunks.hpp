// Cutting text into chunks, and the keys under which chunks are looked up.
#pragma once

#include <array>

#include "buffer.hpp"
#include "text.hpp"

namespace lexicode {

// Chunks are read, and lists and tokens written, a vector at a time, so each array needs this much room past its end.
constexpr u32 SPARE = 16;

// What one scan writes. The byte arrays have a character's entry at its index, and padding on both sides.
struct Scan {
    u8* codes;    // the folded character, as one byte that is unique within its group
    u8* written;  // the same, but a capital has a code of its own or none
    u8* groups;
    u8* kinds;     // CAPITAL, SMALL, BASE, MARK, IS_SPACE, OPTIONAL and LINE_END
    u8* leads;     // the top bit is set on a space that is a modifier of the chunk it opens
    u8* capitals;  // one bit a character
    u32* starts;   // of each chunk, with its space, and then the end of the text
    u32 count;
    bool composable;  // some character may compose with the one before it
    bool optional;    // some character is an optional mark
};
using Scanner = void(const Table&, const Text&, Scan&);

[[gnu::always_inline]] inline u64 load64(const u8* bytes) {
    u64 value;
    std::memcpy(&value, bytes, sizeof value);
    return value;
}

constexpr u32 MAX_SHORT_KEY = 15;
constexpr u64 LONG_KEY_TAG = u64{255} << 56, PHRASE_KEY_TAG = u64{254} << 56;

inline u64 hash(const Key& key) {
    auto product = static_cast<unsigned __int128>(key.low ^ 0x9E3779B97F4A7C15) * (key.high ^ 0xD1B54A32D192ED03);
    return (u64(product) ^ u64(product >> 64)) * 0x9E3779B97F4A7C15;
}

[[gnu::always_inline]] inline size_t slot_of(u64 hashed, size_t slots) { return (hashed >> 32) * slots >> 32; }

inline constexpr struct KeyMasks {
    Key of[MAX_SHORT_KEY + 2] = {};

    constexpr KeyMasks() {
        for (u32 n = 0; n <= MAX_SHORT_KEY; ++n)
            of[n] = n < 8 ? Key{(1ull << 8 * n) - 1, 0} : Key{~0ull, (1ull << 8 * (n - 8)) - 1};
    }
} KEY_MASKS;

// The key of a longer chunk has no codes.
[[gnu::always_inline]] inline Key short_key(const u8* codes, size_t length, u64 group) {
    const Key& mask = KEY_MASKS.of[length > MAX_SHORT_KEY ? MAX_SHORT_KEY + 1 : length];
    return {load64(codes) & mask.low, (load64(codes + 8) & mask.high) | group << 56};
}

// The same for a word that was not scanned, and is one chunk.
inline Key key_of(const Table& table, std::span<const u32> word) {
    u8 codes[MAX_SHORT_KEY + 1] = {};
    for (size_t i = 0; i < std::min<size_t>(word.size(), MAX_SHORT_KEY); ++i) codes[i] = character(table, word[i]).code;
    return short_key(codes, word.size(), character(table, word[0]).group);
}

// A chunk of up to 15 characters that all have codes is its own key. Any other is hashed and then compared.
inline bool is_short(const Key& key) {
    auto lacks_code = [](u64 codes) { return (~codes - 0x0101010101010101) & codes & 0x8080808080808080; };
    return key.low && !(lacks_code(key.low) | lacks_code(key.high));
}

inline Key long_key(const Table& table, const Text& text) {
    u64 hashed = HASH_SEED;
    text.visit([&](auto* data) {
        for (u32 c : std::span(data, std::min<size_t>(text.length, MAX_FORM))) hashed = hash_in(hashed, fold(table, c));
    });
    return {hashed, LONG_KEY_TAG};
}

class Chunks : public Scan {
public:
    Text text;

    void cut(const Table& table, const Text& whole, Scanner* scan) {
        text = whole;
        size_t stride = (text.length + 255) / 64 * 64;
        codes = bytes_.reserve(6 * stride + 64) + 64;
        written = codes + stride, groups = written + stride, kinds = groups + stride, leads = kinds + stride,
        capitals = leads + stride;
        starts = starts_.reserve(stride);
        scan(table, text, *this);
    }

    u32 spaced(u32 chunk) const { return leads[starts[chunk]] >> 7; }
    u32 begin(u32 chunk) const { return starts[chunk] + spaced(chunk); }
    u32 end(u32 chunk) const { return starts[chunk + 1]; }

    Key key(u32 begin, u32 end) const { return short_key(codes + begin, end - begin, groups[begin]); }

    // Of at most 56 characters.
    u64 capitals_in(u32 begin, u32 end) const {
        return load64(capitals + begin / 8) >> begin % 8 & ((1ull << (end - begin)) - 1);
    }

    bool any(u32 begin, u32 end, u8 kind) const {
        return std::any_of(kinds + begin, kinds + end, [&](u8 its) { return its & kind; });
    }

    Pattern pattern(u32 begin, u32 end) const {
        if (end - begin > 56) [[unlikely]]
            return any(begin, end, CAPITAL) ? MIXED : PLAIN;
        u64 all = (1ull << (end - begin)) - 1, bits = capitals_in(begin, end);
        return bits <= 1 ? Pattern(bits) : bits == all ? CAPITALS : MIXED;
    }

private:
    Buffer<u8> bytes_;
    Buffer<u32> starts_;
};

}  // namespace lexicode
