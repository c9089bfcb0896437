"""The encoder versions that this Lexicode has. A release, a lock and a table each name theirs."""

from lexicode.errors import FormatError

ENCODERS = (1, 2)


def checked_encoder(version: object, needed_by: object) -> int:
    if type(version) is not int or version not in ENCODERS:
        raise FormatError(
            f"{needed_by} needs encoder {version!r:.20}, but the newest here is {ENCODERS[-1]}; upgrade lexicode"
        )
    return version
