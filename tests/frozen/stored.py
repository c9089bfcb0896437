"""Write what a user would store, by commands and public calls alone: python stored.py RELEASE.zip FOLDER

Run it with the version whose files are to be frozen. Once that version has shipped, its folder stays as it is.
"""

import json
import shutil
import subprocess
import sys
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

import lexicode
from lexicode.exchange import Exchange

TEXTS = [
    "On the table: Busses, a wombat and 2024 unhappy e-mails.\n",
    "Học sinh giỏi tiếng Việt; ich glaube die STRASSE, der Hund",
    "ශ්\u200dරී ලංකාව 我们是大学生 🦦 tuktuks",
    "    self.isLoading == cancellationToken(my_token):\r\n",
]
PROFILES = {
    "languages": "--languages vi,en",
    "size": "--size 512",
    "weights": "--size 512 --weights vi=9,en=0.5",
    "include": "--size 512 --include bus",
    "digits": "--digits 1",
    "surface": "--share surface",
    "concept": "--share concept",
    "split": "--split morphemes",
    "attach": "--attach",
    "markers": "--markers",
}


def run(command):
    return subprocess.check_output(command.split(), text=True)


def tokens(lock):
    return [[each.ids.tolist(), each.modifiers.tolist()] for each in lexicode.load(lock).encode_batch(TEXTS)]


def store_project(scratch):
    for name, options in PROFILES.items():
        run(f"lexicode pin --release release.zip --lock {name}.lock {options}")
    (scratch / "texts.jsonl").write_text("".join(json.dumps({"text": text}) + "\n" for text in TEXTS * 8))
    run("lexicode pin --release release.zip --lock fitted.lock --size 1024")
    run(f"lexicode fit {scratch}/texts.jsonl --lock fitted.lock --word quokka --control USER")
    run(f"lexicode corpus {scratch}/texts.jsonl --table fitted.lock --output corpus")
    (scratch / "text.txt").write_bytes("".join(TEXTS).encode())
    run(f"lexicode encode {scratch}/text.txt --table attach.lock --output tokens.txt")
    tokenizer = lexicode.load("attach.lock")
    portable = [Exchange(tokenizer).to_portable(tokenizer.encode(text)) for text in TEXTS]
    Path("portable.json").write_text(json.dumps(portable) + "\n")
    run("lexicode pin --lock bundled.lock --languages si --size 2000")


def store_mirror(scratch):
    where = f"--data-dir {scratch}/registry"
    (scratch / "words.csv").write_text("lemma,form,features,zipf\ntuktuk,tuktuks,N;PL,4\n")
    run(f"lexicode-registry load release.zip {where}")
    run(f"lexicode-registry import table {scratch}/words.csv --language en --source own --license MIT {where}")
    version, digest = run(f"lexicode-registry release --name acme {where}").split()
    run(f"lexicode-registry export release mirror.zip {where}")
    run(f"lexicode-registry backup mirror.dump {where}")
    run("lexicode pin --release mirror.zip --lock mirror.lock")
    return {"version": version, "digest": digest}


if __name__ == "__main__":
    release, folder = map(Path, sys.argv[1:])
    folder.mkdir()
    shutil.copyfile(release, folder / "release.zip")
    with chdir(folder), TemporaryDirectory() as name:
        store_project(Path(name))
        expected = {"texts": TEXTS, "mirror": store_mirror(Path(name))}
        expected["tokens"] = {lock.name: tokens(lock) for lock in sorted(Path().glob("*.lock"))}
        Path("expected.json").write_text(json.dumps(expected) + "\n")
