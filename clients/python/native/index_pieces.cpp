// The double-array trie of pieces.
#include <deque>

#include "index.hpp"
#include "pieces.hpp"

namespace lexicode {
namespace {

constexpr size_t MAX_NODES = 1 << 23, TOP_LEVELS = 2, NARROW = 64;

class PieceIndex {
public:
    explicit PieceIndex(const Table& table) : table_(table) {}

    void add(const Listing& listing) {
        const size_t first = keys_.size();
        each_spelling(table_, listing, [&](u32* text, u32 length) {
            std::u16string key;
            for (u32 i = 0; i < length; ++i) text[i] = fold(table_, text[i]), key += character(table_, text[i]).symbol;
            if (!length || length > MAX_PIECE || std::find(keys_.begin() + first, keys_.end(), key) != keys_.end())
                return;
            Reading reading = reading_of(table_, listing, {text, length});
            if (!(reading.flags & CLAIMS) && table_.has_fragments(reading.row)) reading.cell |= FRAGMENT;
            candidates_.push_back({u32(keys_.size()), reading, order_of(listing, reading.cost)});
            keys_.push_back(key), irregular_.push_back(!(listing.shape & REGULAR));
        });
    }

    // The top levels, which every search visits, lie together. Below them a node lies near its parent, since a search
    // waits for memory at each step that leaves a cache line.
    void finish(Index& index, std::vector<Reading>& readings) {
        std::sort(candidates_.begin(), candidates_.end(), [&](const Candidate& a, const Candidate& b) {
            int order = keys_[a.key].compare(keys_[b.key]);
            return order ? order < 0 : a.order < b.order;
        });
        struct Subtree {
            size_t node, depth;
            std::span<const Candidate> run;
        };
        reach(0), used_[0] = true;
        std::vector<u16> symbols;
        std::vector<Subtree> children;
        for (std::deque<Subtree> queue{{0, 0, candidates_}}; !queue.empty();) {
            auto [node, depth, run] = queue.front();
            queue.pop_front();
            auto symbol = [&, depth = depth](const Candidate& c) {
                return keys_[c.key].size() > depth ? keys_[c.key][depth] : 0;
            };
            size_t own = std::ranges::find_if(run, symbol) - run.begin();
            if (own) set_leaf(node, run.first(own), readings);
            symbols.clear(), children.clear();
            for (size_t i = own, stop; i < run.size(); i = stop) {
                for (stop = i; stop < run.size() && symbol(run[stop]) == symbol(run[i]);) ++stop;
                symbols.push_back(u16(symbol(run[i])));
                children.push_back({symbols.back(), depth + 1, run.subspan(i, stop - i)});
            }
            if (symbols.empty()) continue;
            size_t base = place(symbols);
            nodes_[node].base = base;
            for (Subtree& child : children) child.node += base;
            queue.insert(depth < TOP_LEVELS ? queue.end() : queue.begin(), children.begin(), children.end());
        }
        nodes_.resize(end_ + 1), leaves_.resize(end_ + 1);
        store(index, "nodes", nodes_), store(index, "leaves", leaves_);
    }

private:
    void set_leaf(size_t node, std::span<const Candidate> run, std::vector<Reading>& readings) {
        auto cost = [&](u8 role) -> u32 {
            for (const Candidate& candidate : run)
                if (candidate.reading.flags & role && (candidate.reading.cases & 7) != NO_CASE)
                    return candidate.reading.cost;
            return 0;
        };
        nodes_[node].start_cost = cost(STARTS), nodes_[node].later_cost = cost(CONTINUES);
        nodes_[node].irregular =
            std::ranges::any_of(run, [&](const Candidate& candidate) { return irregular_[candidate.key]; });
        leaves_[node].link = link_readings(run, leaves_[node].reading, readings);
    }

    // A base at which all these children are free. Narrow nodes follow each other closely, and each width of the
    // others resumes where the last of that width fitted.
    size_t place(const std::vector<u16>& symbols) {
        const bool narrow = size_t(symbols.back() - symbols[0]) < NARROW;
        size_t& cursor = cursors_[narrow ? 0 : std::bit_width(symbols.size() - 1)];
        for (size_t first = std::max<size_t>(cursor, symbols[0] + 1);; ++first) {
            size_t base = first - symbols[0];
            reach(base + symbols.back());
            if (used_[first] || bases_[base] || std::ranges::any_of(symbols, [&](u16 s) { return used_[base + s]; }))
                continue;
            for (u16 symbol : symbols) used_[base + symbol] = true, nodes_[base + symbol].symbol = symbol;
            bases_[base] = true, end_ = std::max(end_, base + symbols.back() + 1);
            cursor = std::max(cursor, first - std::min<size_t>(first, narrow ? 8 : 64));
            return base;
        }
    }

    void reach(size_t node) {
        if (node + 1 < nodes_.size()) return;
        if (node + 1 >= MAX_NODES) throw std::invalid_argument("it has too many pieces");
        size_t size = 2 * node + 2;
        nodes_.resize(size), leaves_.resize(size), used_.resize(size), bases_.resize(size);
    }

    const Table& table_;
    std::vector<std::u16string> keys_;
    std::vector<bool> irregular_;  // of each key's form
    std::vector<Candidate> candidates_;
    std::vector<Node> nodes_;
    std::vector<Leaf> leaves_;
    std::vector<u8> used_, bases_;
    size_t cursors_[18] = {}, end_ = 1;
};

}  // namespace

void index_pieces(const Table& table, Index& index, std::vector<Reading>& readings) {
    PieceIndex pieces(table);
    each_listing(table, [&](const Listing& listing) {
        if (listing.form.roles & (STARTS | CONTINUES)) pieces.add(listing);
    });
    pieces.finish(index, readings);
}

}  // namespace lexicode
