// Classifies a vector of characters at a time. Compiled three times: for any processor, for AVX2 and for AVX-512.
#include "passes.hpp"
#include "set_bits.hpp"

#ifdef __AVX2__
#include <immintrin.h>
#endif

namespace lexicode::LEXICODE_TARGET {
namespace {

#if defined(__AVX512BW__)
constexpr u32 WIDTH = 64;
#elif defined(__AVX2__)
constexpr u32 WIDTH = 32;
#else
constexpr u32 WIDTH = 16;
#endif
using Bytes = u8 __attribute__((vector_size(WIDTH)));

Bytes load(const void* at) {
    Bytes bytes;
    std::memcpy(&bytes, at, WIDTH);
    return bytes;
}

void store(u8* at, Bytes bytes) { std::memcpy(at, &bytes, WIDTH); }

// `narrow` gives the low bytes of WIDTH characters, with the top bit set on any that is not ASCII.
#if defined(__AVX512BW__)
u64 top_bits(Bytes bytes) { return _mm512_movepi8_mask(__m512i(bytes)); }

Bytes narrow(const u16* text) {
    auto half = [&](u32 at) { return _mm512_min_epu16(__m512i(load(text + at)), _mm512_set1_epi16(255)); };
    const __m512i packed = _mm512_packus_epi16(half(0), half(32));
    return Bytes(_mm512_permutex2var_epi64(packed, _mm512_setr_epi64(0, 2, 4, 6, 1, 3, 5, 7), packed));
}
#elif defined(__AVX2__)
u64 top_bits(Bytes bytes) { return u32(_mm256_movemask_epi8(__m256i(bytes))); }

Bytes narrow(const u16* text) {
    auto half = [&](u32 at) { return _mm256_min_epu16(__m256i(load(text + at)), _mm256_set1_epi16(255)); };
    return Bytes(_mm256_permute4x64_epi64(_mm256_packus_epi16(half(0), half(16)), 0b11011000));
}
#else
u64 top_bits(Bytes bytes) {
    u64 halves[2];
    std::memcpy(halves, &bytes, WIDTH);
    auto gather = [](u64 half) { return u32((half & 0x8080808080808080) * 0x0002040810204081 >> 56); };
    return gather(halves[0]) | gather(halves[1]) << 8;
}
#endif

Bytes narrow(const u8* text) { return load(text); }

template <class Char>
Bytes narrow(const Char* text) {
    u8 bytes[WIDTH];
    for (u32 i = 0; i < WIDTH; ++i) bytes[i] = text[i] < 255 ? u8(text[i]) : 255;
    return load(bytes);
}

template <class Char>
Bytes narrow_last(const Char* text, u32 count) {
    alignas(WIDTH) Char padded[WIDTH];
#ifdef __AVX512BW__
    for (u32 at = 0; at < sizeof padded; at += WIDTH) {
        const u32 left = count * sizeof(Char) > at ? count * sizeof(Char) - at : 0;
        const __m512i bytes = _mm512_maskz_loadu_epi8(_bzhi_u64(~u64{0}, left), reinterpret_cast<const u8*>(text) + at);
        store(reinterpret_cast<u8*>(padded) + at, Bytes(bytes));
    }
#else
    std::memset(padded, 0, sizeof padded), std::memcpy(padded, text, count * sizeof(Char));
#endif
    return narrow(padded);
}

// Fills codes, groups and kinds: every character as if it were ASCII, then the others from the table.
// Returns MARK if a character without a group of its own may compose, and OPTIONAL if any is.
template <class Char>
u32 classify(const Table& mapped, const Char* text, u32 length, const Scan scan) {
    const auto pages = mapped.pages;
    const auto characters = mapped.characters;
    const Scanned* const first_plane = mapped.first_plane.data;
    auto scanned = [=](u32 point) {
        if (point < PLANE) [[likely]]
            return first_plane[point];
        const size_t index =
            pages.data[point / PAGE < pages.last ? point / PAGE : pages.last] * size_t{PAGE} + point % PAGE;
        return Scanned::of(characters.data[index < characters.last ? index : characters.last]);
    };
    const u8 break_group = first_plane['\n'].group - SYMBOL;
    u32 seen = 0, seen_inheriting = 0;
    scan.groups[-1] = SYMBOL, scan.kinds[-1] = LINE_END, scan.leads[-1] = 0;
    // A text is seldom in any cache yet, and is over before the processor would have begun to fetch ahead.
    constexpr u32 AHEAD = 2048 / sizeof(Char);
    for (u32 at = 0; at < length && at < AHEAD; at += 64 / sizeof(Char)) __builtin_prefetch(text + at);
    for (u32 at = 0; at < length; at += WIDTH) {
        __builtin_prefetch(text + (at + AHEAD < length ? at + AHEAD : at));
        const Bytes c = length - at < WIDTH ? narrow_last(text + at, length - at) : narrow(text + at);
        Bytes capital = Bytes(Bytes(c - 'A') < 26), small = Bytes(Bytes(c - 'a') < 26), space = Bytes(c == ' ');
        Bytes digit = Bytes(Bytes(c - '0') < 10), blank = space | Bytes(c == '\t'), letter = capital | small;
        store(scan.codes + at, (c | (capital & 0x20)) + 1), store(scan.written + at, c + 1);
        Bytes feed = Bytes(c == '\n'), breaks = feed | Bytes(c == '\r');
        store(scan.groups + at, ((letter & u8{LATIN - SYMBOL}) | (digit & u8{DIGIT - SYMBOL}) |
                                 (blank & u8{BLANK - SYMBOL}) | (breaks & break_group)) +
                                    u8{SYMBOL});
        store(scan.kinds + at, (capital & u8{CAPITAL}) | ((small & u8{SMALL})) | (letter & u8{BASE}) |
                                   (space & IS_SPACE) | (feed & LINE_END));
        for (u64 others = top_bits(c); others; others &= others - 1) {
            size_t i = at + __builtin_ctzll(others);
            const Scanned found = scanned(text[i]);
            scan.codes[i] = found.code, scan.written[i] = found.written, scan.groups[i] = found.group,
            scan.kinds[i] = found.kind & ~(IS_SPACE | LINE_END);  // or a damaged table could make an empty chunk
            seen |= found.kind;
            if (found.group == INHERITS) [[unlikely]] {
                scan.groups[i] = scan.kinds[i - 1] & LINE_END ? u8{SYMBOL} : scan.groups[i - 1];
                seen_inheriting |= found.kind;
            }
        }
    }
    store(scan.groups + length, Bytes{} + u8{BLANK}), store(scan.groups + length + WIDTH, Bytes{});
    store(scan.kinds + length, Bytes{}), store(scan.kinds + length + WIDTH, Bytes{});
    return (seen & OPTIONAL) | (seen_inheriting & MARK);
}

// Lists the chunks that start at the set bits, and returns how many.
#ifdef __AVX512BW__
u32 list_chunks(u64 starts, u32 at, Bytes groups, const Scan& scan, size_t count) {
    using Places = u32 __attribute__((vector_size(64)));
    static constexpr struct Counting {
        u8 bytes[WIDTH] = {};
        constexpr Counting() {
            for (u8 i = 0; i < WIDTH; ++i) bytes[i] = i;
        }
    } COUNTING;
    const u32 found = __builtin_popcountll(starts);
    store(scan.chunk_groups + count, Bytes(_mm512_maskz_compress_epi8(starts, __m512i(groups))));
    __m512i offsets = _mm512_maskz_compress_epi8(starts, __m512i(load(COUNTING.bytes)));
    for (u32 i = 0; i < 32 || i < found; i += 16, offsets = _mm512_alignr_epi32(offsets, offsets, 4))
        _mm512_storeu_si512(scan.starts + count + i,
                            __m512i(Places(_mm512_cvtepu8_epi32(_mm512_castsi512_si128(offsets))) + at));
    return found;
}
#else
u32 list_chunks(u64 starts, u32 at, Bytes, const Scan& scan, size_t count) {
    u32 found = 0;
    for (u32 shift = 0; shift < WIDTH; shift += 8) {
        u8 byte = u8(starts >> shift);
        u32 __attribute__((vector_size(32))) places;
        std::memcpy(&places, SET_BITS.places[byte], sizeof places);
        places += at + shift;
        std::memcpy(scan.starts + count + found, &places, sizeof places);
        found += SET_BITS.counts[byte];
    }
    return found;
}
#endif

template <class Char>
void scan_text(const Table& table, const Char* text, u32 length, Scan& result) {
    const Scan scan = result;
    const u32 seen = classify(table, text, length, scan);
    u64 composable = seen & MARK;
    size_t count = 0;
    for (u32 at = 0; at < length; at += WIDTH) {
        Bytes group = load(scan.groups + at), kind = load(scan.kinds + at);
        Bytes last_group = load(scan.groups + at - 1), last_kind = load(scan.kinds + at - 1);
        Bytes next_group = load(scan.groups + at + 1), next_kind = load(scan.kinds + at + 1);
        auto has = [](Bytes kinds, u8 bit) { return Bytes((kinds & bit) == bit); };

        Bytes leads = has(kind, IS_SPACE) & ~Bytes(next_group == u8{BLANK});
        Bytes led = has(last_kind, IS_SPACE) & ~Bytes(group == u8{BLANK});
        Bytes last_capital = has(last_kind, CAPITAL) & has(next_kind, SMALL) & Bytes(group == next_group);
        Bytes cut = ~Bytes(group == last_group) | (kind & (has(last_kind, SMALL) | last_capital)) |
                    (has(last_kind, LINE_END) & ~has(kind, LINE_END));
        store(scan.leads + at, leads & 1);
        composable |= top_bits(has(last_kind, BASE) & has(kind, MARK));
        u64 capitals = top_bits(kind);
        std::memcpy(scan.capitals + at / 8, &capitals, WIDTH / 8);

        u64 starts = top_bits(leads | (cut & ~led)) | (at == 0);
        if (length - at < WIDTH) starts &= (u64{1} << (length - at)) - 1;
        count += list_chunks(starts, at, (next_group & leads) | (group & ~leads), scan, count);
    }
    for (size_t spare = 0; spare <= SPARE; ++spare) scan.starts[count + spare] = length;
    result.count = u32(count), result.composable = composable, result.optional = seen & OPTIONAL;
}

}  // namespace

void scan(const Table& table, const Text& text, Scan& scan) {
    text.visit([&](auto* data) { scan_text(table, data, u32(text.length), scan); });
}

}  // namespace lexicode::LEXICODE_TARGET
