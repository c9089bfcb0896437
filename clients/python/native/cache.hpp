// What common and recent chunks and phrases came to, so that the table's large sections are visited once for each word
// of a text.
#pragma once

#include "chunks.hpp"

namespace lexicode {

// No language's bits include all of another's, so one mask finds any word that does not fit a line.
// Where a path chooses the languages, an item has only the lower byte.
constexpr u32 bits_of(u32 language) { return language == NEUTRAL ? 0 : language | (255 - language) << 8; }
constexpr u32 NO_LANGUAGE_FITS = 0xFFFF, EVERY_LANGUAGE_FITS = 0xFF;
constexpr int UNKNOWN_LEAD = -128;

enum ItemFlag : u8 {
    INSIDE = 1,      // a phrase, past its first chunk
    UNSETTLED = 2,   // the item is not simply its token, whatever the language
    IN_PIECES = 4,   // `row` is the place of the first piece, and `modifiers` their number
    SINGLE = 8,      // a chunk with one reading, which is its token
    DOT_FIRST = 16,  // a run of marks whose first dot may end a phrase; `word` is that dot's
    HAS_MARKS = 32,  // a word once it loses its optional marks
    BY_PLACE = 64,   // unsettled only in that its place may explain its capitals
    ENDS = 128,      // a line
};

// A chunk or a phrase, as it is read in the language that the text is expected to be in, if any.
struct Item {
    u32 row, modifiers;
    u32 word;  // its link, doubled, plus its space
    u16 language_bits;
    std::int8_t lead;  // how much more it gains for the expected language than for any other
    u8 flags;

    u32 link() const { return word >> 1; }
    u32 space() const { return word & SPACE; }
    u32 language() const { return language_bits & 255; }
    void unsettle() { language_bits = NO_LANGUAGE_FITS, flags |= UNSETTLED; }
};

// A word of an unspaced script has the node of the trie that lists its readings. Other pieces have 0.
struct Piece {
    u32 row, modifiers, node : 24, language : 8;
};

constexpr u32 MAX_CACHED_KEY = 14;

class Cache {
public:
    // One line of the processor's cache.
    struct Line {
        Key keys[2];
        Item items[2];
    };
    // Whether two neighbours are a phrase or the start of one.
    struct Pair {
        u64 words;
        u32 shape;  // where its capitals are, and the expected language
        u8 weight;
        bool is_phrase, goes_on;
        Item item;
    };
    static constexpr u32 BITS = 15, PAIR_BITS = 15;
    static constexpr u32 MULTIPLIERS[] = {0x9E3779B1, 0x85EBCA6B, 0xC2B2AE35, 0x27D4EB2F};  // of a key's quarters

    explicit Cache(const Table& table) {
        lines = memory_.as<Line>(), pairs_ = reinterpret_cast<Pair*>(lines + (1 << BITS));
        for (const Common& common : std::span(table.common.data, table.common.last)) {
            Item item = std::bit_cast<Item>(common.item);
            item.flags &= ~(INSIDE | IN_PIECES);  // which a damaged table could use to reach out of bounds
            insert(common.key, item);
        }
        std::memset(static_cast<void*>(pairs_), 0, sizeof(Pair) << PAIR_BITS);
    }

    // The chunk as written, with its space and capitals; then the expected language, and the chunk's group.
    [[gnu::always_inline]] static Key key(const Scan& scan, u32 chunk, u64 language) {
        const size_t start = scan.starts[chunk], end = scan.starts[chunk + 1];
        Key key = short_key(scan.written + start, end - start > MAX_CACHED_KEY ? 0 : end - start, scan.groups[end - 1]);
        return key.high |= language << 48, key;
    }

    [[gnu::always_inline]] static u32 place(const Key& key) {
        return (u32(key.low) * MULTIPLIERS[0] + u32(key.low >> 32) * MULTIPLIERS[1] + u32(key.high) * MULTIPLIERS[2] +
                u32(key.high >> 32) * MULTIPLIERS[3]) >>
               (32 - BITS);
    }

    // A newcomer takes the first place in its line, and moves the one that was there to the second.
    void insert(const Key& key, const Item& item) {
        Line& line = lines[place(key)];
        if (line.keys[0] != key) line = {{key, line.keys[0]}, {item, line.items[0]}};
    }

    const Item* find(const Key& key) const {
        const Line& line = lines[place(key)];
        return line.keys[0] == key ? line.items : line.keys[1] == key ? line.items + 1 : nullptr;
    }

    Pair& pair(u64 words, u32 shape) const {
        return pairs_[(words + (u64{shape} << 24)) * 0x9E3779B97F4A7C15 >> (64 - PAIR_BITS)];
    }

    // Between blocks: starts afresh once the pieces have outgrown their share of memory.
    void trim() {
        if (piece_count < MAX_PIECES) return;
        std::memset(lines, 0, sizeof(Line) << BITS);
        piece_count = 0;
        if (pieces.capacity() > 4 * MAX_PIECES) pieces = {};
    }

    Line* lines;
    Buffer<Piece> pieces;
    u32 piece_count = 0;

private:
    static constexpr size_t MAX_PIECES = 100'000;
    LargePages memory_{(sizeof(Line) << BITS) + (sizeof(Pair) << PAIR_BITS)};
    Pair* pairs_;
};

}  // namespace lexicode
