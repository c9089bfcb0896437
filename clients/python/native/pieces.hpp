// Cuts the chunks that no word covers into their cheapest runs of pieces, many chunks at a time.
#pragma once

#include "passes.hpp"

namespace lexicode {

constexpr u32 JOINER = 0x200D;

class Pieces {
public:
    Pieces() { std::fill_n(matches_.nodes[Matches::BARE], Matches::WINDOW, NO_NODE); }

    void clear() { count_ = read_ = 0; }

    void add(const Table& table, const Text& text) {
        const u32 length = u32(text.length);
        const u64 outside = 1 << Matches::ROW_BITS, inside = outside * (1 + u16(table.settings.cluster_cost));
        Place* const places = places_.reserve(count_ + length + 1 + Matches::SHORT) + count_;
        u32* const points = points_.reserve(count_ + length + 1) + count_;
        u32* const symbols = symbols_.reserve(1 + count_ + length + MAX_PIECE + SPARE) + 1 + count_;
        u32 capitals = 0, joining = 0;
        text.visit([&, pages = table.pages, characters = table.characters](auto* data) {
            for (size_t i = 0; i < length; ++i) {
                const u32 c = points[i] = data[i];
                const Character& found = characters[size_t{pages[c / PAGE]} * PAGE + c % PAGE];
                const u32 traits = found.traits;
                symbols[i] = found.symbol ? found.symbol : Matches::UNKNOWN;
                places[i].best = traits & EXTENDS ? inside : outside, places[i].capitals = capitals;
                capitals += traits / CAPITAL, joining |= traits;
            }
        });
        if (joining & (LINKER | VIRAMA))
            for (u32 i = 1, last = traits_of(table, points[0]), second_last = 0; i < length; ++i) {
                const u32 traits = traits_of(table, points[i]);
                if (is_joined(second_last, last, traits)) places[i].best = inside;
                second_last = std::exchange(last, traits);
            }
        symbols[-1] = symbols[length] = Matches::END, places[length] = {0, 0, capitals};
        count_ += length + 1;
    }

    void search(const Table& table, const Passes& passes) {
        std::fill_n(&symbols_[1 + count_], SPARE + MAX_PIECE - 1, Matches::END);
        std::fill_n(&places_[count_], Matches::SHORT, Place{});
        for (size_t stop = count_; stop > 0;) {
            const size_t first = stop > Matches::WINDOW ? stop - Matches::WINDOW : 0;
            passes.match_pieces(table.nodes, &symbols_[1 + first], u32(stop - first), matches_);
            relax(table, first, stop);
            stop = first;
        }
        for (size_t at = 0; at < count_; at += length_in(places_[at].choice))
            __builtin_prefetch(&table.leaves[node_in(places_[at].choice)]);
    }

    // Writes the pieces of the next chunk that was added, and returns their number.
    u32 next(const Table& table, Buffer<Piece>& pieces, size_t first) {
        size_t count = first, at = read_;
        for (u32 length; symbols_[1 + at] != Matches::END; at += length) {
            const u32 node = node_in(places_[at].choice);
            length = length_in(places_[at].choice);
            Piece& piece = pieces.reserve(count + 1 + SPARE)[count];
            piece = {CHAR_ROW, points_[at] << CELL_SHIFT, 0, NEUTRAL}, ++count;
            if (auto [reading, letter_case] = first_piece(table, table.leaves[node], at, length); reading)
                piece = {reading->row, reading->cell | letter_case << CASE_SHIFT, reading->flags & CLAIMS ? node : 0,
                         reading->language};
        }
        return read_ = at + 1, u32(count - first);
    }

private:
    static constexpr u32 NO_NODE = 0xFFFFFF;  // of a character with no row; the last leaf, where it leads, is empty

    struct Place {
        u64 best;    // the penalty for cutting here, and after `relax` also the cost from here on, scaled as an edge's
        u32 choice;  // the first piece on that path: its row in the matches, above its node
        u32 capitals;  // before it in its chunk
    };
    static u32 node_in(u32 choice) { return choice & 0xFFFFFF; }
    static u32 length_in(u32 choice) { return MAX_PIECE - std::min(choice >> 24, MAX_PIECE - 1); }

    // A character's traits, with the joiner as a ninth.
    static constexpr u32 JOINS = 256;
    static u32 traits_of(const Table& table, u32 c) { return character(table, c).traits | (c == JOINER ? JOINS : 0); }

    // Whether a virama, with or without a joiner, holds a character in the cluster before it.
    static bool is_joined(u32 second_last, u32 last, u32 traits) {
        if (!(last & (LINKER | VIRAMA | JOINS))) return false;
        const bool conjunct = traits & CONSONANT && (last & LINKER || (last & JOINS && second_last & LINKER));
        return conjunct || (last & JOINS && second_last & VIRAMA) || (last & VIRAMA && second_last & JOINS);
    }

    // The cheapest way on from each place.
    [[gnu::noinline]] void relax(const Table& table, size_t first, size_t stop) {
        const u32 bare = Matches::edge_of(std::max<u32>(u16(table.settings.bare_cost), 1), Matches::BARE);
        Place* const places = places_.data() + first;
        for (u64 at = stop - first, onward = places[at].best; at-- > 0;) {
            Place* place = places + at;
            const u32 depth = matches_.depths[at];
            if (place->capitals != place[depth].capitals) [[unlikely]]
                price_capitals(table, first, u32(at));
            auto edge = [&](u32 length) { return matches_.edges[Matches::row_of(length)][at]; };
            u64 best = ~u64{0};
            for (u32 length = depth; length > Matches::SHORT; --length)
                best = std::min(best, edge(length) + place[length].best);
            for (u32 length = Matches::SHORT; length > 1; --length)
                best = std::min(best, edge(length) + place[length].best);
            best = std::min(best, std::min(edge(1), bare) + onward);
            const u32 row = best % (1 << Matches::ROW_BITS);
            onward = place->best += best - row, place->choice = row << 24 | matches_.nodes[row][at];
        }
    }

    // The trie's costs are those of pieces in lower case.
    [[gnu::noinline]] void price_capitals(const Table& table, size_t first, u32 at) {
        for (u32 length = 1; length <= matches_.depths[at]; ++length) {
            const u32 row = Matches::row_of(length), node = matches_.nodes[row][at];
            const Pattern pattern = pattern_at(first + at, length);
            if (pattern == PLAIN || (pattern != MIXED && !table.nodes[node].irregular)) continue;
            const Reading* reading = first_piece(table, table.leaves[node], first + at, length).first;
            matches_.edges[row][at] = Matches::edge_of<u32>(reading ? reading->cost : 0, row);
        }
    }

    Pattern pattern_at(size_t at, u32 length) const {
        const Place* place = &places_[at];
        const u32 capitals = place[length].capitals - place->capitals;
        const bool at_most_first = place[length].capitals == place[1].capitals;
        return at_most_first ? Pattern(capitals) : capitals == length ? CAPITALS : MIXED;
    }

    [[gnu::always_inline]] std::pair<const Reading*, u32> first_piece(const Table& table, const Leaf& leaf, size_t at,
                                                                      u32 length) const {
        const Role role = symbols_[at] == Matches::END ? STARTS : CONTINUES;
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
    Buffer<u32> points_, symbols_;  // the symbols start with an END
    size_t count_ = 0, read_ = 0;
    Matches matches_;
};

}  // namespace lexicode
