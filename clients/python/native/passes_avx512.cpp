// The passes of passes.cpp, sixteen chunks at a time.
#include <immintrin.h>

#include "passes.hpp"

namespace lexicode::avx512 {
namespace {

using Lanes = u32 __attribute__((vector_size(64)));
using Wide = u64 __attribute__((vector_size(64)));
constexpr Lanes COUNTING{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};

__m512i load(const void* at) { return _mm512_loadu_si512(at); }
__m128i load_quarter(const void* at) { return _mm_loadu_si128(static_cast<const __m128i*>(at)); }
__mmask16 first_lanes(size_t count) { return __mmask16(count < 16 ? (1u << count) - 1 : 0xFFFF); }

Lanes pick(__m512i low, Lanes places, __m512i high) {
    return Lanes(_mm512_permutex2var_epi32(low, __m512i(places), high));
}

// Writes the lanes of a mask, and returns how many.
u32 store_chosen(u32* out, __mmask16 chosen, Lanes lanes) {
    _mm512_storeu_si512(out, _mm512_maskz_compress_epi32(chosen, __m512i(lanes)));
    return __builtin_popcount(chosen);
}

// The same four bytes of sixteen items.
Lanes field(const Item* items, size_t offset) {
    auto eight = [&](u32 i) {
        return __m512i(pick(load(items + i), COUNTING * 4 + u32(offset / 4), load(items + i + 4)));
    };
    return Lanes(_mm512_mask_blend_epi32(0xFF00, eight(0), eight(8)));
}
static_assert(offsetof(Item, language_bits) == 12 && offsetof(Item, lead) == 14 && offsetof(Item, flags) == 15 &&
              ENDS == 128);

// Four keys to a vector, and the offsets of their lines in the cache.
void make_keys(const Scan& scan, size_t first, __m512i language, const Found& result) {
    const u32* starts = scan.starts + first;
    const Lanes lengths = Lanes(load(starts + 1)) - Lanes(load(starts));
    const __mmask16 fit = _mm512_cmple_epu32_mask(__m512i(lengths), _mm512_set1_epi32(MAX_CACHED_KEY));
    const __m512i kept = _mm512_broadcast_i32x4(_mm512_maskz_cvtepi32_epi8(fit, __m512i(lengths)));
    const __m512i groups = _mm512_broadcast_i32x4(load_quarter(scan.chunk_groups + first));
    const __m512i places = _mm512_broadcast_i32x4(_mm_setr_epi8(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15));
    auto four = [&](u32 at) {
        const __m512i chunks = __m512i((COUNTING / 4 + at) * 0x01010101);
        __m512i codes = _mm512_castsi128_si512(load_quarter(scan.written + starts[at]));
        codes = _mm512_inserti32x4(codes, load_quarter(scan.written + starts[at + 1]), 1);
        codes = _mm512_inserti32x4(codes, load_quarter(scan.written + starts[at + 2]), 2);
        codes = _mm512_inserti32x4(codes, load_quarter(scan.written + starts[at + 3]), 3);
        const __m512i tails = _mm512_mask_shuffle_epi8(language, 0x8000800080008000, groups, chunks);
        const __m512i keys =
            _mm512_mask_blend_epi8(_mm512_cmplt_epu8_mask(places, _mm512_shuffle_epi8(kept, chunks)), tails, codes);
        _mm512_storeu_si512(result.keys + first + at, keys);
        return keys;
    };
    auto eight = [&](u32 at) {
        const __m512i a = four(at), b = four(at + 4);
        const Wide low = Wide(pick(a, COUNTING / 2 * 4 + COUNTING % 2, b)),
                   high = Wide(pick(a, COUNTING / 2 * 4 + COUNTING % 2 + 2, b));
        return __m512i((low + (high << 28 | high >> 36)) * Cache::MULTIPLIER);
    };
    const __m512i low = eight(0), high = eight(8);
    _mm512_storeu_si512(result.places + first,
                        __m512i((pick(low, COUNTING * 2 + 1, high) >> (32 - Cache::BITS)) * u32{sizeof(Cache::Line)}));
}

// Copies the items of four chunks from their lines, and returns two bits for each that was found.
u32 read_four(const u8* lines, size_t first, const Found& result) {
    const u32* places = result.places + first;
    const __m512i a = load(lines + places[0]), b = load(lines + places[1]), c = load(lines + places[2]),
                  d = load(lines + places[3]);
    const __m512i keys[] = {_mm512_shuffle_i64x2(a, b, 0x44), _mm512_shuffle_i64x2(c, d, 0x44)};
    const __m512i items[] = {_mm512_shuffle_i64x2(a, b, 0xEE), _mm512_shuffle_i64x2(c, d, 0xEE)};
    const __m512i wanted = load(result.keys + first);
    auto matches = [&](__m512i stored) {
        const __m512i halves = stored ^ wanted, both = halves | _mm512_shuffle_epi32(halves, _MM_PERM_BADC);
        return _mm512_testn_epi64_mask(both, both);
    };
    const __mmask8 newer = matches(_mm512_shuffle_i64x2(keys[0], keys[1], 0x88)),
                   older = matches(_mm512_shuffle_i64x2(keys[0], keys[1], 0xDD));
    _mm512_storeu_si512(result.items + first, _mm512_mask_shuffle_i64x2(_mm512_shuffle_i64x2(items[0], items[1], 0x88),
                                                                        older, items[0], items[1], 0xDD));
    return newer | older;
}

// Sixteen tokens, and what each can be to its neighbours.
struct Margins {
    Lanes rows, low, high, margins;
    __mmask16 hosts, prefixes, endings;

