// Optional marks, such as vowel points and stress, as the steps that put them into a word.
#pragma once

#include "text.hpp"

namespace lexicode {

// A step passes some letters, and then may put down a mark.
struct Step {
    u32 value;

    Step(u64 packed, u32 number) : value(packed >> (STEP_SHIFT + STEP_BITS * number) & ((1 << STEP_BITS) - 1)) {}
    bool places() const { return value >= FIRST_MARK; }
    u32 letters() const { return places() ? ~value & 1 : SKIPS[value]; }
    u32 mark() const { return (value - FIRST_MARK) / 2; }
};
static_assert(FIRST_MARK + 2 * MAX_MARKS == 1 << STEP_BITS);

// The modifiers that put a text's optional characters back, or 0 if the language lacks one or they need too many steps.
inline u64 marking(const Table& table, const Text& text, const Language& language) {
    u64 packed = MARKED;
    u32 steps = 0, letters = 0;
    auto add = [&](u64 value) {
        if (steps++ < MAX_STEPS) packed |= value << (STEP_SHIFT + STEP_BITS * (steps - 1));
    };
    for (size_t at = 0; at < text.length; ++at) {
        if (!character(table, text[at]).optional) {
            ++letters;
            continue;
        }
        const size_t mark = std::find(language.marks, language.marks + MAX_MARKS, text[at]) - language.marks;
        if (mark >= language.mark_count()) return 0;
        for (u32 skip = FIRST_MARK - 1; skip; --skip)
            for (; letters > SKIPS[skip]; letters -= SKIPS[skip]) add(skip);
        add(FIRST_MARK + 2 * mark + (letters == 0)), letters = 0;
    }
    return steps <= MAX_STEPS ? packed : 0;
}

// `text` has room for MAX_STEPS more. Returns its new length.
inline u32 insert_marks(u64 packed, const Language& language, u32* text, u32 length) {
    for (u32 number = 0, at = 0; number < MAX_STEPS; ++number) {
        const Step step(packed, number);
        at = std::min(at + step.letters(), length);
        if (!step.places()) continue;
        std::copy_backward(text + at, text + length, text + length + 1);
        text[at++] = valid(language.marks[step.mark()]), ++length;
    }
    return length;
}

// There is a first step, nothing follows an absent one, and each leaves the marks inside the form.
inline bool are_valid_steps(u64 packed, u32 length, const Language& language) {
    if (!language.mark_count() || !Step(packed, 0).value || packed >> (STEP_SHIFT + STEP_BITS * MAX_STEPS))
        return false;
    for (u32 number = 0, at = 0; number < MAX_STEPS; ++number) {
        const Step step(packed, number);
        if (!step.value) return !(packed >> (STEP_SHIFT + STEP_BITS * number));
        at += step.letters();
        if (at + !step.places() > length || (step.places() && step.mark() >= language.mark_count())) return false;
        if (!step.letters() && !(number && Step(packed, number - 1).places())) return false;
    }
    return true;
}

}  // namespace lexicode
