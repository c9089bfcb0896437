// Cuts the chunks that no word covers into their cheapest runs of pieces, many chunks at a time.
#pragma once

#include "cache.hpp"

namespace lexicode {

constexpr u32 MAX_PIECE = 32, JOINER = 0x200D;

class Pieces {
public:
    void clear() { count_ = read_ = 0; }

    void add(const Table& table, const Text& text) {
        const u32 length = u32(text.length);
        Place* places = places_.reserve(count_ + length + 1 + SHORT) + count_;
        u32* points = points_.reserve(count_ + length + 1) + count_;
        text.visit([&](auto* data) { std::copy_n(data, length, points); });
        // The traits of the two characters before, with the joiner as a ninth.
        constexpr u32 JOINS = 256;
        u32 last = 0, second_last = 0, capitals = 0;
        for (u32 i = 0; i < length; ++i) {
            const Character& found = character(table, points[i]);
            u32 traits = found.traits | (points[i] == JOINER ? JOINS : 0), inside = traits & EXTENDS;
            if (last & (LINKER | VIRAMA | JOINS)) [[unlikely]] {
                bool conjunct = traits & CONSONANT && (last & LINKER || (last & JOINS && second_last & LINKER));
                bool joined = (last & JOINS && second_last & VIRAMA) || (last & VIRAMA && second_last & JOINS);
                inside |= conjunct || joined;
            }
            capitals += traits / CAPITAL & 1, second_last = last, last = traits;
            places[i] = {0, 0, found.symbol, u8(inside), u8(i ? CONTINUES : STARTS), 0};
        }
        std::fill_n(places + length, 1 + SHORT, Place{});  // with no role: the end of a chunk
        for (u32 i = 0; capitals; ++i)
            places[i].capitals = capitals, capitals -= character(table, points[i]).traits / CAPITAL & 1;
        count_ += length + 1;
    }

    void search(const Table& table) {
        for (size_t stop = count_; stop > 0;) {
            size_t first = stop > WINDOW ? stop - WINDOW : 0;
            match(table, &places_[first], u32(stop - first));
            relax(table, first, stop);
            stop = first;
        }
        for (size_t at = 0; at < count_; at += length_in(places_[at].choice))
            __builtin_prefetch(&table.leaves[node_in(places_[at].choice)]);
    }

    // Writes the pieces of the next chunk that was added, and returns their number.
    u32 next(const Table& table, Buffer<Piece>& pieces, size_t first) {
        size_t count = first;
        for (u32 length; places_[read_].role; read_ += length) {
            const u32 node = node_in(places_[read_].choice);
            length = length_in(places_[read_].choice);
            Piece& piece = pieces.reserve(count + 1)[count];
            piece = {CHAR_ROW, points_[read_] << CELL_SHIFT, 0, NEUTRAL}, ++count;
            if (auto [reading, letter_case] = first_piece(table, table.leaves[node], read_, length); reading)
                piece = {reading->row, reading->cell | letter_case << CASE_SHIFT, reading->flags & CLAIMS ? node : 0,
                         reading->language};
        }
        return ++read_, u32(count - first);
    }

private:
    // Every place weighs its pieces of up to SHORT characters without a branch, whether it has them or not.
    static constexpr u32 WINDOW = 128, SHORT = 4;
    static constexpr u32 NO_NODE = 0xFFFFFF;  // of a character with no row; the last leaf, where it leads, is empty

    struct Place {
        u32 best;    // the cost from here to the end of the chunk, with the penalty for cutting here; it may wrap round
        u32 choice;  // the first piece on that path
        u16 symbol;
        u8 inside, role;
        u32 capitals;  // from here on
    };
    struct Walk {
        u32 start, node;
    };

    // A cost above a choice, which is a node and a length. The least is the cheapest, and then the longest.
    using Edge = std::int64_t;
    static constexpr Edge NO_EDGE = Edge{1} << 60;
    static u32 choice_of(u32 node, u32 length) { return (64 - length) << 24 | node; }
    static u32 node_in(u32 choice) { return choice & 0xFFFFFF; }
    static u32 length_in(u32 choice) { return 64 - (choice >> 24); }