    Margins(const Rules& rules, const u32* its_rows, const u64* modifiers, __mmask16 present) {
        const __m512i a = load(modifiers), b = load(modifiers + 8);
        rows = Lanes(load(its_rows)), low = pick(a, COUNTING * 2, b), high = pick(a, COUNTING * 2 + 1, b);
        margins = (rows & ROW_MASK) - rules.first_margin;
        const __mmask16 is_margin =
            _mm512_cmplt_epu32_mask(__m512i(margins), _mm512_set1_epi32(rules.prefixes + rules.endings));
        const __mmask16 bare =
            _mm512_mask_testn_epi32_mask(is_margin & present, __m512i(low | high), __m512i(low | high));
        prefixes = _mm512_mask_cmplt_epu32_mask(bare, __m512i(margins), _mm512_set1_epi32(rules.prefixes));
        endings = bare & ~prefixes;
        static_assert(MARKED == 1u << 31);
        hosts = _mm512_mask_cmpneq_epi32_mask(present & ~is_margin & ~_mm512_movepi32_mask(__m512i(low)), __m512i(rows),
                                              _mm512_set1_epi32(SWITCH_ROW));
    }
};

}  // namespace

// All the lines are asked for before any is read.
u32 find_cached(const Scan& given, const Cache::Line* lines, u8 language, const Found& into) {
    const Scan scan = given;
    const Found result = into;
    const u8* bytes = reinterpret_cast<const u8*>(lines);
    const __m512i tail = _mm512_maskz_set1_epi8(0x4000400040004000, char(language));
    for (size_t first = 0; first < scan.count + 16; first += 16) {
        if (first < scan.count) make_keys(scan, first, tail, result);
        for (size_t i = 0; first && i < 16; ++i) __builtin_prefetch(bytes + result.places[first - 16 + i]);
    }
    u32 misses = 0;
    for (size_t first = 0; first < scan.count; first += 16) {
        u32 found = 0;
        for (size_t at = 0; at < 16; at += 4) found |= read_four(bytes, first + at, result) << 2 * at;
        misses += store_chosen(result.missed + misses, _pext_u32(~found, 0x55555555) & first_lanes(scan.count - first),
                               COUNTING + u32(first));
    }
    return misses;
}

u32 list_pairs(const Item* items, u32 count, Section<u32> filter, u32* firsts) {
    const Lanes one = Lanes{} + 1;
    __m512i carried{};
    u32 found = 0;
    for (u32 at = 0; at < count; at += 16) {
        const Lanes words = field(items + at, offsetof(Item, word));
        const Lanes links = Lanes(_mm512_alignr_epi32(__m512i(words), carried, 15)) >> 1;
        carried = __m512i(words);
        const Lanes first = links * PairBits::OF_LINK, pair = (first + words) * PairBits::OF_PAIR;
        const Lanes bits = one << (pair >> 23 & 31) | one << (pair >> 18 & 31) | one << (pair >> 13 & 31);
        // A word without a link is in no phrase, and costs no memory access.
        const __mmask16 linked = first_lanes(count - at) & _mm512_test_epi32_mask(__m512i(links), __m512i(links)) &
                                 _mm512_cmpgt_epu32_mask(__m512i(words), __m512i(one));
        const __m512i stored = _mm512_mask_i32gather_epi32(
            __m512i{}, linked, __m512i((first >> 12 ^ pair >> 28) & u32(filter.last)), filter.data, 4);
        found += store_chosen(firsts + found, _mm512_cmpeq_epi32_mask(stored & __m512i(bits), __m512i(bits)),
                              COUNTING + (at - 1));
    }
    return found;
}

// An item turns the rival into max(rival + rise, least). Such steps compose, so sixteen take four rounds.
u32 find_doubt(const Item* items, u32 chunk, u32 count, int rival, const Rivalry& given, const Piece* pieces) {
    using Signed = int __attribute__((vector_size(64)));
    const Rivalry rivalry = given;
    const Signed never = Signed{} - (1 << 20);
    Signed carried = Signed{} + rival;
    for (u32 last_ends = 0; chunk < count; chunk += 16) {
        const Signed rest = Signed(field(items + chunk, offsetof(Item, lead))), leads = rest << 8 >> 24;
        const __mmask16 ends = _mm512_movepi32_mask(__m512i(rest)), opens = ends << 1 | last_ends >> 15;
        const u32 cut =
            _mm512_mask_test_epi32_mask(first_lanes(count - chunk), __m512i(rest), _mm512_set1_epi32(IN_PIECES << 24));
        __builtin_prefetch(pieces + (items[chunk + _tzcnt_u32(cut) % 16].row & -u32{cut != 0}));
        Signed rise = Signed(_mm512_mask_blend_epi32(opens, __m512i(-leads), __m512i(never)));
        Signed least = Signed(_mm512_mask_blend_epi32(opens, _mm512_set1_epi32(rivalry.floor),
                                                      _mm512_set1_epi32(rivalry.opening))) -
                       leads;
        auto compose = [&]<int LANES>() {
            least = Signed(_mm512_max_epi32(
                __m512i(least),
                __m512i(Signed(_mm512_alignr_epi32(__m512i(least), __m512i(never), 16 - LANES)) + rise)));
            rise += Signed(_mm512_alignr_epi32(__m512i(rise), __m512i{}, 16 - LANES));
        };
        compose.operator()<1>(), compose.operator()<2>(), compose.operator()<4>(), compose.operator()<8>();
        const __m512i rivals = _mm512_max_epi32(__m512i(carried + rise), __m512i(least));
        const __mmask16 doubts = _mm512_cmpgt_epi32_mask(rivals, _mm512_set1_epi32(rivalry.most_within)) |
                                 _mm512_mask_cmpgt_epi32_mask(ends, rivals, _mm512_set1_epi32(rivalry.most_at_end));
        if (doubts & first_lanes(count - chunk)) return chunk + __builtin_ctz(doubts);
        carried = Signed(_mm512_permutexvar_epi32(_mm512_set1_epi32(15), rivals)), last_ends = ends;
    }
    return count;
}

u32 copy_tokens(const Item* items, u32 chunk, Stream& result) {
    Stream stream = result;
    const __m512i unusual = _mm512_set1_epi32(NO_LANGUAGE_FITS & ~stream.usual);
    for (;; chunk += 16) {
        const __m512i rest = __m512i(field(items + chunk, offsetof(Item, flags)));
        const u32 others = _mm512_test_epi32_mask(rest, unusual), taken = (others - 1) & ~others & 0xFFFF;
        const __mmask16 tokens = _mm512_mask_testn_epi32_mask(taken, rest, _mm512_set1_epi32(INSIDE << 24));
        const u32 ends = _mm512_movepi32_mask(rest) & taken;
        const u32 shown = _mm512_test_epi32_mask(rest, _mm512_set1_epi32(NO_LANGUAGE_FITS)) & taken & ~ends;
        stream.known = (shown << 1 | stream.known) > ends << 1;

        const __m512i modifiers =
            _mm512_maskz_compress_epi32(tokens, __m512i(field(items + chunk, offsetof(Item, modifiers))));
        _mm512_storeu_si512(stream.modifiers + stream.count, _mm512_cvtepu32_epi64(_mm512_castsi512_si256(modifiers)));
        _mm512_storeu_si512(stream.modifiers + stream.count + 8,
                            _mm512_cvtepu32_epi64(_mm512_extracti64x4_epi64(modifiers, 1)));
        stream.count += store_chosen(stream.rows + stream.count, tokens, field(items + chunk, offsetof(Item, row)));
        if (others) return result = stream, chunk + __builtin_ctz(others);
    }
}

// Each step reads the next sixteen before it writes, since what it writes may reach into those that it has just read.
size_t fold_margins(const Rules& given, u32* rows, u64* modifiers, size_t count) {
    const Rules rules = given;
    Margins now(rules, rows, modifiers, first_lanes(count));
    Lanes last_margins{};
    u32 last_prefixes = 0, last_hosts = 0;
    size_t kept = 0;
    for (size_t at = 0; at < count; at += 16) {
        const size_t ahead = at + 16 < count ? at + 16 : at;
        const Margins next(rules, rows + ahead, modifiers + ahead, ahead > at ? first_lanes(count - ahead) : 0);
        const __mmask16 prefixed = now.hosts & (now.prefixes << 1 | last_prefixes >> 15),
                        ended = now.hosts & (now.endings >> 1 | next.endings << 15);
        const __mmask16 folded =
            (now.prefixes & (now.hosts >> 1 | next.hosts << 15)) | (now.endings & (now.hosts << 1 | last_hosts >> 15));
        const Lanes prefixes = Lanes(_mm512_alignr_epi32(__m512i(now.margins), __m512i(last_margins), 15)) + 1;
        const Lanes endings =
            Lanes(_mm512_alignr_epi32(__m512i(next.margins), __m512i(now.margins), 1)) + 1 - rules.prefixes;
        static_assert(PREFIX_SHIFT == 32);
        const __m512i high = __m512i(now.high) | _mm512_maskz_mov_epi32(prefixed, __m512i(prefixes)) |
                             _mm512_maskz_mov_epi32(ended, __m512i(endings << (ENDING_SHIFT - 32)));

        const __mmask16 left = first_lanes(count - at) & ~folded;
        const __m512i lows = _mm512_maskz_compress_epi32(left, __m512i(now.low)),
                      highs = _mm512_maskz_compress_epi32(left, high);
        const Lanes interleaved = COUNTING / 2 + COUNTING % 2 * 16;
        _mm512_storeu_si512(modifiers + kept, __m512i(pick(lows, interleaved, highs)));
        _mm512_storeu_si512(modifiers + kept + 8, __m512i(pick(lows, interleaved + 8, highs)));
        kept += store_chosen(rows + kept, left, now.rows);
        last_margins = now.margins, last_prefixes = now.prefixes, last_hosts = now.hosts, now = next;
    }
    return kept;
}

}  // namespace lexicode::avx512
