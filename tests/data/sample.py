"""A small recipe on the tiny release: Swahili from two lists and a wordnet, and Czech from a text. Model-written."""

from collections import defaultdict
from itertools import product

from lexicode.formats import records as r
from tests.tiny_release import SOURCE, tiny_tables, write_tiny_release

SOURCES = {"news": "counts", "web": "ranked", "chat": "counts", "stories": "text", "dictionary": "omw"}
VERBS = [
    "".join(parts) for parts in product(["ni", "tu", "wa"], ["na", "li", "ta"], ["soma", "penda", "fanya", "pika"])
]
NEWS = {
    **{"na": 9000, "Na": 400, "ya": 8000, "kwa": 5000, "mbwa": 300, "paka": 250, "kitabu": 240, "habari": 230},
    **{"Tanzania": 700, "tanzania": 9, "Lakini": 300, "lakini": 200, "LAKINI": 30, "Mwanzo": 100, "mwanzo": 8},
    **{"the": 40, "house": 5, "london": 5, "habarri": 20, "saaana": 50, "kitabu,": 30, "книга": 30, "xq": 1},
    **dict.fromkeys(VERBS, 60),
    **{"pikasoma": 1, "tulipa": 1},
}
FILES = {
    "lists/news/sw": "Form\tFrequency\n\n# A comment\n" + "".join(f"{word}\t{n}\n" for word, n in NEWS.items()),
    "lists/web/sw": "na\nya\nKWA\nkwa\nTanzania\nlakini\nhabari\ntulipa\n",
    "lists/chat/sw": "na 50\nya 40\njuma 30\nsawa 1\n",
    "lists/dictionary/sw": "# Sample\tswh\t\tMIT\n02084071-n\tswh:lemma\tmbwa\n02084071-n\tswh:lemma\tjibwa\n",
    "lists/stories/cs": "Je to příliš dobrý pes. " * 9 + "Ten příliš dobry pes. " * 3 + "A prilis. " * 3 + "Konec.",
    "languages/sw.toml": 'name = "Swahili"\nscripts = ["Latn"]\n'
    '[sources]\nnews = "sw"\nweb = "sw"\nchat = "sw"\ndictionary = "sw"\n',
    "languages/cs.toml": 'name = "Czech"\nscripts = ["Latn"]\n[sources]\nstories = "cs"\n',
    "languages/de.toml": 'name = "German"\nscripts = ["Latn"]\n[words]\nmost = 0\n',
    "respellings.toml": '[sets.sharp-s]\nrule = "ligature"\npairs = [["ß", "ss"]]\n[languages]\nde = ["sharp-s"]\n',
    "sources.toml": "".join(
        f'[{name}]\nfolder = "lists/{name}"\nformat = "{kind}"\ncased = {str(name != "chat").lower()}\n'
        f'license = "MIT"\nmethod = "corpus"\ncredit = "The sample\'s {name}"\n'
        for name, kind in SOURCES.items()
    ),
    "recipe.toml": 'version = "2.0.0"\nencoder = 2\nbase = "base"\n',
}


def write_recipe(folder):
    tables = defaultdict(list, tiny_tables())
    (dog,) = (unit.id for unit in tables[r.Unit, "und"] if (unit.kind, unit.text) == ("concept", "dog"))
    tables[r.Identifier, "und"].append(r.Identifier(dog, "wn30", "02084071-n", SOURCE))
    write_tiny_release(folder / "base", tables=tables)
    for name, text in FILES.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, "utf-8")
    return folder
