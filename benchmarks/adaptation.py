"""Five ways to bring a pretrained model with a tied head to a language, before and after equal training time.

    python -m benchmarks.adaptation WORK --english en.txt --language si si.train.txt si.test.txt [--language ...]

Each file has a sentence or a paragraph on a line. Times are CPU time. What is done is kept in WORK, so a run that was
stopped goes on where it was.
"""

import argparse
import json
import math
import random
import time
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

import peft
import torch
from tokenizers import Tokenizer, models, pre_tokenizers, trainers
from transformers import AutoModelForCausalLM, AutoTokenizer

from lexicode import stock
from lexicode.inputs.documents import InputOptions, read_texts
from lexicode.stock import material, splitting, vectors, vocabulary
from lexicode.stock.base import quietly
from lexicode.stock.bpe import Bpe

ARMS = ("base", "add_tokens", "continued BPE", "adapt", "adapt with text")
RATES = (3e-4, 1e-3, 3e-3)
BATCH = (2, 128)
TIMED_TOKENS = 16


class Arm:
    """The base with one way's tokenizer and new rows. The old rows are never trained."""

    def __init__(self, base: str, tokenizer: Tokenizer, rows: torch.Tensor) -> None:
        self.tokenizer, self.rows = tokenizer, torch.nn.Parameter(rows.float().clone())
        whole = AutoModelForCausalLM.from_pretrained(base, dtype=torch.bfloat16).requires_grad_(False)
        self.body, self.old, self.start = whole.model, whole.get_input_embeddings().weight, whole.config.eos_token_id

    def logits(self, tokens: torch.Tensor, **options: Any) -> tuple[torch.Tensor, Any]:
        rows, new = self.rows.bfloat16(), tokens >= len(self.old)
        inputs = self.old[tokens * ~new].index_put((new,), rows[tokens[new] - len(self.old)])
        with torch.autocast("cpu", torch.bfloat16):
            output = self.body(inputs_embeds=inputs, **{"use_cache": False} | options)
        hidden = output.last_hidden_state.bfloat16()
        return torch.cat([hidden @ self.old.T, hidden @ rows.T], -1).float(), output.past_key_values

    def nats(self, tokens: torch.Tensor) -> torch.Tensor:
        logits = self.logits(tokens[:, :-1])[0].flatten(0, 1)
        return torch.nn.functional.cross_entropy(logits, tokens[:, 1:].flatten(), reduction="sum")

    def encode(self, line: str) -> list[int]:
        return self.tokenizer.encode(line, add_special_tokens=False).ids

    @torch.no_grad()
    def bits_per_byte(self, lines: list[str]) -> float:
        nats = sum(self.nats(torch.tensor([[self.start, *self.encode(line)]])).item() for line in lines)
        return nats / math.log(2) / sum(len(line.encode()) for line in lines)

    @torch.no_grad()
    def tokens_a_second(self) -> float:
        """Greedy, one text at a time: the median step."""
        token, past, steps = torch.tensor([[self.start]]), None, []
        for _ in range(TIMED_TOKENS):
            began = time.process_time()
            logits, past = self.logits(token, use_cache=True, past_key_values=past)
            token = logits[:, -1:].argmax(-1)
            steps.append(time.process_time() - began)
        return 1 / sorted(steps)[len(steps) // 2]

    def train(self, lines: list[str], rate: float, seconds: float) -> int:
        """LoRA and the new rows, with Adam at a rate that falls to 0. Returns the number of steps."""
        torch.manual_seed(0)
        adapters = peft.LoraConfig(r=8, lora_alpha=16, target_modules=["q_proj", "v_proj", "down_proj"])
        self.body = peft.get_peft_model(self.body, adapters)
        trained = [self.rows, *(weight for weight in self.body.parameters() if weight.requires_grad)]
        optimizer, began, steps = torch.optim.Adam(trained, fused=True), time.process_time(), 0
        for batch in self._batches(lines):
            if (left := 1 - (time.process_time() - began) / seconds) <= 0:
                break
            steps += 1
            optimizer.param_groups[0]["lr"] = rate * left * min(1, steps / 3)
            optimizer.zero_grad()
            (self.nats(batch) / batch.numel()).backward()
            torch.nn.utils.clip_grad_norm_(trained, 1.0)
            optimizer.step()
        return steps

    def _batches(self, lines: list[str]) -> Iterator[torch.Tensor]:
        chance, held, size = random.Random(0), [], math.prod(BATCH)
        while True:
            for line in chance.sample(lines, len(lines)):
                held += [self.start, *self.encode(line)]
                while len(held) >= size:
                    yield torch.tensor(held[:size]).view(BATCH)
                    del held[:size]


class Benchmark:
    def __init__(self, given: argparse.Namespace) -> None:
        self.given, self.log = given, given.work / "results.jsonl"
        given.work.mkdir(exist_ok=True)
        self.results = [json.loads(line) for line in self.log.read_text().splitlines()] if self.log.exists() else []
        self.files = {tag: (train, test) for tag, train, test in given.language}
        self.base = AutoTokenizer.from_pretrained(given.model).backend_tokenizer
        self.old = AutoModelForCausalLM.from_pretrained(given.model).get_input_embeddings().weight.detach()
        self.english = lines_of(given.english)[: given.lines]

    def once(self, measure: Callable[[], dict[str, float]], **key: object) -> dict[str, Any]:
        for result in self.results:
            if key.items() <= result.items():
                return result
        self.results.append(key | measure())
        with self.log.open("a") as log:
            print(json.dumps(self.results[-1]), file=log)
        return self.results[-1]

    def arm(self, tag: str, name: str) -> Arm:
        folder = self.given.work / f"{tag} {name}"
        if not (folder / "rows.pt").exists():
            tokenizer, rows = self._make(name, tag, lines_of(self.files[tag][0]), folder)
            folder.mkdir(exist_ok=True)
            tokenizer.save(str(folder / "tokenizer.json"))
            torch.save(rows.clone(), folder / "rows.part")
            (folder / "rows.part").rename(folder / "rows.pt")
        tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        return Arm(self.given.model, tokenizer, torch.load(folder / "rows.pt"))

    def _make(self, name: str, tag: str, text: list[str], folder: Path) -> tuple[Tokenizer, torch.Tensor]:
        given = self.given
        if name == "base":
            return self.base, self.old[:0]
        if name.startswith("adapt"):
            own = text if name == "adapt with text" else None
            stock.adapt(
                given.model, folder, languages=[tag], add=given.add, text=own, release=given.release, force=True
            )
            rows = AutoModelForCausalLM.from_pretrained(folder).get_input_embeddings().weight.detach()
            return Tokenizer.from_file(str(folder / "tokenizer.json")), rows[len(self.old) :]
        tokenizer, pieces = (with_added_tokens if name == "add_tokens" else continued)(self.base, text, given.add)
        return tokenizer, torch.stack([self.old[each].float().mean(0) for each in pieces])

    def untrained(self, tag: str, name: str) -> dict[str, float]:
        arm, test = self.arm(tag, name), lines_of(self.files[tag][1])
        tokens = sum(len(arm.encode(line)) for line in test)
        speed = arm.tokens_a_second() * sum(map(len, test)) / tokens
        return {"added": len(arm.rows), "tokens": tokens, "characters_a_second": speed, **self._losses(arm, tag)}

    def rate(self, name: str) -> float:
        """The best in shorter runs on the first language, scored on the test's last lines, which nothing else uses."""
        tag, (train, test) = next(iter(self.files.items()))

        def trial(rate: float) -> dict[str, float]:
            arm = self.arm(tag, name)
            arm.train(lines_of(train), rate, self.given.seconds / 3)
            return {"bits": arm.bits_per_byte(lines_of(test)[-self.given.lines // 3 :])}

        def bits(rate: float) -> float:
            return float(self.once(lambda: trial(rate), stage="tuning", arm=name, rate=rate)["bits"])

        best = min(RATES, key=bits)
        beyond = {RATES[0]: RATES[0] / 3, RATES[-1]: RATES[-1] * 3}
        return min(best, beyond.get(best, best), key=bits)

    def trained(self, tag: str, name: str) -> dict[str, float]:
        rate, arm = self.rate(name), self.arm(tag, name)
        steps = arm.train(lines_of(self.files[tag][0]), rate, self.given.seconds)
        return {"rate": rate, "steps": steps, **self._losses(arm, tag)}

    def _losses(self, arm: Arm, tag: str) -> dict[str, float]:
        test = lines_of(self.files[tag][1])[: self.given.lines]
        return {"bits": arm.bits_per_byte(test), "english": arm.bits_per_byte(self.english)}

    def table(self) -> Iterator[str]:
        yield "| language | arm | tokens | bits per byte | trained | English | trained | characters a second | rate |"
        yield "|---|---|" + "---:|" * 7
        for tag in self.files:
            for name in ARMS:
                key = {"language": tag, "arm": name}
                before = self.once(lambda: self.untrained(tag, name), stage="untrained", **key)  # noqa: B023
                after = self.once(lambda: self.trained(tag, name), stage="trained", **key)  # noqa: B023
                base = self.once(dict, stage="untrained", language=tag, arm="base")
                cells = [before["tokens"] / base["tokens"], before["bits"], after["bits"]]
                cells += [before["english"] / base["english"], after["english"] / base["english"]]
                shown = " | ".join(f"{cell:.3f}" for cell in cells)
                yield f"| {tag} | {name} | {shown} | {before['characters_a_second']:.0f} | {after['rate']:.1g} |"


def with_added_tokens(base: Tokenizer, text: list[str], add: int) -> tuple[Tokenizer, list[list[int]]]:
    """The usual recipe: the first tokens of a BPE of the text that the base lacks, as added tokens."""
    own = Tokenizer(models.BPE())
    own.pre_tokenizer = pre_tokenizers.Sequence([pre_tokenizers.Metaspace(), pre_tokenizers.Punctuation()])
    own.train_from_iterator(text, trainers.BpeTrainer(vocab_size=3 * add, show_progress=False))
    words = [token.replace("▁", " ") for token in sorted(own.get_vocab(), key=own.token_to_id)]
    pieces = {word: base.encode(word, add_special_tokens=False).ids for word in words}
    new = [word for word in words if len(pieces[word]) > 1 and base.token_to_id(word) is None][:add]
    tokenizer = Tokenizer.from_str(base.to_str())
    tokenizer.add_tokens(new)
    return tokenizer, [pieces[word] for word in new]


def continued(base: Tokenizer, text: list[str], add: int) -> tuple[Tokenizer, list[list[int]]]:
    """The base's BPE continued on the text alone, by adapt's own builder and with its choice of splitting rule."""
    old, uses = Bpe.of(base), material.count_text(text, 200_000).uses
    uses = {word: count for word, count in uses.items() if not word.isascii() or any(map(str.isalpha, word))}
    new = vocabulary.build(splitting.choose(old, uses)[1], uses, add, most_digits=1)
    return Tokenizer.from_str(json.dumps(new.spec)), vectors.old_pieces(old, new)


@cache
def lines_of(path: str) -> list[str]:
    return list(read_texts([path], InputOptions(documents="line")))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("work", type=Path)
    parser.add_argument("--english", required=True)
    parser.add_argument("--language", nargs=3, action="append", required=True, metavar=("TAG", "TRAIN", "TEST"))
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M")
    parser.add_argument("--release", default="latest")
    parser.add_argument("--add", type=int, default=8000)
    parser.add_argument("--seconds", type=float, default=12, help="of training, for each arm")
    parser.add_argument("--lines", type=int, default=15, help="of each test, to measure loss on")
    with quietly():
        for line in Benchmark(parser.parse_args()).table():
            print(line, flush=True)


if __name__ == "__main__":
    main()
