// Walks the trie of pieces from a vector of places at a time. Compiled for each target of lanes.hpp.
#include "lanes.hpp"
#include "passes.hpp"

namespace lexicode::LEXICODE_TARGET {
namespace {

// Takes the walks from a vector of places to their nodes at one depth, and returns whether any goes on.
[[gnu::always_inline]] inline bool descend(Section<Node> nodes, const u32* symbols, u32 length, u32 at,
                                           Matches& matches) {
    const u32 row = Matches::row_of(length);
    const u32* indexes = matches.nodes[row] + at;
    auto two = [&](u32 i) { return Block{load<u64>(nodes.data + indexes[i]), load<u64>(nodes.data + indexes[i + 1])}; };
    const auto [low, high] =
        unzip(of_blocks([&](u32 i) { return two(2 * i); }), of_blocks([&](u32 i) { return two(LANES / 2 + 2 * i); }));
    const Lanes symbol = (low >> Node::SYMBOL_SHIFT | high << (32 - Node::SYMBOL_SHIFT)) & 0xFFFF;
    const Lanes found = Lanes((symbol == load(symbols + at + length - 1)) & (load<Signed>(indexes) > 0));
    const Lanes costs = load(symbols + at - 1) == Matches::END ? high << (Node::LATER_SHIFT - Node::START_SHIFT) : high;
    store(matches.edges[row] + at, Matches::edge_of(costs >> (Node::LATER_SHIFT - 32) & found, row));
    store(matches.depths + at, load(matches.depths + at) - found);
    if (length == MAX_PIECE) return false;
    const Signed base = Signed(low & found & u32{Node::BASE_MASK}), child = base + load<Signed>(symbols + at + length);
    const Signed goes_on = (base > 0) & (child < int(nodes.last));
    return store(matches.nodes[row - 1] + at, child & goes_on), signs(goes_on);
}

}  // namespace

// All walks take a step before any takes the next, so that their waits for memory overlap. An ended one is at node 0.
void match_pieces(Section<Node> nodes, const u32* symbols, u32 count, Matches& matches) {
    static_assert(Matches::WINDOW / LANES <= 64);
    nodes.last = nodes.last < Node::BASE_MASK ? nodes.last : Node::BASE_MASK;
    u64 walking = 0;
    for (u32 at = 0; at < count; at += LANES) {
        const Signed child = load<Signed>(symbols + at) + int(nodes.data[0].base);
        store(matches.nodes[Matches::row_of(1)] + at, child & (child < int(nodes.last)));
        for (u32 length = 2; length <= Matches::SHORT; ++length)
            store(matches.edges[Matches::row_of(length)] + at, Matches::edge_of(Lanes{}, 0));
        store(matches.depths + at, Lanes{}), walking |= u64{1} << at / LANES;
    }
    for (u32 length = 1; walking; ++length)
        for (u64 left = walking; left; left &= left - 1) {
            const u32 vector = __builtin_ctzll(left);
            walking ^= u64{!descend(nodes, symbols, length, vector * LANES, matches)} << vector;
        }
}

}  // namespace lexicode::LEXICODE_TARGET
