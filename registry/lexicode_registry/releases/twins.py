"""A mirror's private word that a standard release now has: it is deprecated, with the standard one as its successor."""

from collections import defaultdict
from typing import Any

from sqlalchemy import ARRAY, Connection, Integer, any_, exists, insert, literal, select, update

from lexicode.formats import ids
from lexicode.words.tags import identity
from lexicode_registry.catalogue.vetting import matching_key
from lexicode_registry.store.models import LANGUAGES, LINKS, UNITS, in_epoch

_PRIVATE = UNITS.c.id >= ids.REGISTRY_PRIVATE.start


def succeed_twins(connection: Connection) -> None:
    """Two encodings of one spelling, such as `hoà` and `hòa`, are one word, and `grc-Grek` and `grc` one language."""
    succeeded = exists().where(LINKS.c.unit == UNITS.c.id, LINKS.c.relation == "successor", in_epoch(LINKS))
    words = select(UNITS.c.id, UNITS.c.kind, UNITS.c.language, UNITS.c.text, UNITS.c.homograph, UNITS.c.source).where(
        in_epoch(UNITS), UNITS.c.kind != "concept"
    )
    own = defaultdict(list)
    for word in connection.execute(words.where(_PRIVATE, ~succeeded)):
        own[_likeness(word)].append(word)

    links = {}
    languages = {language for _, language, *_ in own}
    languages |= {tag for tag in connection.scalars(select(LANGUAGES.c.tag)) if identity(tag) in languages}
    standard = words.where(~_PRIVATE, UNITS.c.language.in_(languages)).order_by(UNITS.c.id)
    for twin in connection.execute(standard, execution_options={"yield_per": 10_000}):
        for word in own.get(_likeness(twin), ()):
            if word.id not in links or word.text == twin.text:
                links[word.id] = {"unit": word.id, "target": twin.id, "source": word.source}
    if links:
        twins = UNITS.c.id == any_(literal(list(links), ARRAY(Integer)))
        connection.execute(update(UNITS).where(twins, in_epoch(UNITS)).values(status="deprecated"))
        connection.execute(insert(LINKS).values(relation="successor", position=1), list(links.values()))


def _likeness(word: Any) -> tuple[str, str, str, int]:
    return word.kind, identity(word.language), matching_key(word.text, word.language), word.homograph
