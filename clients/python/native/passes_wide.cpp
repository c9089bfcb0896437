// The passes of passes.cpp, a vector of chunks at a time. Compiled twice: for AVX2 and for AVX-512.
#include "lanes.hpp"
#include "passes.hpp"

namespace lexicode::LEXICODE_TARGET {
namespace {

using SignedBytes = std::int8_t __attribute__((vector_size(4 * LANES)));
constexpr u32 BLOCKS = LANES / 4;  // keys or items in a vector

// A vector of items, by field. `rest` is their languages, leads and flags, and is negative at the end of a line.
struct Fields {
    Lanes rows, modifiers, words;
    Signed rest;

    [[gnu::always_inline]] explicit Fields(const Item* items) {
        const Halves a = unzip(load(items), load(items + BLOCKS));
        const Halves b = unzip(load(items + 2 * BLOCKS), load(items + 3 * BLOCKS));
        const Halves even = unzip(a.low, b.low), odd = unzip(a.high, b.high);
        rows = even.low, modifiers = odd.low, words = even.high, rest = Signed(odd.high);
    }
};
static_assert(offsetof(Item, word) == 8 && offsetof(Item, language_bits) == 12 && offsetof(Item, lead) == 14 &&
              offsetof(Item, flags) == 15 && ENDS == 128);

// A bit for each item that has a flag.
u32 with_flag(Signed rest, ItemFlag flag) { return signs(Signed(Lanes(rest) * u32(ENDS / flag))); }

// The last vector of a block has lanes past its end. This drops them from an ascending list, and returns its size.
u32 listed_below(u32 limit, const u32* list, const u32* end) {
    while (end != list && end[-1] >= limit) --end;
    return u32(end - list);
}

Signed greater(Signed a, Signed b) { return a > b ? a : b; }

// Writes a vector of keys as `Cache::key` makes them, and the offsets of their lines.
[[gnu::always_inline]] inline void make_keys(const Scan& scan, size_t first, u32 language, Key* keys, u32* places) {
    const u32* starts = scan.starts + first;
    const Signed lengths = Signed(load(starts + 1) - load(starts));
    const Lanes kept = Lanes(lengths & (lengths <= int{MAX_CACHED_KEY})) * 0x01010101;
    const Lanes quarter = counting() % 4, is_last = Lanes(quarter == 3);
    const Lanes multipliers = of_blocks([](u32) { return load<Block>(Cache::MULTIPLIERS); });
    auto products = [&](u32 at) {
        const Lanes codes = of_blocks([&](u32 i) { return load<Block>(scan.written + starts[at + i]); });
        // These end with the group of the chunk's last character, which is where a key has it.
        const Lanes groups = of_blocks([&](u32 i) { return load<Block>(scan.groups + starts[at + i + 1] - 16); });
        const auto inside =
            SignedBytes(permute(kept, counting() / 4 + at)) > SignedBytes(quarter * 0x04040404 + 0x03020100);
        const Lanes made = (codes & Lanes(inside)) | (groups & is_last << 24) | (is_last & language << 16);
        return store(keys + at, made), made * multipliers;
    };
    const Lanes hashes = sums_of_four(products(0), products(BLOCKS), products(2 * BLOCKS), products(3 * BLOCKS));
    store(places, (hashes >> (32 - Cache::BITS)) * u32{sizeof(Cache::Line)});
}

// Copies a vector of items from their lines, and returns a bit for each that was found.
#ifdef __AVX512BW__
[[gnu::always_inline]] inline u32 read_items(const u8* lines, const Key* keys, const u32* places, Item* items) {
    u32 found = 0;
    for (u32 at = 0; at < LANES; at += 4) {
        auto line = [&](u32 i) { return load<__m512i>(lines + places[at + i]); };
        const __m512i a = line(0), b = line(1), c = line(2), d = line(3), wanted = load<__m512i>(keys + at);
        const __m512i held[] = {_mm512_shuffle_i64x2(a, b, 0x44), _mm512_shuffle_i64x2(c, d, 0x44)};
        const __m512i its[] = {_mm512_shuffle_i64x2(a, b, 0xEE), _mm512_shuffle_i64x2(c, d, 0xEE)};
        auto matches = [&](__m512i stored) {
            const __m512i halves = stored ^ wanted, both = halves | _mm512_shuffle_epi32(halves, _MM_PERM_BADC);
            return _mm512_testn_epi64_mask(both, both);
        };
        const __mmask8 newer = matches(_mm512_shuffle_i64x2(held[0], held[1], 0x88)),
                       older = matches(_mm512_shuffle_i64x2(held[0], held[1], 0xDD));
        store(items + at,
              _mm512_mask_shuffle_i64x2(_mm512_shuffle_i64x2(its[0], its[1], 0x88), older, its[0], its[1], 0xDD));
        found |= u32(newer | older) << 2 * at;
    }
    return _pext_u32(found, 0x55555555);
}
#else
[[gnu::always_inline]] inline u32 read_items(const u8* lines, const Key* keys, const u32* places, Item* items) {
    // The first half of a key chooses the item. If both keys start alike, the chunk may be missed, which is harmless.
    u32 halves = 0;
    for (u32 at = LANES; at--;) {
        const size_t place = places[at];
        const __m256i key = _mm256_broadcastsi128_si256(load<__m128i>(keys + at));
        const u32 same = _mm256_movemask_pd(__m256d(_mm256_cmpeq_epi64(key, load<__m256i>(lines + place))));
        store(items + at, load<Block>(lines + offsetof(Cache::Line, items) + u32(place + (same & 4) * 4)));
        halves = halves << 4 | same;
    }
    const Signed own = Signed((Lanes{} + halves) >> counting() * 4);
    return signs(((own & 12) == 12) | ((own & 7) == 3));
}
#endif

// A vector of tokens, and what each can be to its neighbours.
struct Margins {
    static constexpr u32 OF_ENDING = ~0u << (ENDING_SHIFT - 32);

