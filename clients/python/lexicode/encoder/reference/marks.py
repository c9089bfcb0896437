"""Optional marks, such as vowel points and stress, as the steps that put them into a word."""

from collections.abc import Iterator

from lexicode.formats.sections import FIRST_MARK, MARKED, MAX_STEPS, SKIPS, STEP_BITS, STEP_SHIFT


def steps_in(modifiers: int) -> list[int]:
    return [modifiers >> STEP_SHIFT + STEP_BITS * number & (1 << STEP_BITS) - 1 for number in range(MAX_STEPS)]


def marking(text: str, optional: frozenset[str], marks: str) -> int | None:
    """The modifiers that put a text's optional characters back, if all are among `marks` and the steps are few."""
    if text[0] in optional or not optional.intersection(text) <= set(marks):
        return None
    steps = list(_steps(text, optional, marks))
    if len(steps) > MAX_STEPS:
        return None
    return MARKED | sum(step << STEP_SHIFT + STEP_BITS * number for number, step in enumerate(steps))


def _steps(text: str, optional: frozenset[str], marks: str) -> Iterator[int]:
    letters = 0  # since the last step
    for character in text:
        if character not in optional:
            letters += 1
            continue
        while letters > 1:
            skip = max(skip for skip in SKIPS if skip < letters)
            letters -= skip
            yield SKIPS.index(skip)
        yield FIRST_MARK + 2 * marks.index(character) + (letters == 0)
        letters = 0


def with_marks(text: str, modifiers: int, marks: str) -> str:
    marked = ""
    for step in steps_in(modifiers):
        mark, same_letter = divmod(step - FIRST_MARK, 2)
        letters = SKIPS[step] if step < FIRST_MARK else 1 - same_letter
        marked, text = marked + text[:letters] + ("" if step < FIRST_MARK else marks[mark]), text[letters:]
    return marked + text


def are_valid_steps(modifiers: int, length: int, marks: str) -> bool:
    """There is a first step, nothing follows an absent one, and each leaves the marks inside the form."""
    steps, at = steps_in(modifiers), 0
    if not marks or not steps[0] or modifiers >> STEP_SHIFT + STEP_BITS * MAX_STEPS:
        return False
    for last, step in zip([1, *steps], steps, strict=False):
        mark, same_letter = divmod(step - FIRST_MARK, 2)
        if step and (not last or mark >= len(marks)):
            return False
        if step < FIRST_MARK:
            at += SKIPS[step]
            if step and at >= length:
                return False
        elif last < FIRST_MARK if same_letter else (at := at + 1) > length:
            return False
    return True
