"""Writes the fixtures of the newest encoder version. Those of a released version are never written again.

python -m tests.frozen.vectors            a small release, its tables and their vectors
python -m tests.frozen.vectors bundled    the digests and some tokens of the newest release's default table
python -m tests.frozen.vectors dictionary  a small dictionary, and what it answers
"""

import json
import lzma
import random
import sys
import tempfile
from pathlib import Path

import lexicode
from lexicode.compiler import compile_table
from lexicode.formats import dictionary
from lexicode.formats.versions import ENCODERS
from tests.client.encoder.sample import random_text, write_sample_release

FOLDER = Path(__file__).parent / f"encoder-{ENCODERS[-1]}"
PROFILES = {
    "default": {"weights": {"it": 0, "ja": 0}},
    "concept-markers": {"share": "concept", "markers": True},
    "surface-morphemes": {"share": "surface", "split": "morphemes", "digits": 1},
    "attach": {"attach": True},
}
SAMPLES = [
    "",
    " bus Bus busses BUSES",
    "On the table. In the House, I walked!\n\n    self.isLoading(2024):\n\t\tsnake_case\r\n",
    "Học sinh giỏi tiếng Việt và programming with friends",
    "ich glaube die\nthey would die\nIl est parti en été\nMi casa es grande",
    "Waren wir dort? Wir sehen die Waren, z. B. Fussball (z.B.).\nHe moved to the US, e.g., then.\nTELL US MORE",
    "स\u095cक जमीन مَدْرَسَة مدرسـة مُعَلِّم доро\u0301га ｶﾒﾗ ＤＶＤ ท\u0e4d\u0e32งาน noeud qxpenzv",
    "ශ්\u200dරී ලංකාව පොතක් 我们是大学生。 İLİŞKİ Ilık pretokenization happiness",
    "lu\u0301a ho\u0323c sinh tiê\u0301ng \U00013000 \ud9aa <|endoftext|>",
]
IN_LANGUAGES = [
    ("The Busses went to well-known houses, unglorbed.", "en"),
    ("Waren wir in den Häusern? Fussball und Katzenhäuser, z. B.", "de"),
    ("Học sinh giỏi tiếng Việt", "vi"),
    ("ශ්\u200dරී ලංකාව පොතක්", "si"),
    ("我们是大学生。", "zh"),
    ("İLİŞKİ Ankara'da", "tr"),
    ("مَدْرَسَة مدرسـة", "ar"),
]
# Its second passage starts at the last comma, and knows nothing of the German before it.
LONG_LINE = "ich glaube die Katze ist weg, " * 137 + "in"


def vector(table, tok, text, language):
    encoding = tok.encode(text, language)
    tokens = {"ids": encoding.ids.tolist(), "modifiers": encoding.modifiers.tolist()}
    return {"table": table, "language": language, "text": [*map(ord, text)], **tokens}


def line(value):
    return json.dumps(value, separators=(",", ":")) + "\n"


def write_small(scratch):
    FOLDER.mkdir()
    release, vectors = write_sample_release(scratch / "release"), []
    release.pack(FOLDER / "release.zip")
    for name, profile in PROFILES.items():
        compile_table(release, lexicode.Profile(**profile), path := scratch / name)
        (table := FOLDER / f"{name}.lxc.xz").write_bytes(lzma.compress(path.read_bytes()))
        tok, chance = lexicode.Tokenizer(path, "python"), random.Random(name)
        vectors += [vector(table.name, tok, text, None) for text in SAMPLES + [LONG_LINE] * (name == "default")]
        vectors += [vector(table.name, tok, random_text(chance), chance.choice([None, None, "de"])) for _ in range(40)]
    (FOLDER / "vectors.jsonl").write_text("".join(map(line, vectors)))


def write_bundled():
    tok = lexicode.load(release="latest")
    vectors = [vector(tok.digest, tok, text, None) for text in SAMPLES]
    pins = {"version": tok.metadata["release"], "release": tok.metadata["release_digest"], "table": tok.digest}
    terms = [lexicode.dictionary(release="latest").terms(text, language) for text, language in IN_LANGUAGES]
    (FOLDER / f"bundled-{pins['version']}.json").write_text(line(pins | {"vectors": vectors, "terms": terms}))


def answers(words):
    held = [(text, language) for text, language in IN_LANGUAGES if language in words.languages]
    return [[words.terms(text, language), [*map(list, words.analyze(text, language))]] for text, language in held]


def write_dictionary(scratch):
    (folder := FOLDER.with_name(f"dictionary-{dictionary.FORMAT}")).mkdir()
    words = lexicode.dictionary(release=FOLDER / "release.zip")
    words.save(scratch / "words.lxd", words.languages)
    (folder / "words.lxd.xz").write_bytes(lzma.compress((scratch / "words.lxd").read_bytes()))
    (folder / "answers.json").write_text(line(answers(words)))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        if sys.argv[1:] == ["bundled"]:
            write_bundled()
        else:
            (write_dictionary if sys.argv[1:] == ["dictionary"] else write_small)(Path(folder))
