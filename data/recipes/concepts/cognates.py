"""A key under which the spellings of one word in neighbouring languages meet, such as Hindi विकास and Kannada ವಿಕಾಸ."""

import re
import unicodedata

# The blocks from Devanagari to Malayalam have one layout, so each letter has its like in Devanagari.
_INDIC = range(0x900, 0xD80, 0x80)
# Long and short vowels, sibilants, laterals, nasals and `b` and `v` are written now one way and now the other.
_ALIKE = dict(zip("ीूईऊॆॊऎऒशषळणबँ", "िुइउेोएओससलनवं", strict=True)) | {"़": "", "्": ""}
_TO_DEVANAGARI = {
    block + place: _ALIKE.get(chr(0x900 + place), chr(0x900 + place)) for block in _INDIC for place in range(0x70)
} | str.maketrans({"ੰ": "ं", "ੱ": "", "ৰ": "र", "ৱ": "व", "ୟ": "य", "ৎ": "त", "\u200c": "", "\u200d": ""})
_ARABIC = str.maketrans("يكةهۀھأإ", "یکتہہہاا")
_CHILLUS = str.maketrans("ൺൻർൽൾ", "ണനരലള")
_NASAL = re.compile("[ङञन]्(?=[क-ध])|म्(?=[प-भ])")
# What the southern languages add to a borrowed noun, and a final `ā`, which Kannada makes `e` and the others shorten.
_ENDING = re.compile("(मु|ं|[ाेु])$")
_SHORTEST = 4  # shorter keys meet by chance


def key(text: str) -> str:
    """Empty for a word that is too short to tell."""
    text = unicodedata.normalize("NFD", text).translate(_CHILLUS) if text >= "\u0900" else text.translate(_ARABIC)
    if 0x900 <= ord(text[0]) < _INDIC.stop:
        shifted = "".join(chr(0x900 + ord(c) % 0x80) if 0x900 <= ord(c) < _INDIC.stop and ord(c) % 0x80 < 0x70 else c for c in text)
        text = _NASAL.sub("ं", shifted).translate(_TO_DEVANAGARI)
        return _ENDING.sub("", text) if len(text) >= _SHORTEST else ""
    return text if len(text) >= _SHORTEST else ""
