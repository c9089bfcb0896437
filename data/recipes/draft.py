"""One language while it is being built: what the published release has of it, for the steps to change and add to."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from lexicode.formats import records
from lexicode.formats.release import Release


@dataclass(slots=True)
class DraftForm:
    inflection: str
    text: str
    zipf: int
    rank: int
    source: str


@dataclass(slots=True)
class DraftLink:
    relation: str
    position: int
    target: "DraftWord | int"  # a word of the same draft, or a published id
    source: str


@dataclass(slots=True, eq=False)
class DraftWord:
    """A unit with its forms and links. Within a cell, the order of `forms` is that of new variants."""

    kind: str
    text: str
    homograph: int
    status: str
    zipf: int
    rank: int
    source: str
    id: int = 0  # 0 unless it is published
    forms: list[DraftForm] = field(default_factory=list, repr=False)
    links: list[DraftLink] = field(default_factory=list, repr=False)


class LanguageDraft:
    def __init__(self, language: records.Language, history: Sequence[Release] = ()) -> None:
        """`history` has the published releases, oldest first."""
        self.language, self.tag = language, language.tag
        # New words get their ids in this order.
        self.words: dict[tuple[str, str, int], DraftWord] = {}
        self.sources: dict[str, records.Source] = {}
        self.paradigms: list[records.ParadigmRule] = []
        self.attachments: list[records.Attachment] = []
        # The published variant number of each unit, inflection and spelling, which it keeps for good.
        self.variants: dict[tuple[int, str, str], int] = {}
        for release in history:
            units, inflections, variants, texts, *_ = release.columns(records.Form, self.tag)
            self.variants.update(zip(zip(units, inflections, texts, strict=True), variants, strict=True))
        if history:
            self._read(history[-1])

    def _read(self, base: Release) -> None:
        by_id = {}
        for unit, kind, text, homograph, *facts in zip(*base.columns(records.Unit, self.tag), strict=True):
            status, zipf, rank, source = facts
            by_id[unit] = self.words[kind, text, homograph] = DraftWord(
                kind, text, homograph, status, zipf, rank, source, unit
            )
        forms = zip(*base.columns(records.Form, self.tag), strict=True)
        for unit, inflection, _, text, zipf, rank, source in forms:
            by_id[unit].forms.append(DraftForm(inflection, text, zipf, rank, source))
        for unit, relation, position, target, source in base.read(records.Link, self.tag):
            by_id[unit].links.append(DraftLink(relation, position, by_id.get(target, target), source))
        self.paradigms = base.read(records.ParadigmRule, self.tag)
        self.attachments = base.read(records.Attachment, self.tag)

    def cite(self, source: records.Source) -> str:
        """Put a source into the release's notice, and give the name by which facts refer to it."""
        self.sources[source.name] = source
        return source.name

    def find(self, text: str, kind: str = "lemma", homograph: int = 1) -> DraftWord | None:
        return self.words.get((kind, text, homograph))

    def add(
        self,
        text: str,
        source: str,
        kind: str = "lemma",
        status: str = "active",
        zipf: int = 0,
        rank: int = 0,
        homograph: int = 1,
    ) -> DraftWord:
        """A new word, or the one that has this identity, unchanged."""
        if (word := self.find(text, kind, homograph)) is None:
            word = self.words[kind, text, homograph] = DraftWord(kind, text, homograph, status, zipf, rank, source)
        return word

    def deprecate(self, word: DraftWord, successors: Sequence[DraftWord], source: str) -> None:
        """Retire a mistake. Its forms are withdrawn, and its concepts pass to its first successor."""
        concepts = [link for link in word.links if link.relation == "concept"]
        for heir in successors[:1]:
            held = {link.target for link in heir.links if link.relation == "concept"}
            heir.links += [link for link in concepts if link.target not in held]
        word.status, word.forms = "deprecated", []
        word.links = [DraftLink("successor", place, heir, source) for place, heir in enumerate(successors, 1)]
