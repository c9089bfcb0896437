"""Control tokens as transformers spells them, `<|BOS|>`, and telling a chat template's from a user's look-alikes.

A rendered chat is one string. So the template's own controls are respelled with a secret before it is rendered,
and only that spelling is read as a control. What users wrote is never touched.
"""

import secrets
from collections.abc import Iterable
from itertools import pairwise

from lexicode.encoder.tokenizer import Tokenizer

# Content is a string, or a list of parts. Tools and documents come first, as JSON, and a call follows its message.
DEFAULT_TEMPLATE = (
    "{% macro said(message) %}"
    "{% if message.content is string %}{{ message.content }}{% else %}{% for part in message.content or [] %}"
    "{% if part.type == 'text' %}{{ part.text }}"
    "{% else %}{{ raise_exception('this template takes text only; give each part the type text') }}{% endif %}"
    "{% endfor %}{% endif %}"
    "{% if message.tool_calls %}{{ sep_token }}{{ message.tool_calls | tojson }}{% endif %}{{ eos_token }}"
    "{% endmacro %}"
    "{% for role, given in [('tools', tools), ('documents', documents)] if given %}"
    "{{ bos_token }}{{ role }}{{ sep_token }}{{ given | tojson }}{{ eos_token }}{% endfor %}"
    "{% for message in messages %}{{ bos_token }}{{ message.role }}{{ sep_token }}"
    "{% if message.role == 'assistant' %}{% generation %}{{ said(message) }}{% endgeneration %}"
    "{% else %}{{ said(message) }}{% endif %}{% endfor %}"
    "{% if add_generation_prompt %}{{ bos_token }}assistant{{ sep_token }}{% endif %}"
)
# Saved folders hold this default of format 1. It writes strings as the one above does, and gets all else wrong.
FIRST_TEMPLATE = (
    "{% for message in messages %}{{ bos_token }}{{ message.role }}{{ sep_token }}"
    "{% if message.role == 'assistant' %}{% generation %}{{ message.content }}{{ eos_token }}{% endgeneration %}"
    "{% else %}{{ message.content }}{{ eos_token }}{% endif %}{% endfor %}"
    "{% if add_generation_prompt %}{{ bos_token }}assistant{{ sep_token }}{% endif %}"
)
_SECRET = secrets.token_hex(16)


def control_rows(tokenizer: Tokenizer) -> dict[str, int]:
    """SWITCH belongs to the encoding of a text, so it is no special token."""
    return {f"<|{name}|>": row for name, row in tokenizer.controls.items() if name != "SWITCH"}


def spelled(tokenizer: Tokenizer, ids: list[int], modifiers: list[int], skip: bool, invalid: str = "raise") -> str:
    """The text of some tokens, with the controls among them unless they are to be skipped."""
    text = tokenizer.decode(ids, modifiers, invalid=invalid)
    names = {row: name for name, row in control_rows(tokenizer).items()}
    places = [place for place, row in enumerate(ids) if row in names]
    if skip or not places:
        return text
    parts = []
    for after, place in pairwise([-1, *places, len(ids)]):
        parts.append(tokenizer.decode(ids[after + 1 : place], modifiers[after + 1 : place], invalid=invalid))
        parts.append(names[ids[place]] if place < len(ids) else "")
    return "".join(parts)


def with_secret(text: str, controls: Iterable[str]) -> str:
    for name in controls:
        text = text.replace(name, f"<|{_SECRET}{name[2:]}")
    return text
