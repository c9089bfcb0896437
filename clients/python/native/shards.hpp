// Splits tokens into the two parts that a shard stores. lexicode/corpus/shard.py owns the format.
#pragma once

#include <vector>

#include "table.hpp"

namespace lexicode {

// A shard's dictionary: the modifiers in the order in which they first came.
class ModifierCodes {
public:
    std::vector<u64> modifiers;

    void split(std::span<const u32> rows, const u64* packed, u32 pages, u16* low, u32* high) {
        for (size_t i = 0; i < rows.size(); ++i) low[i] = u16(rows[i]);
        const Slot* slots = slots_.data();
        for (size_t i = 0, bits = bits_; i < rows.size(); ++i) {
            Slot slot = slots[first_slot(packed[i], bits)];
            if (slot.modifiers != packed[i] || !slot.number) [[unlikely]]
                slot.number = search(packed[i]), slots = slots_.data(), bits = bits_;
            high[i] = (slot.number - 1) * pages + (rows[i] >> 16);
        }
    }

private:
    struct Slot {
        u64 modifiers;
        u32 number;  // its code plus 1, or 0 if the slot is free
    };

    static size_t first_slot(u64 packed, size_t bits) { return packed * 0x9E3779B97F4A7C15 >> (64 - bits); }

    Slot& slot_for(u64 packed) {
        size_t slot = first_slot(packed, bits_);
        while (slots_[slot].number && slots_[slot].modifiers != packed) slot = (slot + 1) & (slots_.size() - 1);
        return slots_[slot];
    }

    [[gnu::noinline]] u32 search(u64 packed) {
        Slot& slot = slot_for(packed);
        if (slot.number) return slot.number;
        modifiers.push_back(packed);
        slot = {packed, u32(modifiers.size())};
        if (8 * modifiers.size() > slots_.size()) {
            slots_.assign(size_t{1} << ++bits_, {});
            for (u32 code = 0; code < modifiers.size(); ++code) slot_for(modifiers[code]) = {modifiers[code], code + 1};
        }
        return u32(modifiers.size());
    }

    u32 bits_ = 14;
    std::vector<Slot> slots_{size_t{1} << bits_};
};

}  // namespace lexicode
