// Many texts, or one large one, on several threads. Threads live for one call, so a later fork finds none.
#pragma once

#include <atomic>
#include <exception>
#include <memory>
#include <thread>
#include <vector>

#include "encoder.hpp"

namespace lexicode {

// Lends encoders or decoders to threads, so that their caches stay warm. It takes no lock that a fork could keep.
template <class Worker>
class Pool {
public:
    explicit Pool(const Table& table) : table_(table) {}
    ~Pool() {
        for (auto& place : idle_) delete place.load();
    }

    template <class Work>
    void lend(Work work) {
        std::unique_ptr<Worker> worker;
        for (size_t i = 0; i < idle_.size() && !worker; ++i) worker.reset(idle_[i].exchange(nullptr));
        if (!worker) worker = std::make_unique<Worker>(table_);
        work(*worker);
        if (worker->is_bloated()) return;
        for (size_t i = 0; i < idle_.size() && worker; ++i) worker.reset(idle_[i].exchange(worker.release()));
    }

private:
    const Table& table_;
    std::array<std::atomic<Worker*>, 64> idle_{};
};

struct Encoders : Pool<Encoder> {
    using Pool::Pool;

    // `work` receives a function that encodes one text.
    template <class Work>
    void lend(const Options& options, Work work) {
        Pool::lend([&](Encoder& encoder) {
            work([&](const Text& text, Tokens& out) { encoder.encode(text, options, out); });
        });
    }
};

template <class Work>
void in_parallel(size_t count, Work work) {
    std::vector<std::exception_ptr> errors(count);
    auto guarded = [&](size_t i) {
        try {
            work(i);
        } catch (...) {
            errors[i] = std::current_exception();
        }
    };
    std::vector<std::thread> threads;
    for (size_t i = 1; i < count; ++i) {
        try {
            threads.emplace_back(guarded, i);
        } catch (const std::system_error&) {
            guarded(i);
        }
    }
    guarded(0);
    for (auto& thread : threads) thread.join();
    for (auto& error : errors)
        if (error) std::rethrow_exception(error);
}

constexpr size_t MIN_SHARE = 1 << 15;

// Returns all the tokens in one run, and writes where those of each text end.
inline Tokens encode_all(Encoders& encoders, std::span<const Text> texts, const Options& options, size_t threads,
                         std::int64_t* ends) {
    struct Part {
        Text text;
        size_t index;
    };
    struct alignas(128) Share {
        std::vector<Part> parts;
        Tokens tokens;
        size_t offset = 0;
    };
    size_t total = 0, dealt = 0;
    for (const Text& text : texts) total += text.length;
    std::vector<Share> shares(std::clamp<size_t>(total / MIN_SHARE, 1, threads));
    const size_t quota = total / shares.size() + 1;
    for (size_t index = 0; index < texts.size(); ++index) {
        size_t at = 0, stop;
        do {
            stop = texts[index].next_line(std::min(texts[index].length, at + quota - dealt % quota));
            shares[dealt / quota].parts.push_back({texts[index].slice(at, stop), index});
            dealt += stop - at;
        } while ((at = stop) < texts[index].length);
    }

    std::vector<std::vector<size_t>> counts(shares.size());
    in_parallel(shares.size(), [&](size_t i) {
        shares[i].tokens.reserve((i ? quota : total) / 3);
        std::vector<size_t> own;
        encoders.lend(options, [&](auto encode) {
            for (const Part& part : shares[i].parts)
                encode(part.text, shares[i].tokens), own.push_back(shares[i].tokens.count);
        });
        counts[i] = std::move(own);
    });

    size_t count = 0;
    for (size_t i = 0; i < shares.size(); count += shares[i++].tokens.count) {
        shares[i].offset = count;
        for (size_t part = 0; part < counts[i].size(); ++part)
            ends[shares[i].parts[part].index] = std::int64_t(count + counts[i][part]);
    }
    Tokens all = std::move(shares[0].tokens);
    all.reserve(count - all.count), all.count = count;
    in_parallel(shares.size(), [&](size_t slice) {
        for (const Share& share : std::span(shares).subspan(1)) {
            size_t begin = share.tokens.count * slice / shares.size(),
                   end = share.tokens.count * (slice + 1) / shares.size();
            std::copy_n(share.tokens.rows.data() + begin, end - begin, all.rows.data() + share.offset + begin);
            std::copy_n(share.tokens.modifiers.data() + begin, end - begin,
                        all.modifiers.data() + share.offset + begin);
        }
    });
    return all;
}

}  // namespace lexicode
