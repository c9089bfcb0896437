// Vectors of 32-bit lanes, as wide as the target that a file is compiled for: any processor, AVX2 or AVX-512.
#pragma once

#include "table.hpp"

#ifdef __AVX2__
#include <immintrin.h>
#endif

namespace lexicode::LEXICODE_TARGET {

#if defined(__AVX512BW__)
constexpr u32 LANES = 16;
#elif defined(__AVX2__)
constexpr u32 LANES = 8;
#else
constexpr u32 LANES = 4;
#endif

constexpr u32 ALL_LANES = (1 << LANES) - 1;

// A comparison of two `Signed` gives a condition: -1 in the lanes where it holds, and 0 in the others.
using Lanes = u32 __attribute__((vector_size(4 * LANES)));
using Signed = int __attribute__((vector_size(4 * LANES)));

// The low and the high halves of as many 64-bit numbers as there are lanes.
struct Halves {
    Lanes low, high;
};

template <class Vector = Lanes>
Vector load(const void* at) {
    Vector vector;
    std::memcpy(&vector, at, sizeof vector);
    return vector;
}

template <class Vector>
void store(void* at, Vector vector) {
    std::memcpy(at, &vector, sizeof vector);
}

inline Lanes counting() {
    static constexpr u32 NUMBERS[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return load(NUMBERS);
}

// Where the set bits of each byte are, and how many: with it a vector is compacted without a branch.
inline constexpr struct SetBits {
    alignas(32) u32 places[256][8] = {};
    u8 counts[256] = {};

    constexpr SetBits() {
        for (u32 byte = 0; byte < 256; ++byte)
            for (u32 bit = 0; bit < 8; ++bit)
                if (byte >> bit & 1) places[byte][counts[byte]++] = bit;
    }
} SET_BITS;

// signs         a bit for each lane that is negative, such as those where a condition holds
// permute       the lanes at some places
// compress      the lanes of a mask, moved to the front
// moved_up      each lane moved up by some places, with the last ones of `before` below them
// sums_of_four  the sum of each four neighbouring lanes of four vectors
// unzip, zip    from two vectors of 64-bit numbers to their halves, and back
#if defined(__AVX512BW__)
inline u32 signs(Signed lanes) { return _mm512_movepi32_mask(__m512i(lanes)); }
inline Lanes permute(Lanes lanes, Lanes places) {
    return Lanes(_mm512_permutex2var_epi32(__m512i(lanes), __m512i(places), __m512i(lanes)));
}
inline Lanes compress(Lanes lanes, u32 mask) { return Lanes(_mm512_maskz_compress_epi32(mask, __m512i(lanes))); }

template <int PLACES, class Vector>
Vector moved_up(Vector lanes, Vector before) {
    return Vector(_mm512_maskz_alignr_epi32(0xFFFF, __m512i(lanes), __m512i(before), LANES - PLACES));
}

inline Lanes pick(Lanes first, Lanes second, Lanes places) {
    return Lanes(_mm512_permutex2var_epi32(__m512i(first), __m512i(places), __m512i(second)));
}
inline Halves unzip(Lanes a, Lanes b) { return {pick(a, b, counting() * 2), pick(a, b, counting() * 2 + 1)}; }
inline Lanes sums_of_four(Lanes a, Lanes b, Lanes c, Lanes d) {
    auto sums = [](Halves halves) { return halves.low + halves.high; };
    return sums(unzip(sums(unzip(a, b)), sums(unzip(c, d))));
}
inline void zip(Halves halves, u64* out) {
    const Lanes places = counting() / 2 + counting() % 2 * LANES;
    store(out, pick(halves.low, halves.high, places)), store(out + 8, pick(halves.low, halves.high, places + 8));
}
#elif defined(__AVX2__)
inline u32 signs(Signed lanes) { return _mm256_movemask_ps(__m256(lanes)); }
inline Lanes permute(Lanes lanes, Lanes places) {
    return Lanes(_mm256_permutevar8x32_epi32(__m256i(lanes), __m256i(places)));
}
inline Lanes compress(Lanes lanes, u32 mask) { return permute(lanes, load(SET_BITS.places[mask])); }

template <int PLACES, class Vector>
Vector moved_up(Vector lanes, Vector before) {
    const __m256i middle = _mm256_permute2x128_si256(__m256i(before), __m256i(lanes), 0x21);
    if constexpr (PLACES < 4) return Vector(_mm256_alignr_epi8(__m256i(lanes), middle, 16 - 4 * PLACES));
    if constexpr (PLACES > 4) return Vector(_mm256_alignr_epi8(middle, __m256i(before), 32 - 4 * PLACES));
    return Vector(middle);
}

template <class Vector>
__m256i swap_middle_quarters(Vector lanes) {
    return _mm256_permute4x64_epi64(__m256i(lanes), 0b11011000);
}
inline Halves unzip(Lanes a, Lanes b) {
    return {Lanes(swap_middle_quarters(_mm256_shuffle_ps(__m256(a), __m256(b), 0b10001000))),
            Lanes(swap_middle_quarters(_mm256_shuffle_ps(__m256(a), __m256(b), 0b11011101)))};
}
inline Lanes sums_of_four(Lanes a, Lanes b, Lanes c, Lanes d) {
    auto sums = [](Lanes x, Lanes y) { return Lanes(_mm256_hadd_epi32(__m256i(x), __m256i(y))); };
    return permute(sums(sums(a, b), sums(c, d)), Lanes{0, 4, 1, 5, 2, 6, 3, 7});
}
inline void zip(Halves halves, u64* out) {
    const __m256i low = swap_middle_quarters(halves.low), high = swap_middle_quarters(halves.high);
    store(out, _mm256_unpacklo_epi32(low, high)), store(out + 4, _mm256_unpackhi_epi32(low, high));
}
#else
inline u32 signs(Signed lanes) {
    const Signed bits = lanes >> 31 & Signed{1, 2, 4, 8};
    return bits[0] | bits[1] | bits[2] | bits[3];
}
inline Halves unzip(Lanes a, Lanes b) { return {Lanes{a[0], a[2], b[0], b[2]}, Lanes{a[1], a[3], b[1], b[3]}}; }
#endif

// A vector of the 16 bytes that a function gives for each of 0, 1 and so on.
using Block = u64 __attribute__((vector_size(16)));
template <class BlockOf>
[[gnu::always_inline]] inline Lanes of_blocks(BlockOf block) {
#if defined(__AVX512BW__)
    const __m512i first = _mm512_castsi128_si512(__m128i(block(0)));
    const __m512i two = _mm512_inserti32x4(first, __m128i(block(1)), 1);
    return Lanes(_mm512_inserti32x4(_mm512_inserti32x4(two, __m128i(block(2)), 2), __m128i(block(3)), 3));
#elif defined(__AVX2__)
    return Lanes(_mm256_set_m128i(__m128i(block(1)), __m128i(block(0))));
#else
    return Lanes(block(0));
#endif
}

#ifdef __AVX2__
// Writes the lanes of a mask, and returns how many. It may write a whole vector.
inline u32 store_chosen(u32* out, Lanes lanes, u32 mask) {
    return store(out, compress(lanes, mask)), __builtin_popcount(mask);
}
#endif

}  // namespace lexicode::LEXICODE_TARGET
