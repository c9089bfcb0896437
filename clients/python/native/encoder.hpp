// Text to tokens. lexicode/encoder/reference/ is the specification; this gives the same tokens, a block at a time.
#pragma once

#include "attachments.hpp"
#include "decoder.hpp"
#include "lines.hpp"

namespace lexicode {

struct Options {
    u32 hint;
    bool trace;  // mark each piece's row with 1 + the language of its place, at TRACE_SHIFT
    const Passes* passes;
};

// One thread's working memory for one table. What it remembers changes its speed, never its tokens.
class Encoder {
public:
    explicit Encoder(const Table& table);

    void encode(const Text& text, const Options& options, Tokens& out);

    // Whether a very long line has grown its buffers past what is worth keeping.
    bool is_bloated() const { return longest_ > 32 * BLOCK || attacher_.capacity() > 32 * BLOCK; }

    static constexpr size_t MAX_BLOCK = size_t{1} << 30;

private:
    static constexpr size_t BLOCK = 4096, MAX_PASSAGE = 65536;

    size_t block_end(const Text& text, size_t at) const;
    size_t passages_end(const Text& text, size_t at) const;
    void encode_chunks();
    void encode_composed(const Text& text);
    void restore(const Text& text, u32 composed_length);

    const Table& table_;
    const Passes* passes_ = nullptr;
    Chunks chunks_{};
    Cache cache_{table_};
    Pieces pieces_;
    Words words_{table_, chunks_, cache_, pieces_};
    Phrases phrases_{table_, chunks_, cache_};
    Emitter emitter_{table_, chunks_, cache_, words_, pieces_};
    LinesByLastWord by_last_word_{table_, chunks_, emitter_};
    LinesByPath by_path_{table_, chunks_, cache_, words_, emitter_};
    Attacher attacher_;
    Buffer<u32> composed_, origins_;
    Tokens drafts_;
    size_t longest_ = 0;
};

}  // namespace lexicode
