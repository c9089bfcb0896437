"""Unicode for words: text as permanent unit ids plus modifiers."""

from lexicode.encoder.encoding import Encoding
from lexicode.encoder.tokenizer import Tokenizer
from lexicode.encoder.tokens import Token
from lexicode.errors import LexicodeError
from lexicode.formats.profile import Profile
from lexicode.pins.loading import load

__all__ = ["Encoding", "LexicodeError", "Profile", "Token", "Tokenizer", "load"]
