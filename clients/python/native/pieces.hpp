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
            places[i] = {0, 0, found.symbol, u8(inside), i ? Node::LATER_SHIFT : Node::START_SHIFT, 0};
        }
        std::fill_n(places + length, 1 + SHORT, Place{});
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
        for (u32 length; places_[read_].cost_shift; read_ += length) {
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
        u8 inside;
        u8 cost_shift;  // in a node; 0 at the end of a chunk
        u32 capitals;   // from here on
    };
    // A cost less 1, above a choice, which is a node and a length. The least is the cheapest, and then the longest.
    using Edge = std::int64_t;
    static Edge edge_of(u32 cost, u32 choice) { return Edge{(cost - 1) & 0xFFFFFFF} << 32 | choice; }  // 0 gives none
    static u32 choice_of(u32 node, u32 length) { return (64 - length) << 24 | node; }
    static u32 node_in(u32 choice) { return choice & 0xFFFFFF; }
    static u32 length_in(u32 choice) { return 64 - (choice >> 24); }

    // Walks the trie from every start at once, a level at a time, so that the cache misses of a level overlap.
    void match(const Table& table, const Place* __restrict places, u32 starts) {
        const Node* const nodes = table.nodes.data;
        const size_t last = table.nodes.last, root = nodes[0].base;
        u64 walks[WINDOW + 1];  // a node above a start
        size_t alive = 0;
        for (u32 i = 0; i < starts; ++i) {
            walks[alive] = std::min(root + places[i].symbol, last) << 8 | i, alive += places[i].symbol != 0;
            std::fill_n(edges_[i], SHORT, edge_of(0, 0)), depths_[i] = 0;
        }
        for (u32 length = 1; alive && length <= MAX_PIECE; ++length)
            alive = descend(table.nodes, places, length, walks, alive);
    }

    [[gnu::noinline]] size_t descend(const Section<Node> nodes, const Place* __restrict places, u32 length,
                                     u64* __restrict walks, size_t count) {
        const Place* const ends = places + length;
        const u32 choice = choice_of(0, length);
        u64* alive = walks;
        for (const u64 walk : std::span(walks, count)) {
            const size_t start = u8(walk), index = walk >> 8, next = ends[start].symbol;
            const u64 stored = std::bit_cast<u64>(nodes.data[index]);
            const u64 found = u16(stored >> Node::SYMBOL_SHIFT) == ends[start - 1].symbol, node = stored & -found;
            edges_[start][length - 1] = edge_of(node >> places[start].cost_shift & MAX_COST, choice | u32(index));
            depths_[start] += u32(found);
            const size_t base = node & Node::BASE_MASK, child = std::min(base + next, nodes.last);
            __builtin_prefetch(nodes.data + child);
            *alive = child << 8 | start, alive += base * next != 0;
        }
        return alive - walks;
    }

    // The cheapest way on from each place. Costs count from that of the next place, so they stay small.
    void relax(const Table& table, size_t first, size_t stop) {
        const Edge bare =
            edge_of(u16(table.settings.bare_cost) | !u16(table.settings.bare_cost), choice_of(NO_NODE, 1));
        const u32 cluster_cost = u16(table.settings.cluster_cost);
        Place* const places = places_.data() + first;
        for (size_t at = stop - first, onward = places[at].best; at-- > 0;) {
            Place* place = places + at;
            Edge* edges = edges_[at];
            if (place->capitals) [[unlikely]]
                price_capitals(table, first + at, edges, depths_[at]);
            auto total = [&](u32 length) {
                return edges[length - 1] + (Edge{int(place[length].best - u32(onward))} << 32);
            };
            Edge best = std::min(edges[0], bare);
            for (u32 length = SHORT + 1; length <= depths_[at]; ++length) best = std::min(best, total(length));
            for (u32 length = SHORT; length > 1; --length) best = std::min(best, total(length));
            place->best = u32(onward += (best >> 32) + 1 + place->inside * cluster_cost), place->choice = u32(best);
        }
    }

    // The trie's costs are those of pieces in lower case.
    [[gnu::noinline]] void price_capitals(const Table& table, size_t at, Edge* edges, u32 depth) const {
        for (u32 length = 1; length <= depth; ++length) {
            const u32 choice = u32(edges[length - 1]);
            const Pattern pattern = pattern_at(at, length);
            if (pattern == PLAIN || (pattern != MIXED && !table.nodes[node_in(choice)].irregular)) continue;
            const Reading* reading = first_piece(table, table.leaves[node_in(choice)], at, length).first;
            edges[length - 1] = edge_of(reading ? reading->cost : 0, choice);
        }
    }

    Pattern pattern_at(size_t at, u32 length) const {
        const Place* place = &places_[at];
        const u32 capitals = place->capitals - place[length].capitals;
        const bool at_most_first = capitals <= 1 && place->capitals - place[1].capitals == capitals;
        return at_most_first ? Pattern(capitals) : capitals == length ? CAPITALS : MIXED;
    }

    std::pair<const Reading*, u32> first_piece(const Table& table, const Leaf& leaf, size_t at, u32 length) const {
        const Role role = places_[at].cost_shift == Node::START_SHIFT ? STARTS : CONTINUES;
        const Pattern pattern = pattern_at(at, length);
        std::pair<const Reading*, u32> found{nullptr, NO_CASE};
        each_reading(table, leaf.reading, leaf.link, [&](const Reading& reading) {
            u32 letter_case = reading.flags & role ? case_of(table, reading, pattern, {&points_[at], length}) : NO_CASE;
            if (letter_case != NO_CASE) found = {&reading, letter_case};
            return letter_case != NO_CASE;
        });
        return found;
    }

    Buffer<Place> places_;
    Buffer<u32> points_;
    size_t count_ = 0, read_ = 0;
    Edge edges_[WINDOW][MAX_PIECE + 1];
    u32 depths_[WINDOW];  // how many edges each place has
};

}  // namespace lexicode
