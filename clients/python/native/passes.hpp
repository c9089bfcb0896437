// The passes that every chunk goes through. Each is written for any processor, and again where wide vectors help.
// What the files for wider vectors use from the headers must be inlined always: a shared copy could come from their
// build.
#pragma once

#include "cache.hpp"

namespace lexicode {

// A pair of neighbours that starts some phrase sets three bits in one word of a filter, whose size is a power of two.
// The first of the pair picks the cache line, so that frequent words keep asking the same few.
struct PairBits {
    static constexpr u32 OF_LINK = 0x9E3779B1, OF_PAIR = 0x85EBCA6B;
    u32 word, bits;

    [[gnu::always_inline]] PairBits(u32 link, u32 next_word, size_t last) {
        u32 first = link * OF_LINK, pair = (first + next_word) * OF_PAIR;
        word = (first >> 12 ^ pair >> 28) & last;
        bits = 1u << (pair >> 23 & 31) | 1u << (pair >> 18 & 31) | 1u << (pair >> 13 & 31);
    }
    [[gnu::always_inline]] bool in(const u32* filter) const { return (filter[word] & bits) == bits; }
};

constexpr u32 MAX_PIECE = 32;

// The pieces that start at each place of a window, in a row for each length.
struct Matches {
    static constexpr u32 WINDOW = 128, BARE = MAX_PIECE, ROW_BITS = 6;  // BARE is the row of a character with no piece
    static constexpr u32 SHORT =
        6;  // edges up to this length are filled at any depth, and are weighed without a branch
    static constexpr u32 END = 1 << 23, UNKNOWN = END + 1;  // symbols that lead to no node

    alignas(64) u32 edges[MAX_PIECE][WINDOW + SPARE], nodes[MAX_PIECE + 1][WINDOW + SPARE];
    u32 depths[WINDOW];  // how many nodes were found

    [[gnu::always_inline]] static constexpr u32 row_of(u32 length) { return MAX_PIECE - length; }

    // A cost less 1, above a row. The least is the cheapest and then the longest, and the cost 0 is never taken.
    template <class Cost>
    [[gnu::always_inline]] static Cost edge_of(Cost cost, u32 row) {
        return (cost - 1) << ROW_BITS | row;
    }
};

// Tokens on their way out, in lines that are all in one language or in none.
struct Stream {
    u32* rows;
    u64* modifiers;
    size_t count;
    u32 usual;   // that language's bits
    bool known;  // whether the present line has shown it
};

// The rival is at least the score of the best path in any other language than the expected, before that language's
// entry cost, less the score of the expected one. Each item takes its lead off.
struct Rivalry {
    int opening;                   // of a line
    int floor, ceiling;            // since any language can be switched to
    int most_within, most_at_end;  // of a line, for the path to be sure to stay in the expected language
};

// Takes each chunk's item from the cache, lists those that were missed, and returns how many. Theirs are arbitrary.
using CacheFinder = u32(const Scan&, const Cache::Line* lines, u8 language, Item*, u32* missed);
// Finds the pieces from each of `count` places on. There is an END before each chunk's symbols and after them.
using PieceMatcher = void(Section<Node>, const u32* symbols, u32 count, Matches&);
// Lists the chunks that may start a phrase, and returns how many.
using PairLister = u32(const Item*, u32 count, Section<u32> filter, u32* firsts);
// Writes the items from `chunk` on that have the usual language or none, and returns the first that has another.
using TokenCopier = u32(const Item*, u32 chunk, Stream&);
// Returns the first item from `chunk` on at which the rival is too high, or `count`. It may fetch items' pieces ahead.
using DoubtFinder = u32(const Item*, u32 chunk, u32 count, int rival, const Rivalry&, const Piece*);
// Joins prefixes and endings to the tokens beside them, in place, and returns how many tokens are left.
using MarginFolder = size_t(const Rules&, u32* rows, u64* modifiers, size_t count);

struct Passes {
    u32 bits;  // of a vector
    Scanner* scan;
    CacheFinder* find_cached;
    PieceMatcher* match_pieces;
    PairLister* list_pairs;
    DoubtFinder* find_doubt;
    TokenCopier* copy_tokens;
    MarginFolder* fold_margins;
};

// The best that this processor runs, of those with vectors no wider than this.
const Passes& widest_passes(u32 most_bits);

#ifdef LEXICODE_TARGET
namespace LEXICODE_TARGET {
Scanner scan;
PieceMatcher match_pieces;
}  // namespace LEXICODE_TARGET
#endif
namespace avx2 {
extern const Passes PASSES;
}
namespace avx512 {
extern const Passes PASSES;
}

}  // namespace lexicode