    // Walks the trie from every start at once, a level at a time, so that the cache misses of a level overlap.
    void match(const Table& table, const Place* __restrict places, u32 starts) {
        const Node* const nodes = table.nodes.data;
        const size_t last = table.nodes.last, root = nodes[0].base;
        Walk walks[WINDOW + 1];
        size_t alive = 0;
        for (u32 i = 0; i < starts; ++i) {
            walks[alive] = {i, u32(std::min(root + places[i].symbol, last))}, alive += places[i].symbol != 0;
            std::fill_n(edges_[i], SHORT, NO_EDGE), lengths_[i] = 0;
        }
        for (u32 length = 1; alive && length <= MAX_PIECE; ++length) {
            const size_t level = std::exchange(alive, 0);
            const u32 choice = choice_of(0, length);
            for (size_t i = 0; i < level; ++i) {
                const auto [start, index] = walks[i];
                const u64 node = std::bit_cast<u64>(nodes[index]), base = node & 0x7FFFFF;
                const Place* place = places + start;
                const u32 found = u16(node >> 24) == place[length - 1].symbol, next = place[length].symbol;
                const u32 cost = node >> (place->role == STARTS ? 40 : 52) & 4095 & -found;
                edges_[start][length - 1] =
                    Edge{cost} << 32 | choice | index | Edge{cost - 1 >= CAPITALS_ONLY - 1} * NO_EDGE;
                lengths_[start] |= u32{cost != 0} << (length - 1);
                const size_t goes_on = found & (base != 0) & (next != 0),
                             child = std::min<size_t>(base + next, last) & -goes_on;
                __builtin_prefetch(nodes + child);
                walks[alive] = {start, u32(child)}, alive += goes_on;
            }
        }
    }

    // The cheapest way on from each place. Costs count from that of the next place, so they stay small.
    void relax(const Table& table, size_t first, size_t stop) {
        const Edge bare = Edge{table.settings.bare_cost & 0xFFFF} << 32 | choice_of(NO_NODE, 1);
        const u32 cluster_cost = table.settings.cluster_cost & 0xFFFF;
        for (size_t at = stop; at-- > first;) {
            Place* place = &places_[at];
            Edge* edges = edges_[at - first];
            if (place->capitals) [[unlikely]]
                price_capitals(table, at, edges, lengths_[at - first]);
            const u32 onward = place[1].best;
            auto total = [&](u32 length) { return edges[length - 1] + (Edge{int(place[length].best - onward)} << 32); };
            Edge best = std::min(edges[0], bare);
            for (u32 length = 2; length <= SHORT; ++length) best = std::min(best, total(length));
            for (u32 longer = lengths_[at - first] >> SHORT; longer; longer &= longer - 1)
                best = std::min(best, total(SHORT + 1 + __builtin_ctz(longer)));
            place->best = onward + u32(best >> 32) + place->inside * cluster_cost;
            place->choice = u32(best);
        }
    }

    // The trie's costs are those of pieces in lower case.
    [[gnu::noinline]] void price_capitals(const Table& table, size_t at, Edge* edges, u32 lengths) const {
        for (; lengths; lengths &= lengths - 1) {
            const u32 length = 1 + __builtin_ctz(lengths), choice = u32(edges[length - 1]);
            const Pattern pattern = pattern_at(at, length);
            if (pattern == PLAIN || (pattern == TITLE && table.nodes[node_in(choice)].titled)) continue;
            const Reading* reading = first_piece(table, table.leaves[node_in(choice)], at, length).first;
            edges[length - 1] = reading ? Edge{reading->cost} << 32 | choice : NO_EDGE;
        }
    }

    Pattern pattern_at(size_t at, u32 length) const {
        const Place* place = &places_[at];
        const u32 capitals = place->capitals - place[length].capitals;
        const bool at_most_first = capitals <= 1 && place->capitals - place[1].capitals == capitals;
        return at_most_first ? Pattern(capitals) : capitals == length ? CAPITALS : MIXED;
    }

    std::pair<const Reading*, u32> first_piece(const Table& table, const Leaf& leaf, size_t at, u32 length) const {
        const Place* place = &places_[at];
        const Pattern pattern = pattern_at(at, length);
        std::pair<const Reading*, u32> found{nullptr, NO_CASE};
        each_reading(table, leaf.reading, leaf.link, [&](const Reading& reading) {
            u32 letter_case =
                reading.flags & place->role ? case_of(table, reading, pattern, {&points_[at], length}) : NO_CASE;
            if (letter_case != NO_CASE) found = {&reading, letter_case};
            return letter_case != NO_CASE;
        });
        return found;
    }

    Buffer<Place> places_;
    Buffer<u32> points_;
    size_t count_ = 0, read_ = 0;
    Edge edges_[WINDOW][MAX_PIECE + 1];
    u32 lengths_[WINDOW];  // a bit for each edge
};

}  // namespace lexicode
