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
        for (size_t i = 0; i < rows.size(); ++i) {
            const Slot& slot = slots_[first_slot(packed[i])];
            const u32 code = slot.modifiers == packed[i] && slot.number ? slot.number - 1 : search(packed[i]);
            low[i] = u16(rows[i]), high[i] = code * pages + (rows[i] >> 16);
        }
    }

private:
    struct Slot {
        u64 modifiers;
        u32 number;  // its code plus 1, or 0 if the slot is free
    };

    size_t first_slot(u64 packed) const { return (packed ^ packed >> 32) * 0x9E3779B97F4A7C15 >> (64 - bits_); }

    Slot& slot_for(u64 packed) {
        size_t slot = first_slot(packed);
        while (slots_[slot].number && slots_[slot].modifiers != packed) slot = (slot + 1) % slots_.size();
        return slots_[slot];
    }

    [[gnu::noinline]] u32 search(u64 packed) {
        Slot& slot = slot_for(packed);
        if (slot.number) return slot.number - 1;
        modifiers.push_back(packed);
        slot = {packed, u32(modifiers.size())};
        if (4 * modifiers.size() > slots_.size()) {
            slots_.assign(size_t{1} << ++bits_, {});
            for (u32 code = 0; code < modifiers.size(); ++code) slot_for(modifiers[code]) = {modifiers[code], code + 1};
        }
        return u32(modifiers.size() - 1);
    }

    u32 bits_ = 12;
    std::vector<Slot> slots_{size_t{1} << bits_};
};

}  // namespace lexicode
