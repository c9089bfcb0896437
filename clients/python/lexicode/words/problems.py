"""Why a fact is refused. docs/reference/importing.md lists the codes."""

from lexicode.errors import InputError


class Problem(InputError):
    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return self.message


def quoted(text: object) -> str:
    """Users' text in a message: on one line, with invisible characters shown, and short."""
    shown = str(text)
    return repr(shown if len(shown) <= 60 else shown[:60] + "…")
