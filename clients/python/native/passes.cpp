// The passes over a block's items, for any processor, and the choice of wider ones.
#include "passes.hpp"

namespace lexicode {
namespace {

// Until its line has come, a chunk's key lies in the place of its item.
u32 find_cached(const Scan& scan, const Cache::Line* lines, u8 language, Item* items, u32* missed) {
    for (u32 chunk = 0; chunk < scan.count; ++chunk) {
        const Key key = Cache::key(scan, chunk, language);
        items[chunk] = std::bit_cast<Item>(key), __builtin_prefetch(lines + (missed[chunk] = Cache::place(key)));
    }
    u32 misses = 0;
    for (u32 chunk = 0; chunk < scan.count; ++chunk) {
        const Key key = std::bit_cast<Key>(items[chunk]);
        const Cache::Line& line = lines[missed[chunk]];
        const bool second = line.keys[1] == key;
        items[chunk] = line.items[second];
        missed[misses] = chunk, misses += !(second | (line.keys[0] == key));
    }
    return misses;
}

u32 list_pairs(const Item* items, u32 count, Section<u32> filter, u32* firsts) {
    u32 found = 0;
    for (u32 chunk = 0; chunk + 1 < count; ++chunk) {
        firsts[found] = chunk;
        found += PairBits(items[chunk].link(), items[chunk + 1].word, filter.last).in(filter.data);
    }
    return found;
}

u32 find_doubt(const Item* items, u32 chunk, u32 count, int rival, const Rivalry& given, const Piece*) {
    for (const Rivalry rivalry = given; chunk < count; ++chunk) {
        rival = std::max(rival, rivalry.floor) - items[chunk].lead;
        if (rival > rivalry.most_within) break;
        if (!(items[chunk].flags & ENDS)) continue;
        if (rival > rivalry.most_at_end) break;
        rival = rivalry.opening;
    }
    return chunk;
}

u32 copy_tokens(const Item* items, u32 chunk, Stream& result) {
    Stream stream = result;
    for (; !(items[chunk].language_bits & ~stream.usual); ++chunk) {
        const Item& item = items[chunk];
        stream.rows[stream.count] = item.row, stream.modifiers[stream.count] = item.modifiers;
        stream.count += !(item.flags & INSIDE);
        stream.known = (stream.known | (item.language_bits != 0)) & !(item.flags & ENDS);
    }
    result = stream;
    return chunk;
}

size_t fold_margins(const Rules& given, u32* rows, u64* modifiers, size_t count) {
    const Rules rules = given;
    const u32 margins = rules.prefixes + rules.endings;
    auto margin_at = [&](size_t i) { return (rows[i] & ROW_MASK) - rules.first_margin; };
    auto is_host = [&](size_t i) {
        return margin_at(i) >= margins && rows[i] != SWITCH_ROW && !(modifiers[i] & MARKED);
    };
    size_t kept = 0;
    for (size_t i = 0; i < count; ++i) {
        if (const u64 margin = margin_at(i); margin < margins && !modifiers[i]) [[unlikely]] {
            if (margin < rules.prefixes && i + 1 < count && is_host(i + 1)) {
                modifiers[i + 1] |= (margin + 1) << PREFIX_SHIFT;
                continue;
            }
            if (margin >= rules.prefixes && kept && is_host(kept - 1) && !(modifiers[kept - 1] >> ENDING_SHIFT)) {
                modifiers[kept - 1] |= (margin + 1 - rules.prefixes) << ENDING_SHIFT;
                continue;
            }
        }
        rows[kept] = rows[i], modifiers[kept++] = modifiers[i];
    }
    return kept;
}

}  // namespace

const Passes& widest_passes([[maybe_unused]] u32 most_bits) {
    static constexpr Passes PORTABLE{128,        portable::scan, find_cached, portable::match_pieces,
                                     list_pairs, find_doubt,     copy_tokens, fold_margins};
#ifdef LEXICODE_X86
    const bool has_avx2 =
        __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2");
    const bool has_avx512 = __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
                            __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512vbmi2");
    if (has_avx2 && has_avx512 && most_bits >= avx512::PASSES.bits) return avx512::PASSES;
    if (has_avx2 && most_bits >= avx2::PASSES.bits) return avx2::PASSES;
#endif
    return PORTABLE;
}

}  // namespace lexicode
