"""The languages of a passage, chosen together: the path that gains most, where each change of language has a cost."""

from collections.abc import Sequence
from typing import NamedTuple

FIRST_LANGUAGE = 1


class _Run(NamedTuple):
    """The best path so far that ends in one language, which it took up at word number `since`."""

    score: int
    since: int
    language: int

    def order(self) -> tuple[int, int, int]:
        return self.score, -self.since, -self.language


def choose_languages(
    evidence: Sequence[dict[int, int]], entry_costs: Sequence[int], switch_cost: int, hint: int
) -> list[int]:
    """One language for each word, given what each word gains for the languages that have it."""

    def entry_cost(language: int) -> int:
        return 0 if language == hint else entry_costs[language]

    best = _Run(-entry_cost(hint or FIRST_LANGUAGE), 0, hint or FIRST_LANGUAGE)
    runs: dict[int, _Run] = {}
    best_after: list[_Run] = []
    for number, gains in enumerate(evidence):
        for language, gain in gains.items():
            stayed = runs.get(language, _Run(-entry_cost(language), 0, language))
            switched = _Run(best.score - switch_cost - entry_cost(language), number, language)
            run = max(stayed, switched, key=_Run.order)
            runs[language] = run._replace(score=run.score + gain)
        best = max(best, *(runs[language] for language in gains), key=_Run.order)
        best_after.append(best)

    languages: list[int] = []
    while best_after:
        last = best_after[-1]
        languages[:0] = [last.language] * (len(best_after) - last.since)
        del best_after[last.since :]
    return languages
