// Many texts, or one large one, on several threads. Threads live for one call, so a later fork finds none.
#pragma once

#include <atomic>
#include <exception>
#include <memory>
#include <mutex>
#include <shared_mutex>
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
            work();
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

// Whole lines of some texts, few enough for their tokens to stay in the processor's cache.
struct Task {
    static constexpr size_t LENGTH = 1 << 15;
    struct Part {
        Text text;
        size_t index;  // of the text
        size_t end;    // of its tokens among the task's
    };

    std::span<Part> parts;
    Tokens tokens;
    size_t offset = 0;
    bool is_done = false;
};

inline std::vector<Task> tasks_of(std::span<const Text> texts, std::vector<Task::Part>& parts) {
    std::vector<size_t> firsts{0};
    for (size_t index = 0, length = 0; index < texts.size(); ++index) {
        size_t at = 0, stop;
        do {
            if (length >= Task::LENGTH) firsts.push_back(parts.size()), length = 0;
            stop = texts[index].next_line(std::min(texts[index].length, at + Task::LENGTH));
            parts.push_back({texts[index].slice(at, stop), index, 0}), length += stop - at;
        } while ((at = stop) < texts[index].length);
    }
    firsts.push_back(parts.size());
    std::vector<Task> tasks(firsts.size() - 1);
    for (size_t i = 0; i < tasks.size(); ++i) tasks[i].parts = {parts.data() + firsts[i], parts.data() + firsts[i + 1]};
    return tasks;
}

// Puts the tasks' tokens in one run. No thread waits for a slower one: whichever fills a gap copies all that it held
// up.
class Gatherer {
public:
    Tokens all;

    Gatherer(std::span<Task> tasks, size_t expected) : tasks_(tasks) { all.reserve(expected); }

    // `spare` receives buffers that are free again, if there are any.
    void hand_in(Task& finished, Tokens& spare) {
        for (Task& task : place(finished)) {
            std::shared_lock stays(growing_);
            std::copy_n(task.tokens.rows.data(), task.tokens.count, all.rows.data() + task.offset);
            std::copy_n(task.tokens.modifiers.data(), task.tokens.count, all.modifiers.data() + task.offset);
            spare = std::exchange(task.tokens, {}), spare.count = 0;
        }
    }

private:
    std::span<Task> place(Task& finished) {
        std::lock_guard alone(placing_);
        finished.is_done = true;
        const size_t first = placed_;
        for (; placed_ < tasks_.size() && tasks_[placed_].is_done; ++placed_)
            tasks_[placed_].offset = all.count, all.count += tasks_[placed_].tokens.count;
        if (all.count > std::min(all.rows.capacity(), all.modifiers.capacity())) {
            std::lock_guard moves(growing_);
            all.reserve(0);
        }
        return tasks_.subspan(first, placed_ - first);
    }

    std::span<Task> tasks_;
    size_t placed_ = 0;
    std::mutex placing_;
    std::shared_mutex growing_;
};

// Returns all the tokens in one run, and writes where those of each text end.
inline Tokens encode_all(Encoders& encoders, std::span<const Text> texts, const Options& options, size_t threads,
                         std::int64_t* ends) {
    size_t total = 0;
    for (const Text& text : texts) total += text.length;
    if (threads == 1) {
        Tokens all;
        all.reserve(total / 3 + 1);
        encoders.lend(options, [&](auto encode) {
            for (const Text& text : texts) encode(text, all), *ends++ = std::int64_t(all.count);
        });
        return all;
    }
    std::vector<Task::Part> parts;
    std::vector<Task> tasks = tasks_of(texts, parts);
    Gatherer gatherer(tasks, total / 3 + 1);
    std::atomic<size_t> next = 0;
    in_parallel(std::min(threads, tasks.size()), [&] {
        encoders.lend(options, [&](auto encode) {
            Tokens tokens;
            for (size_t number; (number = next++) < tasks.size();) {
                for (Task::Part& part : tasks[number].parts) encode(part.text, tokens), part.end = tokens.count;
                tasks[number].tokens = std::exchange(tokens, {});
                gatherer.hand_in(tasks[number], tokens);
            }
        });
    });
    for (const Task& task : tasks)
        for (const Task::Part& part : task.parts) ends[part.index] = std::int64_t(task.offset + part.end);
    return std::move(gatherer.all);
}

}  // namespace lexicode
