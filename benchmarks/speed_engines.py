"""The tokenizers that benchmarks/speed.py times, each through its fastest call. Imports are late: start-up is timed.

Run as a program, it measures one engine on one file of documents in a fresh process, and prints JSON.
"""

import json
import resource
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

# OpenAI's published splitting pattern for o200k_base.
_WORD = r"[^\r\n\p{L}\p{N}]?[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]%s[\p{Ll}\p{Lm}\p{Lo}\p{M}]%s(?i:'s|'t|'re|'ve|'m|'ll|'d)?"
O200K_PATTERN = "|".join(
    [_WORD % ("*", "+"), _WORD % ("+", "*"), r"\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n/]*|\s*[\r\n]+|\s+(?!\S)|\s+"]
)
PROFILES: dict[str, dict[str, Any]] = {
    "lexicode": {"release": "latest"},
    "lexicode avx2": {"release": "latest", "backend": "avx2"},
    "lexicode portable": {"release": "latest", "backend": "portable"},
    "lexicode attach": {"release": "latest", "attach": True},
    "lexicode 1.0.0": {"release": "1.0.0"},
}
PEERS = ("fastokens", "gigatoken", "tiktoken", "tokenizers", "sentencepiece")


class Engine(NamedTuple):
    encode: Callable[[str], Any]
    decode: Callable[[Any], object]


def open_engine(name: str, folder: Path) -> Engine:
    ranks = str(folder / "o200k_base.tiktoken")
    if name in PROFILES:
        import lexicode

        tok = lexicode.load(**PROFILES[name])
        return Engine(tok.encode, tok.decode)
    if name == "fastokens":
        import fastokens

        fast = fastokens.Tokenizer.from_tiktoken(ranks, encoding="o200k_base")
        return Engine(fast.encode, lambda encoding: fast.decode(encoding.ids))
    if name == "gigatoken":
        import gigatoken

        giga = gigatoken.Tokenizer.from_tiktoken(ranks)
        return Engine(giga.encode, giga.decode)
    if name == "tiktoken":
        import tiktoken
        from tiktoken.load import load_tiktoken_bpe

        tik = tiktoken.Encoding(
            "o200k", pat_str=O200K_PATTERN, mergeable_ranks=load_tiktoken_bpe(ranks), special_tokens={}
        )
        return Engine(tik.encode_ordinary, tik.decode)
    if name == "tokenizers":
        sys.path.insert(0, str(folder / "tokenizers-1"))
        import tokenizers

        hub = tokenizers.Tokenizer.from_file(str(folder / "o200k.json")).compile()
        return Engine(hub.encode, lambda encoding: hub.decode(encoding.ids))
    import sentencepiece

    pieces = sentencepiece.SentencePieceProcessor(str(folder / "xlm-r.model"))
    return Engine(pieces.encode, pieces.decode)


def _private_megabytes() -> float:
    status = Path("/proc/self/status")
    lines = status.read_text().splitlines() if status.exists() else []
    return next((int(line.split()[1]) / 1000 for line in lines if line.startswith("RssAnon")), float("nan"))


def _page_faults() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_minflt


def measure(name: str, folder: Path, documents: list[str]) -> dict[str, float]:
    began = time.perf_counter()
    if name in PROFILES:
        import numpy  # noqa: F401
    memory = _private_megabytes()
    encode, decode = open_engine(name, folder)
    encode("Hello")
    start, faults, began = time.perf_counter() - began, _page_faults(), time.process_time()
    for document in documents:
        encode(document)
    encoding, memory = time.process_time() - began, _private_megabytes() - memory
    faults = _page_faults() - faults
    encoded = [encode(document) for document in documents]
    began = time.process_time()
    for tokens in encoded:
        decode(tokens)
    decoding = time.process_time() - began
    megabytes = sum(len(document.encode()) for document in documents) / 1e6
    return {
        "encode": megabytes / encoding,
        "decode": megabytes / decoding,
        "start_ms": start * 1000,
        "private_mb": memory,
        "faults": faults,
    }


if __name__ == "__main__":
    print(json.dumps(measure(sys.argv[1], Path(sys.argv[2]), json.loads(Path(sys.argv[3]).read_text()))))
