"""Unicode for words: a dictionary of permanent word ids, and text as those ids plus modifiers."""

from lexicode.dictionaries.dictionary import Dictionary
from lexicode.dictionaries.opening import dictionary
from lexicode.encoder.encoding import Encoding
from lexicode.encoder.tokenizer import Tokenizer
from lexicode.encoder.tokens import Token
from lexicode.errors import LexicodeError
from lexicode.formats.profile import Profile
from lexicode.pins.loading import load

__version__ = "2027.1.0"
__all__ = ["Dictionary", "Encoding", "LexicodeError", "Profile", "Token", "Tokenizer", "dictionary", "load"]
