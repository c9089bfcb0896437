"""The model card of a folder that `adapt` or `export` writes."""

from pathlib import Path
from typing import Any

from lexicode.stock.unit_map import Vocabulary

_CARD = """---
library_name: {library}
language: {languages}
---

# {title}

Made with Lexicode from release {release}. `lexicode-units.json` gives each token's word, and the notices beside it give
the licences of the words' sources.{base}

Load the tokenizer with `AutoTokenizer`. In transformers 5 a model's own class builds its own splitting rule and
normalizer. `GPT2TokenizerFast` then fails on this folder, but others, such as `Qwen2TokenizerFast` and
`BertTokenizerFast`, give other ids with no warning.
{notes}"""


def write_card(folder: Path, record: Vocabulary, notes: list[str]) -> None:
    added = len([token for token in record.tokens if token.id >= record.first_new])
    fields: dict[str, Any] = {
        "library": "sentence-transformers" if (folder / "modules.json").exists() else "transformers",
        "languages": str(sorted(record.languages)),
        "title": f"A model with {added:,} more tokens" if record.base else f"A tokenizer of {added:,} tokens",
        "release": record.release,
        "base": f" The base is `{record.base}`, whose licence still holds." if record.base else "",
        "notes": "".join(f"\n- {note[0].upper()}{note[1:]}." for note in notes) + "\n" * bool(notes),
    }
    (folder / "README.md").write_text(_CARD.format(**fields), "utf-8")
