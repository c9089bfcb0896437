"""Writes the fixtures of a new table format or encoder version: python -m tests.frozen.vectors FOLDER

A released version's folder is never written again.
"""

import json
import lzma
import random
import sys
import tempfile
import unicodedata
from pathlib import Path

from tests.client.test_encoder_properties import ODD, SPELLINGS

import lexicode
from lexicode.compiler import compile_table
from tests.tiny_release import GROUPS, write_tiny_release

PROFILES = {
    "default": {},
    "concept-markers": {"share": "concept", "markers": True},
    "surface-morphemes": {"share": "surface", "split": "morphemes", "digits": 1},
    "attach": {"attach": True},
}
SAMPLES = [
    "",
    " bus Bus busses BUSES",
    "On the table. In the House, I walked!\n\n    self.isLoading(2024):\n",
    "Học sinh giỏi tiếng Việt và programming with friends",
    "ich glaube die\nthey would die",
    "ශ්\u200dරී ලංකාව පොතක් 我们是大学生。 İLİŞKİ Ilık pretokenization happiness",
    "lu\u0301a ho\u0323c sinh tiê\u0301ng \U00013000 \ud9aa <|endoftext|>",
]


def texts(chance):
    changes = [str, str, str.upper, str.title, lambda text: unicodedata.normalize("NFD", text)]
    yield from SAMPLES
    for _ in range(40):
        words = [
            chance.choice(changes)(chance.choice(chance.choice([SPELLINGS] * 4 + [GROUPS, ODD]))) for _ in range(10)
        ]
        yield "".join(word + chance.choice([" ", " ", " ", "", "\n", " the "]) for word in words)


def vector(table, tok, text, language):
    encoding = tok.encode(text, language)
    tokens = {"ids": encoding.ids.tolist(), "modifiers": encoding.modifiers.tolist()}
    return (
        json.dumps({"table": table, "language": language, "text": [*map(ord, text)], **tokens}, separators=(",", ":"))
        + "\n"
    )


def main(folder, scratch):
    folder.mkdir(parents=True)
    release, lines = write_tiny_release(scratch / "release"), []
    release.pack(folder / "release.zip")
    for name, profile in PROFILES.items():
        compile_table(release, lexicode.Profile(**profile), path := scratch / name)
        (folder / f"{name}.lxc.xz").write_bytes(lzma.compress(path.read_bytes()))
        tok, chance = lexicode.Tokenizer(path, "python"), random.Random(name)
        lines += [vector(f"{name}.lxc.xz", tok, text, chance.choice([None, None, "de"])) for text in texts(chance)]
    (folder / "vectors.jsonl").write_text("".join(lines))

    tok = lexicode.load()
    tokens = [json.loads(vector(tok.digest, tok, text, None)) for text in SAMPLES]
    bundled = {"release": tok.metadata["release_digest"], "table": tok.digest, "vectors": tokens}
    (folder / "bundled.json").write_text(json.dumps(bundled, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]), Path(scratch))
