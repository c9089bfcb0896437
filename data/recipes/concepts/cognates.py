"""A key under which the spellings of one word in neighbouring languages meet, such as Hindi विकास and Kannada ವಿಕಾಸ."""

import re
import unicodedata

# The blocks from Devanagari to Malayalam have one layout, so most letters have their like in Devanagari.
_DEVANAGARI, _INDIC_END, _BLOCK, _SHARED = 0x900, 0xD80, 0x80, 0x70
_ONE_SCRIPT: dict[int, str | int | None] = {
    block + place: chr(_DEVANAGARI + place)
    for block in range(_DEVANAGARI, _INDIC_END, _BLOCK)
    for place in range(_SHARED)
}
_ONE_SCRIPT |= str.maketrans("ੰৰৱୟৎൺൻർൽൾ", "ंरवयतणनरलळ", "ੱ\u200c\u200d")
# Long and short vowels, sibilants, laterals, nasals, and `b` and `v` are written now one way and now the other.
_ALIKE = str.maketrans("ीूईऊॆॊऎऒशषळणबँ", "िुइउेोएओससलनवं", "़्")
_NASAL = re.compile("[ङञणन]्(?=[क-ध])|म्(?=[प-भ])")
# What the southern languages add to a borrowed noun, and a final `ā`, which Kannada makes `e` and the others shorten.
_ENDING = re.compile("(मु|[ंाेु])$")
_ARABIC = str.maketrans("يكةهۀھأإ", "یکتہہہاا")
_SHORTEST, _SHORTEST_HAN = 4, 2  # shorter words meet by chance


def key(text: str) -> str:
    """Empty for a word that is too short to tell."""
    if len(text) < (_SHORTEST_HAN if unicodedata.name(text[0], "").startswith("CJK") else _SHORTEST):
        return ""
    if _DEVANAGARI <= ord(text[0]) < _INDIC_END:
        text = unicodedata.normalize("NFC", text).translate(_ONE_SCRIPT)
        # A southern word that ends in a bare consonant is from English.
        return "" if text[-1] == "्" else _ENDING.sub("", _NASAL.sub("ं", text).translate(_ALIKE))
    return text.translate(_ARABIC)
