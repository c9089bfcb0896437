"""What sources put in and around a word that is no part of its spelling."""

from typing import NamedTuple

import regex

PLACEHOLDERS = frozenset(
    {"NA", "N/A", "n/a", "N/a", "n.a.", "N.A.", "#N/A", "<NA>", "NULL", "NaN", r"\N", "(none)", "(null)"}
    | {"GAP!", "PSEUDOGAP!", "<unk>", "<UNK>", "[UNK]"}
    | {"∅", "_", "__", "-", "--", "---", "–", "—", "―", "−", "~", "?", "??", "???"}
)
# These are words too.
LIKELY_PLACEHOLDERS = frozenset({"None", "NONE", "TBD", "TODO", "XXX", "xxx", "TRUE", "FALSE", "UNK"})


class Removal(NamedTuple):
    """Markup that is certain. The group `word` stays, and `number` is a homograph's."""

    name: str
    pattern: regex.Pattern[str]


class Sign(NamedTuple):
    """Markup that leaves the spelling in doubt."""

    pattern: regex.Pattern[str]
    reason: str
    in_sentences: bool = False  # whether a sentence may not have it either


def _removal(name: str, pattern: str) -> Removal:
    return Removal(name, regex.compile(pattern))


def _sign(pattern: str, reason: str, in_sentences: bool = False) -> Sign:
    return Sign(regex.compile(pattern), reason, in_sentences)


_WORD = r"(?P<word>.*[\p{L}\p{M}])"
# Long enough, and in lower case, so that it is not a unit or a formula such as km² or CO₂.
_LONG_WORD = r"(?P<word>\D*(?:\p{L}\p{M}*){2}[\p{Ll}\p{Lo}]\p{M}*)"
_LABELS = (
    "archaic|arch|obsolete|obs|dated|rare|dialectal|dial|slang|colloquial|colloq|informal|formal|vulgar|figurative|fig|"
    "literary|poetic|loan|loanword|noun|verb|adjective|adverb|adj|adv|n|v|vt|vi|pl|sg|plural|singular|m|f|tr|intr"
)

REMOVALS = (
    _removal("emphasis", r"(\*{1,3}|_{1,2}|'{2,5}|`)(?P<word>[^*_`'](?:[^*_`]*[^*_`'])?)\1"),
    _removal("emphasis", r"<(b|i|u|em|strong)>(?P<word>[^<>]+)</\1>|\[\[(?P<word>[^\[\]|#:]+)\]\]"),
    _removal("quotation marks", r'["“„«]\s?(?P<word>[^"“”„«»]+?)\s?["”“»]'),
    _removal(
        "a footnote mark",
        r"(?P<word>.*[\p{L}\p{M}*'\]]) ?(?:\[(?:\d{1,3}|note \d+)\]|\^(?:\d{1,2}|\([^()]*\)|[*†‡△]+)|[†‡])",
    ),
    _removal("a footnote mark", r"[†‡] ?(?P<word>\p{L}.*)"),
    _removal("a homograph number", rf"{_WORD}(?:[#_](?P<number>[1-9])| ?\((?P<number>[1-9])\))"),
    _removal("a homograph number", rf"{_LONG_WORD}(?P<number>[₁-₉])"),
    _removal("a usage label", rf"{_WORD} [(\[](?:{_LABELS})\.?[)\]]"),
)
# A sentence keeps its punctuation, and a name such as Yahoo! its exclamation mark.
PUNCTUATION = _removal("punctuation", rf"{_WORD} ?[,;،؛、，]|[,;] ?(?P<word>\p{{L}}.*)|¡?(?!\p{{Lu}}){_WORD} ?!")
# Elsewhere a colon may be a mark of length, and a raised figure one of tone.
FINAL_COLON = _removal("punctuation", rf"{_WORD}:")
RAISED_NUMBER = _removal("a homograph number", rf"{_LONG_WORD}(?P<number>[¹²³⁴-⁹])|(?P<number>[¹²³⁴-⁹]){_LONG_WORD}")

