"""How a command ends: an error is one line on standard error and a non-zero exit."""

import io
import json
import os
import sys
import warnings
from collections import Counter
from typing import NoReturn

import click

from lexicode.errors import LexicodeError


def refuse_repeats(command: click.Command, arguments: list[str]) -> None:
    """Click keeps only the last value of an option that is given twice. Here it accumulates, or it is refused."""
    context = click.Context(command, resilient_parsing=True, allow_extra_args=True)
    _, rest, order = command.make_parser(context).parse_args([*arguments])
    for option, times in Counter(order).items():
        if times == 1 or not isinstance(option, click.Option) or option.multiple:
            continue
        contradicted = all({*names} & {*arguments} for names in (option.opts, option.secondary_opts))
        if contradicted or not option.is_flag:
            shown = "/".join([max(option.opts, key=len), *option.secondary_opts])
            raise click.UsageError(f"{shown} is given {times} times, and only one can count; give it once")
    if isinstance(command, click.Group) and rest and (inner := command.get_command(context, rest[0])):
        refuse_repeats(inner, rest[1:])


def run(group: click.Command) -> NoReturn:
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A label or a path may hold what the locale cannot.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: click.echo(f"warning: {_one_line(str(message))}", err=True)
            refuse_repeats(group, sys.argv[1:])
            status = group.main(standalone_mode=False)
        sys.stdout.flush()
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        sys.exit(error.exit_code)
    except click.UsageError as error:
        hint = f"; see `{error.ctx.command_path} --help`" if error.ctx else ""
        _fail(error.format_message().rstrip(".") + hint, error.exit_code)
    except click.ClickException as error:
        _fail(error.format_message(), error.exit_code)
    except click.Abort:
        _fail("interrupted", 130)
    except LexicodeError as error:
        _fail(str(error))
    except OSError as error:
        # Python flushes standard output once more as it exits, and would report the same fault again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):
            sys.exit(1)
        _fail(f"{error.filename or 'input or output'}: {error.strerror or error}; check the path, its rights and space")
    sys.exit(status if isinstance(status, int) else 0)


def emit(value: object) -> None:
    """Print JSON as UTF-8, whatever the locale."""
    click.echo(json.dumps(value, ensure_ascii=False).encode(errors="backslashreplace"))


def _fail(message: str, status: int = 1) -> NoReturn:
    click.echo(f"error: {_one_line(message)}", err=True)
    sys.exit(status)


def _one_line(message: str) -> str:
    return " ".join(line.strip() for line in message.splitlines())
