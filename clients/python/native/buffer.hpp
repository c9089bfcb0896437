// Memory: growable, not cleared first and fit to hand to numpy; or fixed, for a cache.
#pragma once

#include <sys/mman.h>

#include <cstdlib>
#include <new>
#include <utility>

#include "table.hpp"

namespace lexicode {

template <class T>
class Buffer {
public:
    Buffer() = default;
    Buffer(Buffer&& other) noexcept { *this = std::move(other); }
    Buffer& operator=(Buffer&& other) noexcept {
        std::swap(data_, other.data_), std::swap(capacity_, other.capacity_);
        return *this;
    }
    ~Buffer() { std::free(data_); }

    T* data() const { return data_; }
    T& operator[](size_t index) const { return data_[index]; }
    size_t capacity() const { return capacity_; }

    // Keeps what it holds.
    T* reserve(size_t count) {
        if (count > capacity_) [[unlikely]]
            resize(std::max(count, 2 * capacity_));
        return data_;
    }

    // The caller frees the result.
    T* release(size_t count) {
        resize(std::max<size_t>(count, 1));
        capacity_ = 0;
        return std::exchange(data_, nullptr);
    }

private:
    [[gnu::noinline]] void resize(size_t count) {
        void* moved = std::realloc(static_cast<void*>(data_), count * sizeof(T));
        if (!moved) throw std::bad_alloc();
        data_ = static_cast<T*>(moved), capacity_ = count;
#ifdef MADV_HUGEPAGE
        // Touching a large result a small page at a time takes a third as long as the encoding that fills it.
        auto address = reinterpret_cast<std::uintptr_t>(moved);
        if (count * sizeof(T) >= 4 << 20)
            madvise(reinterpret_cast<void*>(address & ~4095ul), count * sizeof(T) + (address & 4095), MADV_HUGEPAGE);
#endif
    }

    T* data_ = nullptr;
    size_t capacity_ = 0;
};

// Zeros for a cache, on large pages where the system has them, since its look-ups are scattered.
class LargePages {
public:
    explicit LargePages(size_t bytes)
        : size_(bytes + PAGE_BYTES),
          mapped_(mmap(nullptr, size_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)) {
        if (mapped_ == MAP_FAILED) throw std::bad_alloc();
#ifdef MADV_HUGEPAGE
        madvise(as<u8>(), bytes, MADV_HUGEPAGE);
#endif
    }
    LargePages(const LargePages&) = delete;
    ~LargePages() { munmap(mapped_, size_); }

    template <class T>
    T* as() const {
        return reinterpret_cast<T*>((reinterpret_cast<std::uintptr_t>(mapped_) + PAGE_BYTES - 1) & -PAGE_BYTES);
    }

private:
    static constexpr size_t PAGE_BYTES = 2 << 20;
    size_t size_;
    void* mapped_;
};

struct Tokens {
    Buffer<u32> rows;
    Buffer<u64> modifiers;
    size_t count = 0;

    void reserve(size_t more) { rows.reserve(count + more), modifiers.reserve(count + more); }
    void push(u32 row, u64 packed) { rows[count] = row, modifiers[count++] = packed; }
};

}  // namespace lexicode
