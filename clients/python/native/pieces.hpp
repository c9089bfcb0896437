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
        Place* places = places_.reserve(count_ + length + 1) + count_;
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
            places[i] = {0, 0, capitals, found.symbol, u8(inside), u8(i ? CONTINUES : STARTS), 0};
            capitals += traits / CAPITAL & 1, second_last = last, last = traits;
        }
        places[length] = {0, 0, capitals, 0, 0, 0, 0};  // with no role: the end of a chunk
        count_ += length + 1;
    }

    void search(const Table& table) {
        for (size_t stop = count_; stop > 0;) {
            size_t first = stop > WINDOW ? stop - WINDOW : 0;
            match(table, &places_[first], u32(stop - first));
            relax(table, first, stop);
            stop = first;
        }
        for (size_t at = 0; at < count_; at += std::max(places_[at].choice & 255, 1u))
            __builtin_prefetch(&table.leaves[places_[at].choice >> 8]);
    }

    // Writes the pieces of the next chunk that was added, and returns their number.
    u32 next(const Table& table, Buffer<Piece>& pieces, size_t first) {
        size_t count = first;
        for (u32 length; places_[read_].role; read_ += length) {
            const u32 node = places_[read_].choice >> 8;
            length = places_[read_].choice & 255;
            Piece& piece = pieces.reserve(count + 1)[count];
            piece = {CHAR_ROW, points_[read_] << CELL_SHIFT, 0, NEUTRAL}, ++count;
            if (auto [reading, letter_case] = first_piece(table, table.leaves[node], read_, length); reading)
                piece = {reading->row, reading->cell | letter_case << CASE_SHIFT, reading->flags & CLAIMS ? node : 0,
                         reading->language};
        }
        return ++read_, u32(count - first);
    }

private:
    static constexpr u32 WINDOW = 128;

    struct Place {
        u64 best;      // the cost from here to the end of the chunk, with the penalty for cutting here
        u32 choice;    // node and length of the first piece on that path; node 0 is a character with no row
        u32 capitals;  // before here
        u16 symbol;
        u8 inside, role;
        u32 edges;
    };
    struct Edge {
        u32 choice, cost;
    };
    struct Walk {
        u32 start, node;
    };

    // Walks the trie from every start at once, a level at a time, so that the cache misses of a level overlap.
    void match(const Table& table, Place* __restrict places, u32 starts) {
        const Node* const nodes = table.nodes.data;
        const size_t last = table.nodes.last, root = nodes[0].base;
        Walk walks[WINDOW + 1];
        size_t alive = 0;
        for (u32 i = 0; i < starts; ++i)
            walks[alive] = {i, u32(std::min(root + places[i].symbol, last))}, alive += places[i].symbol != 0;
        for (u32 length = 1; alive && length <= MAX_PIECE; ++length) {
            const size_t level = std::exchange(alive, 0);
            for (size_t i = 0; i < level; ++i) {
                const auto [start, index] = walks[i];
                const u64 node = std::bit_cast<u64>(nodes[index]), base = node & 0x7FFFFF;
                Place* place = places + start;
                const u32 found = u16(node >> 24) == place[length - 1].symbol, next = place[length].symbol;
                const u32 cost = node >> (place->role == STARTS ? 40 : 52) & 4095, edges = place->edges;
                edges_[edges][start] = {index << 8 | length, cost};
                place->edges = edges + (found & (cost != 0));
                const size_t goes_on = found & (base != 0) & (next != 0),
                             child = std::min<size_t>(base + next, last) & -goes_on;
                __builtin_prefetch(nodes + child);
                walks[alive] = {start, u32(child)}, alive += goes_on;
            }
        }
    }

    // The cheapest way on from each place; on a tie, the longest piece.
    void relax(const Table& table, size_t first, size_t stop) {
        const u64 bare_cost = table.settings.bare_cost, cluster_cost = table.settings.cluster_cost;
        for (size_t at = stop; at-- > first;) {
            Place* place = &places_[at];
            if (!place->role) continue;
            u64 best = bare_cost + place[1].best;
            u32 choice = 1;
            for (u32 i = 0; i < place->edges; ++i) {
                auto [edge, cost] = edges_[i][at - first];
                u32 length = edge & 255;
                u64 total = cost == CAPITALS_ONLY ? ~u64{0} : cost + place[length].best;
                if (u32 capitals = place[length].capitals - place->capitals) [[unlikely]] {
                    bool titled =
                        capitals == 1 && place[1].capitals != place->capitals && table.nodes.data[edge >> 8].titled;
                    if (!titled) {
                        const Reading* reading = first_piece(table, table.leaves[edge >> 8], at, length).first;
                        total = reading ? reading->cost + place[length].best : ~u64{0};
                    }
                }
                choice = total <= best ? edge : choice;
                best = std::min(best, total);
            }
            place->best = best + place->inside * cluster_cost, place->choice = choice;
        }
    }

    std::pair<const Reading*, u32> first_piece(const Table& table, const Leaf& leaf, size_t at, u32 length) const {
        const Place* place = &places_[at];
        u32 capitals = place[length].capitals - place->capitals;
        bool at_most_first = capitals <= 1 && place[1].capitals - place->capitals == capitals;
        Pattern pattern = at_most_first ? Pattern(capitals) : capitals == length ? CAPITALS : MIXED;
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
    Edge edges_[MAX_PIECE + 1][WINDOW];
};

}  // namespace lexicode
