"""Write the frozen fixtures: `python -m tests.registry.store.freeze identities`, or `database`.

Run it to add a fixture for a new release or a new schema. A fixture that has been published is never written again.
"""

import hashlib
import json
import sys
from itertools import groupby, repeat
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import text

from lexicode.formats import records
from lexicode.formats.release import Release
from lexicode_registry import releases
from lexicode_registry.admin.backups import back_up
from lexicode_registry.admin.startup import become_root
from lexicode_registry.people import accounts
from lexicode_registry.store.cluster import private_cluster
from lexicode_registry.store.database import Registry
from tests.registry.store import sample

FROZEN = Path(__file__).with_name("frozen")
BLOCK = 1 << 14


def identities(release, languages=None):
    """Each id with what it stands for, in order."""
    found = [(c, "character") for span in release.read(records.Characters) for c in range(span.first, span.last + 1)]
    for language in languages or release.folders:
        ids, kinds, texts, homographs, *_ = release.columns(records.Unit, language)
        found += zip(ids, kinds, repeat(language), texts, homographs, strict=False)
    return sorted(found)


def fingerprint(block):
    return hashlib.sha256(json.dumps(block).encode()).hexdigest()


def freeze_identities(release):
    """Ids are recorded in blocks, as runs, so that a later release may fill the gaps between them."""
    blocks = []
    for _, members in groupby(identities(release), lambda identity: identity[0] // BLOCK):
        block = list(members)
        runs = [[unit[0] for _, unit in run] for _, run in groupby(enumerate(block), lambda at: at[1][0] - at[0])]
        blocks.append({"runs": [[run[0], run[-1]] for run in runs], "sha256": fingerprint(block)})
    return {"version": release.version, "digest": release.digest, "blocks": blocks}


def changed_blocks(frozen, release, languages=None):
    """The first id of each frozen block in which the release drops or changes an identity."""
    now = {identity[0]: identity for identity in identities(release, languages)}
    return [
        block["runs"][0][0]
        for block in frozen["blocks"]
        if block["sha256"] != fingerprint([now.get(n) for first, last in block["runs"] for n in range(first, last + 1)])
    ]


def write_identities():
    frozen = freeze_identities(Release.bundled("latest"))
    (FROZEN / f"identities-{frozen['version']}.json").write_text(json.dumps(frozen) + "\n")


def write_database():
    """A root with two releases, history, an unreleased word, an account and a proposal."""
    with TemporaryDirectory() as scratch, private_cluster(Path(scratch)) as cluster:
        registry = Registry(cluster.url)
        registry.migrate()
        become_root(registry)
        first = releases.load(registry, sample.written(Path(scratch, "first")))
        sample.change_unit(registry, sample.BUS, zipf=30)
        second = releases.cut(registry)
        expected = {"digests": {made.version: made.digest for made in (first, second)}}
        expected |= {"last_id": sample.add_word(registry, "tram"), "proposal": sample.propose(registry, "Add van")}
        with registry.engine.begin() as connection:
            accounts.issue_token(connection, "ana", "reviewer")
            schema = connection.scalar(text("SELECT version_num FROM alembic_version"))
        back_up(registry, FROZEN / f"database-{schema}.dump")
        (FROZEN / f"database-{schema}.json").write_text(json.dumps(expected, indent=1) + "\n")
        registry.close()


if __name__ == "__main__":
    FROZEN.mkdir(exist_ok=True)
    {"identities": write_identities, "database": write_database}[sys.argv[1]]()
