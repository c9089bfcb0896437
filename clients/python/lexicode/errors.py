"""Every error that a caller can cause. Each message is one line: the cause, then the remedy."""


class LexicodeError(Exception):
    """Base of all Lexicode errors."""


class InputError(LexicodeError):
    """An argument or an input file cannot be used as given."""


class FormatError(LexicodeError):
    """A release, lock, table or shard is damaged, or is of a newer format."""


class ProfileError(LexicodeError):
    """A profile cannot be built from its release."""


class DecodeError(LexicodeError):
    """A row, or a row with its modifiers, is not a token of the table."""


class MismatchError(LexicodeError):
    """Something made with one table or release is used with another."""


class RegistryError(LexicodeError):
    """A registry cannot be reached, or refuses a request."""


class OmissionWarning(UserWarning):
    """A word that a profile or a project asks for, or that a registry accepted, is not one token of the table."""
