"""Write the frozen lock, extension and shard of the current formats: python -m tests.client.freeze

Once a format has shipped, its folder stays as it is for good. A new format gets a new folder.
"""

import json
import shutil
import tempfile
from pathlib import Path

from lexicode import Profile, load
from lexicode.corpus import encode_corpus, shard
from lexicode.formats import lockfile
from lexicode.formats.extension import Extension, OwnWord
from lexicode.pins import pinning, releases
from tests.tiny_release import write_tiny_release

FROZEN = Path(__file__).with_name("frozen")
TEXTS = [
    "On the table: Busses, a wombat and 2024 e-mails.\n",
    "Học sinh giỏi tiếng Việt; ich glaube die Straße",
    "ශ්\u200dරී ලංකාව 我们是大学生 🦦",
    "    self.isLoading == cancellationToken()\r\n",
]


def tokens(lock):
    return [[each.ids.tolist(), each.modifiers.tolist()] for each in load(lock).encode_batch(TEXTS)]


def freeze(folder, scratch):
    write_tiny_release(scratch / "release", encoder=1).pack(folder / "release.zip")
    extension = Extension((OwnWord("wombat", "en", 50),), {"bat": 45}, ("USER",))
    release, profile = releases.pin_release(folder / "release.zip"), Profile(size=4096, attach=True)
    pinning.pin_with(folder / "tiny.lock", release, profile, extension, folder / "tiny.fit")
    pinning.pin(folder / "seed.lock", releases.bundled("1.0.0"), Profile(), None)
    (scratch / "texts.jsonl").write_text("".join(json.dumps({"text": text}) + "\n" for text in TEXTS))
    encode_corpus(load(folder / "tiny.lock"), [scratch / "texts.jsonl"], folder / "corpus")
    expected = {"texts": TEXTS} | {name: tokens(folder / name) for name in ("tiny.lock", "seed.lock")}
    (folder / "expected.json").write_text(json.dumps(expected) + "\n")


if __name__ == "__main__":
    target = FROZEN / f"lock-{lockfile.FORMAT}-shard-{shard.FORMAT}"
    shutil.rmtree(target, ignore_errors=True)
    target.mkdir(parents=True)
    with tempfile.TemporaryDirectory() as name:
        freeze(target, Path(name))
