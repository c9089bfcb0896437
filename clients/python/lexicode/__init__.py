"""Unicode for words: text as permanent unit ids plus modifiers."""

from lexicode._moved import MOVED
from lexicode.encoder.encoding import Encoding
from lexicode.encoder.tokenizer import Tokenizer
from lexicode.encoder.tokens import Token
from lexicode.errors import LexicodeError
from lexicode.formats.profile import Profile
from lexicode.pins.loading import load
from lexicode.support.aliases import keep_importable

__all__ = ["Encoding", "LexicodeError", "Profile", "Token", "Tokenizer", "load"]

keep_importable(__name__, MOVED)
