"""The length of `export`'s tokens, against BPEs of the same size that are trained on real text.

python -m benchmarks.exporting --language en en.train.txt en.test.txt [--language ...]
"""

import argparse
import tempfile
from pathlib import Path

from tokenizers import Regex, Tokenizer, models, pre_tokenizers, trainers

from lexicode import stock
from lexicode.inputs.documents import InputOptions, read_texts
from lexicode.stock import splitting

WORDS = r" ?[\p{L}\p{M}\x{200c}\x{200d}]+| ?\p{N}{1,3}| ?[^\s\p{L}\p{N}]+|\s+"


def trained(text: list[str], size: int, rule: str) -> Tokenizer:
    tokenizer, to_bytes = Tokenizer(models.BPE()), pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False)
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence([pre_tokenizers.Split(Regex(rule), "isolated"), to_bytes])
    trainer = trainers.BpeTrainer(vocab_size=size, initial_alphabet=to_bytes.alphabet(), show_progress=False)
    tokenizer.train_from_iterator(text, trainer)
    return tokenizer


def exported(languages: list[str], size: int, release: str, text: list[str] | None) -> Tokenizer:
    with tempfile.TemporaryDirectory() as folder:
        stock.export(folder, languages=languages, size=size, release=release, text=text)
        return Tokenizer.from_file(str(Path(folder, "tokenizer.json")))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--language", nargs=3, action="append", required=True, metavar=("TAG", "TRAIN", "TEST"))
    parser.add_argument("--release", default="latest")
    parser.add_argument("--size", type=int, default=32_000)
    parser.add_argument("--characters", type=int, default=3_000_000, help="of each language, to train on")
    given = parser.parse_args()
    tags = [tag for tag, _, _ in given.language]
    text = ["".join(read_texts([train]))[: given.characters] for _, train, _ in given.language]
    tests = [list(read_texts([test], InputOptions(documents="line"))) for _, _, test in given.language]
    tokenizers = {
        "BPE of words": trained(text, given.size, WORDS),
        "BPE with `export`'s rule": trained(text, given.size, *splitting.RULES[splitting.PHRASES]),
        "`export`": exported(tags, given.size, given.release, None),
        "`export --text`": exported(tags, given.size, given.release, text),
    }
    lengths = {name: [sum(map(len, each.encode_batch(test))) for test in tests] for name, each in tokenizers.items()}
    print(f"| | {' | '.join(tags)} |\n|---|{'---:|' * len(tags)}")
    for name, own in lengths.items():
        ratios = (length / plain for length, plain in zip(own, lengths["BPE of words"], strict=True))
        print(f"| {name} | {' | '.join(f'{ratio:.3f}' for ratio in ratios)} |")


if __name__ == "__main__":
    main()