    Lanes rows;
    Halves modifiers;
    Signed hosts;
    Lanes values;  // what a bare margin adds to the high half of its host, or 0

    [[gnu::always_inline]] Margins(const Rules& rules, const u32* its_rows, const u64* packed)
        : rows(load(its_rows)), modifiers(unzip(load(packed), load(packed + LANES / 2))) {
        static_assert(MARKED == 1u << 31 && PREFIX_SHIFT == 32);
        const Signed number = Signed((rows & ROW_MASK) - (rules.first_margin - 1)),
                     ending = Signed(Lanes(number) - rules.prefixes);
        const Signed is_margin = (number > 0) & (ending <= int(rules.endings));
        hosts = ~(is_margin | (rows == SWITCH_ROW) | Signed(modifiers.low) >> 31);
        values = (ending > 0 ? Lanes(ending) << (ENDING_SHIFT - 32) : Lanes(number)) &
                 Lanes(is_margin & ((modifiers.low | modifiers.high) == 0));
    }
};

// All the lines of a batch are asked for before any is read.
u32 find_cached(const Scan& given, const Cache::Line* lines, u8 language, Item* items, u32* missed) {
    constexpr size_t BATCH = 512;
    const Scan scan = given;
    const u8* bytes = reinterpret_cast<const u8*>(lines);
    alignas(64) Key keys[BATCH];
    alignas(64) u32 places[LANES + BATCH];
    store(places, Lanes{});
    u32* out = missed;
    for (size_t first = 0; first < scan.count; first += BATCH) {
        const size_t count = scan.count - first < BATCH ? scan.count - first : BATCH;
        auto ask = [&](size_t at) {
            for (u32 i = 0; i < LANES; ++i) __builtin_prefetch(bytes + places[at + i]);
        };
        size_t at = 0;
        for (; at < count; at += LANES) ask(at), make_keys(scan, first + at, language, keys + at, places + LANES + at);
        ask(at);
        Lanes chunks = counting() + u32(first);
        for (at = 0; at < count; at += LANES, chunks += LANES) {
            const u32 found = read_items(bytes, keys + at, places + LANES + at, items + first + at);
            out += store_chosen(out, chunks, found ^ ALL_LANES);
        }
    }
    return listed_below(scan.count, missed, out);
}

// The filter is read in a loop of its own, which overlaps its waits for memory better than a gather instruction does.
u32 list_pairs(const Item* items, u32 count, Section<u32> filter, u32* firsts) {
    constexpr u32 BATCH = 256;
    alignas(64) u32 stored[BATCH], wanted[BATCH];
    const Lanes one = Lanes{} + 1;
    Lanes before{}, chunks = counting() - 1;
    u32* out = firsts;
    for (size_t first = 0; first < count; first += BATCH) {
        const size_t size = count - first < BATCH ? count - first : BATCH;
        for (size_t at = 0; at < size; at += LANES) {
            const Lanes words = Fields(items + first + at).words, links = moved_up<1>(words, before) >> 1;
            const Lanes mixed = links * PairBits::OF_LINK, pair = (mixed + words) * PairBits::OF_PAIR;
            // A word without a link is in no phrase, and costs no trip to memory.
            const Lanes linked = Lanes((Signed(links) > 0) & (Signed(words) > 1));
            store(stored + at, (mixed >> 12 ^ pair >> 28) & u32(filter.last) & linked);
            store(wanted + at,
                  one << (pair >> 23 & 31) | one << (pair >> 18 & 31) | one << (pair >> 13 & 31) | ~linked);
            before = words;
        }
        for (size_t at = 0; at < size; at += LANES)
            for (size_t i = at; i < at + LANES; ++i) stored[i] = filter.data[stored[i]];
        for (size_t at = 0; at < size; at += LANES, chunks += LANES)
            out +=
                store_chosen(out, chunks, signs((load(wanted + at) & ~load(stored + at)) == 0) & ~u32{first + at == 0});
    }
    return listed_below(count - 1, firsts, out);
}

// An item turns the rival into max(rival + rise, least). Such steps compose, so a vector takes a few rounds.
u32 find_doubt(const Item* items, u32 chunk, u32 count, int rival, const Rivalry& given, const Piece* pieces) {
    const Rivalry rivalry = given;
    const Signed none{}, never = none - (1 << 20);
    Signed carried = none + rival, before{};
    for (size_t at = chunk; at < count; at += LANES) {
        const Signed rest = Fields(items + at).rest, leads = rest << 8 >> 24, opens = moved_up<1>(rest, before) < 0;
        const u32 cut = with_flag(rest, IN_PIECES);
        __builtin_prefetch(pieces + (items[at + _tzcnt_u32(cut) % LANES].row & -u32{cut != 0}));
        Signed rise = opens ? never : -leads, least = (opens ? none + rivalry.opening : none + rivalry.floor) - leads;
        auto compose = [&]<int PLACES>() {
            least = greater(least, moved_up<PLACES>(least, never) + rise), rise += moved_up<PLACES>(rise, none);
        };
        compose.operator()<1>(), compose.operator()<2>(), compose.operator()<4>();
        if (LANES > 8) compose.operator()<LANES / 2>();
        const Signed rivals = greater(carried + rise, least);
        const u32 doubts = signs((rivalry.most_within - rivals) | ((rivalry.most_at_end - rivals) & rest));
        if (doubts) return at + __builtin_ctz(doubts) < count ? u32(at + __builtin_ctz(doubts)) : count;
        carried = Signed(permute(Lanes(rivals), Lanes{} + (LANES - 1))), before = rest;
    }
    return count;
}

u32 copy_tokens(const Item* items, u32 chunk, Stream& result) {
    Stream stream = result;
    for (;; chunk += LANES) {
        const Fields fields(items + chunk);
        const Signed languages = fields.rest & int{NO_LANGUAGE_FITS};
        const u32 others = signs(-(languages & int(~stream.usual))), taken = (others - 1) & ~others & ALL_LANES;
        const u32 tokens = ~with_flag(fields.rest, INSIDE) & taken;
        const u32 ends = with_flag(fields.rest, ENDS) & taken, shown = signs(-languages) & taken & ~ends;
        stream.known = (shown << 1 | stream.known) > ends << 1;
        zip({compress(fields.modifiers, tokens), Lanes{}}, stream.modifiers + stream.count);
        stream.count += store_chosen(stream.rows + stream.count, fields.rows, tokens);
        if (others) return result = stream, chunk + __builtin_ctz(others);
    }
}

// Each step reads the next vector before it writes, since what it writes may reach into the one that it has just read.
size_t fold_margins(const Rules& given, u32* rows, u64* modifiers, size_t count) {
    const Rules rules = given;
    size_t at = 0;
    auto has_margin = [&] {
        return signs((load(rows + at) & ROW_MASK) - rules.first_margin < rules.prefixes + rules.endings);
    };
    while (at < count && !has_margin()) at += LANES;
    if (at >= count) return count;                        // as a single line mostly does
    at -= at ? LANES : 0;                                 // where the first ending may have its host
    zip({Lanes{} + MARKED, Lanes{}}, modifiers + count);  // so that what lies past the end is neither a host nor bare
    Margins now(rules, rows + at, modifiers + at);
    Lanes before{};
    Signed hosts_before{};
    size_t kept = at;
    for (; at < count; at += LANES) {
        const size_t ahead = at + LANES < count ? at + LANES : count;
        const Margins next(rules, rows + ahead, modifiers + ahead);
        // A host takes the prefix before it and the ending after it, and those that were taken are left out.
        const Lanes added = (moved_up<1>(now.values, before) & ~Margins::OF_ENDING) |
                            (moved_up<LANES - 1>(next.values, now.values) & Margins::OF_ENDING);
        const Lanes joined = (Lanes(moved_up<LANES - 1>(next.hosts, now.hosts)) & ~Margins::OF_ENDING) |
                             (Lanes(moved_up<1>(now.hosts, hosts_before)) & Margins::OF_ENDING);
        const u32 left = signs((now.values & joined) == 0);
        zip({compress(now.modifiers.low, left), compress(now.modifiers.high | (added & Lanes(now.hosts)), left)},
            modifiers + kept);
        kept += store_chosen(rows + kept, now.rows, left);
        before = now.values, hosts_before = now.hosts, now = next;
    }
    return kept - (at - count);
}

}  // namespace

const Passes PASSES{32 * LANES, scan, find_cached, match_pieces, list_pairs, find_doubt, copy_tokens, fold_margins};

}  // namespace lexicode::LEXICODE_TARGET
