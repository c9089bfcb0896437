// The passes of passes.cpp, with no branch that depends on a word.
#include <immintrin.h>

#include "passes.hpp"
#include "set_bits.hpp"

namespace lexicode::avx2 {
namespace {

using Lanes = u32 __attribute__((vector_size(32)));

__m256i load(const void* at) { return _mm256_loadu_si256(static_cast<const __m256i*>(at)); }
__m128i load_half(const void* at) { return _mm_loadu_si128(static_cast<const __m128i*>(at)); }
void store(void* at, __m256i lanes) { _mm256_storeu_si256(static_cast<__m256i*>(at), lanes); }

template <class Vector>
u32 top_bits(Vector lanes) {
    return _mm256_movemask_ps(__m256(lanes));
}

// Eight items, a field a vector.
struct Fields {
    __m256i rows, modifiers;
    Lanes words, rest;

    explicit Fields(const Item* items) {
        auto two = [&](u32 i) { return _mm256_set_m128i(load_half(items + i + 4), load_half(items + i)); };
        const __m256i a = two(0), b = two(1), c = two(2), d = two(3);
        const __m256i low[] = {_mm256_unpacklo_epi32(a, b), _mm256_unpacklo_epi32(c, d)};
        const __m256i high[] = {_mm256_unpackhi_epi32(a, b), _mm256_unpackhi_epi32(c, d)};
        rows = _mm256_unpacklo_epi64(low[0], low[1]), modifiers = _mm256_unpackhi_epi64(low[0], low[1]);
        words = Lanes(_mm256_unpacklo_epi64(high[0], high[1])), rest = Lanes(_mm256_unpackhi_epi64(high[0], high[1]));
    }
};
static_assert(offsetof(Item, word) == 8 && offsetof(Item, language_bits) == 12 && offsetof(Item, flags) == 15 &&
              ENDS == 128);

}  // namespace

// Lines are fetched well ahead of their use.
u32 find_cached(const Scan& scan, const Cache::Line* lines, u8 language, const Found& result) {
    constexpr size_t AHEAD = 128;
    const u32* __restrict starts = scan.starts;
    const u8* __restrict written = scan.written, * __restrict groups = scan.groups;
    Key* __restrict keys = result.keys;
    Item* __restrict items = result.items;
    u32* __restrict missed = result.missed;
    u32* __restrict places = result.places;

    auto ask = [&](size_t chunk) {
        const size_t start = starts[chunk], end = starts[chunk + 1];
        const size_t length = end - start > MAX_CACHED_KEY ? MAX_SHORT_KEY + 1 : end - start;
        const __m128i codes = _mm_and_si128(load_half(written + start), load_half(KEY_MASKS.of + length));
        const __m128i key = _mm_insert_epi16(codes, groups[end - 1] << 8 | language, 7);
        _mm_storeu_si128(reinterpret_cast<__m128i*>(keys + chunk), key);
        const size_t place = Cache::place({u64(key[0]), u64(key[1])}) * sizeof(Cache::Line);
        __builtin_prefetch(reinterpret_cast<const u8*>(lines) + (places[chunk] = u32(place)));
    };
    auto read = [&](size_t chunk) {
        // By which halves of the line's two keys match: the offset of the item, and whether neither key does.
        static constexpr u8 ITEM[16] = {32, 32, 32, 32, 32, 32, 32, 32, 32, 32, 32, 32, 48, 48, 48, 48};
        static constexpr u64 MISSES[16] = {1, 1, 1, 0, 1, 1, 1, 0, 1, 1, 1, 0, 0, 0, 0, 0};
        const u8* line = reinterpret_cast<const u8*>(lines) + places[chunk];
        const __m256i key = _mm256_broadcastsi128_si256(load_half(keys + chunk));
        const size_t halves = u32(_mm256_movemask_pd(__m256d(_mm256_cmpeq_epi64(key, load(line)))));
        std::memcpy(items + chunk, line + ITEM[halves], sizeof(Item));
        *missed = u32(chunk), missed += MISSES[halves];
    };
    const size_t count = scan.count, lead = count < AHEAD ? count : AHEAD;
    size_t i = 0;
    for (; i < lead; ++i) ask(i);
    for (; i < count; ++i) read(i - AHEAD), ask(i);
    for (i -= lead; i < count; ++i) read(i);
    return u32(missed - result.missed);
}

u32 list_pairs(const Item* items, u32 count, Section<u32> filter, u32* firsts) {
    u32* out = firsts;
    const Lanes one = Lanes{} + 1;
    const __m256i rotation = _mm256_setr_epi32(7, 0, 1, 2, 3, 4, 5, 6);
    __m256i carried{};
    for (u32 at = 0; at < count; at += 8) {
        const Lanes words = Fields(items + at).words;
        const __m256i rotated = _mm256_permutevar8x32_epi32(__m256i(words >> 1), rotation);
        const Lanes links = Lanes(_mm256_blend_epi32(rotated, carried, 1));
        carried = rotated;
        const Lanes first = links * PairBits::OF_LINK, pair = (first + words) * PairBits::OF_PAIR;
        const Lanes bits = one << (pair >> 23 & 31) | one << (pair >> 18 & 31) | one << (pair >> 13 & 31);
        // A word without a link is in no phrase, and costs no memory access.
        const Lanes linked = Lanes((links != 0) & (words > 1));
        const __m256i places = __m256i((first >> 12 ^ pair >> 28) & u32(filter.last) & linked);
        const Lanes stored = Lanes(_mm256_i32gather_epi32(reinterpret_cast<const int*>(filter.data), places, 4));
        const u32 inside = count - at < 8 ? count - at : 8;
        const u32 passed = _bzhi_u32(top_bits(Lanes((stored & bits) == bits) & linked), inside);
        store(out, __m256i(Lanes(load(SET_BITS.places[passed])) + (at - 1)));
        out += __builtin_popcount(passed);
    }
    return u32(out - firsts);
}

u32 copy_tokens(const Item* items, u32 chunk, Stream& result) {
    Stream stream = result;
    for (;; chunk += 8) {
        const Fields fields(items + chunk);
        const Lanes languages = fields.rest & NO_LANGUAGE_FITS;
        const u32 others = top_bits((languages & ~stream.usual) != 0), taken = (others - 1) & ~others & 255;
        const u32 tokens = top_bits((fields.rest & INSIDE << 24) == 0) & taken;
        const u32 ends = top_bits(fields.rest) & taken, shown = top_bits(languages != 0) & taken & ~ends;
        stream.known = (shown << 1 | stream.known) > ends << 1;

        const __m256i places = load(SET_BITS.places[tokens]);
        const __m256i modifiers = _mm256_permutevar8x32_epi32(fields.modifiers, places);
        store(stream.rows + stream.count, _mm256_permutevar8x32_epi32(fields.rows, places));
        store(stream.modifiers + stream.count, _mm256_cvtepu32_epi64(_mm256_castsi256_si128(modifiers)));
        store(stream.modifiers + stream.count + 4, _mm256_cvtepu32_epi64(_mm256_extracti128_si256(modifiers, 1)));
        stream.count += __builtin_popcount(tokens);
        if (others) return result = stream, chunk + __builtin_ctz(others);
    }
}

}  // namespace lexicode::avx2