_MONTHS = "Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec"
# Abbreviations such as km/h and TCP/IP, and the conjunction.
_WITH_SLASH = r"\w{1,2}/\w{1,2}|[\p{Lu}\d/]+|and/or|und/oder|et/ou|en/of|och/eller|og/eller|ja/tai|и/или"
SIGNS = (
    _sign(r"^#[A-Z/0]+[!?]$", "is a spreadsheet's error; format the cell as text and type it again"),
    _sign(
        rf"^(?:\d\d?-(?:{_MONTHS})(?:-\d+)?|(?:{_MONTHS})-\d\d)$",
        "is a date that a spreadsheet made; format the cell as text and type it again",
    ),
    _sign(r"^\*", "is marked as reconstructed or wrong; give an attested word"),
    _sign(r"\?\p{L}|^\?", "has a question mark for a lost letter or a doubt; give the whole word", True),
    _sign(r"^\S*\?$|\*$|\(\?\)", "is marked as doubtful, or has a footnote; settle it and give the word alone"),
    _sign(r"[()\[\]{}<>⟨⟩（）【】〈〉]", "has brackets; give each spelling by itself, and the rest as a note"),
    _sign(r"[_^\\▁]|@@|##|^#\w", "holds a source's own marks; give the plain spelling", True),
    _sign(
        r"[\p{L}\p{M}] ?[+=] ?[\p{L}\p{M}]|^\+\p{L}|(?<!\p{Lu}\+*)(?<=\p{L}\p{M}*)[+#]$|--|\p{L}- -",
        "has a mark between its parts; give the word as it is written",
    ),
    _sign(
        rf"^(?!(?:{_WITH_SLASH})$).*[\p{{L}}\p{{M}}.] ?/|[;~～〜]|^[^\s,]*[^\s,\d] ?[,،，、] ?[^\s,]+(?:, ?[^\s,]+)*$",
        "seems to list several spellings; give each by itself",
    ),
    _sign(r"\.\.|…", "has a gap; give the whole word or phrase"),
    # Hebrew abbreviations are typed with a quotation mark for their gershayim.
    _sign(r'[“”„«»]|(?<!\p{Hebrew})"|"(?!\p{Hebrew})', "has quotation marks; give the word alone"),
    _sign(r"!(?=\p{L})(?!\p{Latin})|^[%&•>]", "starts with a source's own mark; give the plain spelling"),
    _sign(r"^www\.|\w@\w+\.\w", "is an address; give a word", True),
    _sign("\u25cc", "has a dotted circle in place of a letter; give the whole word", True),
)
LOOSE_END = _sign(r"^[-=]|[-=]$", "is an affix or a part of a word; give the whole word, or the kind morpheme")
# In a name such as !Xóõ, and in the languages that have clicks, it is a letter.
NO_CLICK = _sign(r"^!\p{Ll}", "starts with a source's own mark; give the plain spelling")
SYLLABLE_DOTS = _sign(r"\p{L}[·•]\p{L}", "has dots between its syllables; give the word as it is written")
LENGTH_MARK = _sign("[ːˑ]", "has a phonetic mark of length; give the spelling, or add -fonipa to the language")
# mp3, B12, km2 and IPv6 are words. porta1 may be a homograph, a footnote, a tone or a name, and so may web3.
FINAL_NUMBER = regex.compile(rf"(?!(?i:[b-df-hj-np-tv-xz])+.$|\p{{Lu}}{{2}}){_LONG_WORD}[-.]?0?[1-9¹²³⁴-⁹]")
# So may `paka 2`, which would otherwise pass for a phrase, and `type 2`.
SPACED_NUMBER = regex.compile(r"[\p{L}\p{M}'’-]+ [1-9]")
# By this an author says that the figure belongs to the word.
AS_WRITTEN = regex.compile(r"(?i)(?P<word>.*\p{N}) ?(?:\[sic\]|\(sic\))")
