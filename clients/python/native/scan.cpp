// Classifies a vector of characters at a time. Compiled for each target of lanes.hpp.
#include "lanes.hpp"
#include "passes.hpp"

namespace lexicode::LEXICODE_TARGET {
namespace {

constexpr u32 WIDTH = 4 * LANES;
using Bytes = u8 __attribute__((vector_size(WIDTH)));

Bytes load(const void* at) { return LEXICODE_TARGET::load<Bytes>(at); }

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
Bytes narrow_few(const Char* text, u32 count) {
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

// Lists the places of the set bits, and returns how many. `first` is that of the lowest bit, in each lane, and moves
// on.
#ifdef __AVX512BW__
u32 list_places(u64 bits, Lanes& first, u32* places) {
    const u32 found = __builtin_popcountll(bits);
    __m512i offsets = _mm512_maskz_compress_epi8(bits, __m512i(counting() * 0x04040404 + 0x03020100));
    for (u32 i = 0; i < 32 || i < found; i += 16, offsets = _mm512_alignr_epi32(offsets, offsets, 4))
        store(places + i, Lanes(_mm512_cvtepu8_epi32(_mm512_castsi512_si128(offsets))) + first);
    return first += WIDTH, found;
}
#else
u32 list_places(u64 bits, Lanes& first, u32* places) {
    u32* out = places;
    for (u32 shift = 0; shift < WIDTH; shift += 8, first += 8) {
        const size_t byte = u8(bits >> shift);
        for (u32 i = 0; i < 8; i += LANES) store(out + i, Lanes(load(SET_BITS.places[byte] + i)) + first);
        out += SET_BITS.counts[byte];
    }
    return u32(out - places);
}
#endif

// Fills codes, groups and kinds as if every character were ASCII. Lists the others in `starts`, and returns how many.
template <class Char>
u32 classify_ascii(const Table& table, const Char* text, u32 length, const Scan scan) {
    using SignedBytes = std::int8_t __attribute__((vector_size(WIDTH)));
    const u8 break_group = table.first_plane.data['\n'].group - SYMBOL;
    u32 others = 0;
    auto classify = [&](size_t at, Bytes c) {
        auto among = [&](Bytes bytes, u8 first, u8 count) {
            return Bytes(SignedBytes(bytes + u8(128 - first)) < std::int8_t(count - 128));
        };
        const Bytes lower = c | 0x20, letter = among(lower, 'a', 26), capital = letter & ~Bytes(lower == c);
        const Bytes space = Bytes(c == ' '), blank = space | Bytes(c == '\t'), digit = among(c, '0', 10);
        const Bytes feed = Bytes(c == '\n'), breaks = feed | Bytes(c == '\r');
        store(scan.written + at, c + 1), store(scan.codes + at, c + 1 + (capital & 0x20));
        store(scan.groups + at, ((letter & u8{LATIN - SYMBOL}) | (digit & u8{DIGIT - SYMBOL}) |
                                 (blank & u8{BLANK - SYMBOL}) | (breaks & break_group)) +
                                    u8{SYMBOL});
        store(scan.kinds + at,
              ((letter & u8{SMALL | BASE}) ^ (capital & u8{SMALL | CAPITAL})) | (space & IS_SPACE) | (feed & LINE_END));
        if (Lanes first = Lanes{} + u32(at); top_bits(c))
            others += list_places(top_bits(c), first, scan.starts + others);
    };
    // A text is seldom in any cache yet, and is over before the processor would have begun to fetch ahead.
    constexpr size_t AHEAD = 2048 / sizeof(Char);
    for (size_t at = 0; at < length && at < AHEAD; at += 64 / sizeof(Char)) __builtin_prefetch(text + at);
    size_t at = 0;
    for (; at + WIDTH <= length; at += WIDTH) {
        __builtin_prefetch(text + (at + AHEAD < length ? at + AHEAD : at));
        classify(at, narrow(text + at));
    }
    // The last vector overlaps the one before it, where there is one. A character that is listed twice does no harm.
    if (at < length)
        at ? classify(length - WIDTH, narrow(text + length - WIDTH)) : classify(0, narrow_few(text, length));
    return others;
}

// Returns MARK if a character without a group of its own may compose, and OPTIONAL if any is.
template <class Char>
u32 classify_others(const Table& table, const Char* text, u32 count, const Scan scan) {
    const Scanned* const first_plane = table.first_plane.data;
    auto beyond_first_plane = [&](u32 point) {
        const size_t page = table.pages.data[point / PAGE < table.pages.last ? point / PAGE : table.pages.last];
        const size_t index = page * PAGE + point % PAGE;
        return Scanned::of(table.characters.data[index < table.characters.last ? index : table.characters.last]);
    };
    u32 seen = 0, seen_inheriting = 0;
    for (size_t number = 0; number < count; ++number) {
        const size_t i = scan.starts[number];
        const Scanned found = text[i] < PLANE ? first_plane[text[i]] : beyond_first_plane(text[i]);
        scan.codes[i] = found.code, scan.written[i] = found.written, scan.groups[i] = found.group;
        scan.kinds[i] = found.kind & ~(IS_SPACE | LINE_END);  // or a damaged table could make an empty chunk
        seen |= found.kind;
        if (found.group == INHERITS) [[unlikely]] {
            scan.groups[i] = scan.kinds[i - 1] & LINE_END ? u8{SYMBOL} : scan.groups[i - 1];
            seen_inheriting |= found.kind;
        }
    }
    return (seen & OPTIONAL) | (seen_inheriting & MARK);
}

// From here on only the top bit of a byte counts, so a kind is tested by moving it there.
template <u8 KIND>
Bytes has(Bytes kinds) {
    return Bytes(Lanes(kinds) * u32{128 / KIND});
}

template <class Char>
void scan_text(const Table& table, const Char* text, u32 length, Scan& result) {
    const Scan scan = result;
    scan.groups[-1] = SYMBOL, scan.kinds[-1] = LINE_END, scan.leads[-1] = 0;
    const u32 seen = classify_others(table, text, classify_ascii(table, text, length, scan), scan);
    store(scan.groups + length, Bytes{} + u8{BLANK}), store(scan.groups + length + WIDTH, Bytes{});
    store(scan.kinds + length, Bytes{}), store(scan.kinds + length + WIDTH, Bytes{});
    Bytes composable{};
    Lanes first{};
    size_t count = 0;
    for (size_t at = 0; at < length; at += WIDTH) {
        const Bytes group = load(scan.groups + at), kind = load(scan.kinds + at);
        const Bytes last_group = load(scan.groups + at - 1), last_kind = load(scan.kinds + at - 1);
        const Bytes next_group = load(scan.groups + at + 1), next_kind = load(scan.kinds + at + 1);

        const Bytes leads = has<IS_SPACE>(kind) & ~Bytes(next_group == u8{BLANK});
        const Bytes led = has<IS_SPACE>(last_kind) & ~Bytes(group == u8{BLANK});
        const Bytes last_capital = has<CAPITAL>(last_kind) & has<SMALL>(next_kind) & Bytes(group == next_group);
        const Bytes cut = ~Bytes(group == last_group) | (has<CAPITAL>(kind) & (has<SMALL>(last_kind) | last_capital)) |
                          has<LINE_END>(last_kind & ~kind);
        store(scan.leads + at, leads);
        composable |= has<BASE>(last_kind) & has<MARK>(kind);
        const u64 capitals = top_bits(kind);
        std::memcpy(scan.capitals + at / 8, &capitals, WIDTH / 8);

        u64 starts = top_bits(leads | (cut & ~led)) | (at == 0);
        if (length - at < WIDTH) [[unlikely]]
            starts &= (u64{1} << (length - at)) - 1;
        count += list_places(starts, first, scan.starts + count);
    }
    for (size_t spare = 0; spare <= SPARE; ++spare) scan.starts[count + spare] = length;
    result.count = u32(count), result.composable = seen & MARK || top_bits(composable),
    result.optional = seen & OPTIONAL;
}

}  // namespace

void scan(const Table& table, const Text& text, Scan& scan) {
    text.visit([&](auto* data) { scan_text(table, data, u32(text.length), scan); });
}

}  // namespace lexicode::LEXICODE_TARGET
