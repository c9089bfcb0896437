"""A release with a record of every kind, and the few writes that the storage tests make."""

from sqlalchemy import insert, select, update

from lexicode.formats import ids
from lexicode.formats import records as r
from lexicode.formats.release import member_name, serialize, write_release
from lexicode_registry import releases
from lexicode_registry.catalogue.directory import mint
from lexicode_registry.people.models import Proposal
from lexicode_registry.store import models

BUS, DOG, CHO, CONCEPT, ODD, VOWELS, OMNIBUS, PRINT = ids.STANDARD[:8]
# Each of these means something to COPY, to SQL or to a line reader.
AWKWARD = "\\N\t\n\r\\.\n\b\f\v\x1c\u2028'\"%s:x\\"


def tables():
    s = "sample"
    return {
        (r.Source, None): [r.Source(s, "MIT", "model", "Written for these tests", "")],
        (r.Language, None): [
            r.Language(t, n, "Latn", "ltr", "default") for t, n in [("en", "English"), ("vi", "Việt")]
        ],
        (r.Feature, None): [r.Feature("N", "pos", 1, ""), r.Feature("PL", "number", 2, "")],
        (r.Characters, None): [
            r.Characters(0, 31, "Cc", "Zyyy", "Control", "None", 0),
            r.Characters(97, 122, "Ll", "Latn", "Other", "None", 0),
        ],
        (r.Mapping, None): [r.Mapping(97, 0, 65, 0, 0)],
        (r.Merge, None): [r.Merge(0, 92, 0, ODD, s)],
        (r.Value, "en"): [r.Value("inflection", "N;PL")],
        (r.Unit, "und"): [
            r.Unit(ids.CONTROLS[0], "control", "PAD", 1, "active", 0, 0, s),
            r.Unit(CONCEPT, "concept", "", 1, "active", 0, 0, s),
            r.Unit(ODD, "group", AWKWARD, 1, "active", 0, 0, s),
        ],
        (r.Unit, "en"): [
            r.Unit(BUS, "lemma", "bus", 1, "active", 48, 0, s),
            r.Unit(DOG, "lemma", "dog", 1, "active", 51, 0, s),
            r.Unit(VOWELS, "class", "vowels", 1, "active", 0, 0, s),
            r.Unit(OMNIBUS, "lemma", "omnibus", 1, "deprecated", 20, 0, s),
        ],
        (r.Unit, "vi"): [r.Unit(CHO, "lemma", "chó", 1, "provisional", 50, 0, s)],
        (r.Unit, "zxx"): [r.Unit(PRINT, "lemma", "print", 1, "active", 60, 0, s)],
        (r.Form, "en"): [r.Form(BUS, "N;PL", 0, "buses", 40, 0, s), r.Form(DOG, "N;PL", 0, "dogs", 47, 0, s)],
        (r.Link, "en"): [
            r.Link(DOG, "concept", 1, CONCEPT, s),
            r.Link(VOWELS, "class", 1, 97, s),
            r.Link(OMNIBUS, "successor", 1, BUS, s),
        ],
        (r.Link, "vi"): [r.Link(CHO, "concept", 1, CONCEPT, s)],
        (r.Identifier, "und"): [r.Identifier(CONCEPT, "wikidata", "Q144", s)],
        (r.Note, "und"): [r.Note(97, "gloss", "the first letter", s)],
        (r.Note, "en"): [r.Note(BUS, "gloss", AWKWARD, s)],
        (r.Piece, "vi"): [r.Piece(97, 70, s), r.Piece(ODD, 10, s)],
        (r.ParadigmRule, "en"): [r.ParadigmRule("noun", "N;PL", 0, "", "s", s)],
        (r.Attachment, "en"): [r.Attachment("before", "the ", s)],
        (r.Respelling, "vi"): [r.Respelling("tone", "òa", "oà", s)],
    }


def written(folder, version="1.0.0", content=None, encoder=1):
    members = ((member_name(*key), serialize(rows)) for key, rows in (content or tables()).items())
    return write_release(folder, version, "15.0.0", members, encoder=encoder, preset=0)


def add_word(registry, text, **columns):
    with registry.writing() as connection:
        (unit,) = mint(connection)
        given = {"id": unit, "kind": "lemma", "language": "en", "status": "active", "source": "sample", **columns}
        connection.execute(insert(models.UNITS).values(text=text, key=text, **given))
    return unit


def add_form(registry, unit, variant, text):
    with registry.writing() as connection:
        form = {"unit": unit, "inflection": "N;PL", "variant": variant, "text": text, "source": "sample"}
        connection.execute(insert(models.FORMS).values(form))


def change_unit(registry, unit, **columns):
    with registry.writing() as connection:
        connection.execute(
            update(models.UNITS).where(models.UNITS.c.id == unit, models.in_epoch(models.UNITS)).values(columns)
        )


def propose(registry, title):
    proposal = {"author": "ana", "title": title, "description": "", "changes": [], "warnings": [], "fingerprint": title}
    with registry.engine.begin() as connection:
        return connection.scalar(insert(Proposal).values(proposal).returning(Proposal.id))


def held(registry, *columns, version=None):
    """Those columns of a table, in a release or else in the draft."""
    with registry.reading() as connection:
        epoch = releases.find(connection, version).epoch if version else None
        rows = connection.execute(select(*columns).where(models.in_epoch(columns[0].table, epoch)))
        return {tuple(row) if len(row) > 1 else row[0] for row in rows}


def versions(registry):
    with registry.reading() as connection:
        return [release.version for release in reversed(releases.published(connection))]
