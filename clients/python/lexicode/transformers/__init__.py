"""Lexicode as a transformers tokenizer. Importing this module makes `AutoTokenizer` know it."""

from transformers import AutoConfig, AutoTokenizer

from lexicode.transformers import guards
from lexicode.transformers.collating import DataCollatorWithFlattening
from lexicode.transformers.folder import LexicodeConfig
from lexicode.transformers.tokenizer import LexicodeTokenizer

__all__ = ["DataCollatorWithFlattening", "LexicodeConfig", "LexicodeTokenizer"]

AutoConfig.register(LexicodeConfig.model_type, LexicodeConfig)
AutoTokenizer.register(LexicodeConfig, LexicodeTokenizer)
guards.install()
