"""Options that every registry command takes."""

import os
from pathlib import Path

import click
from click.core import ParameterSource


def _unless_overruled(context: click.Context, _option: click.Parameter, folder: Path | None) -> Path | None:
    if os.environ.get("DATABASE_URL") and context.get_parameter_source("data_dir") is ParameterSource.COMMANDLINE:
        raise click.UsageError("--data-dir has no effect while DATABASE_URL is set; unset that, or leave this out")
    return folder


data_dir_option = click.option(
    "--data-dir",
    type=click.Path(file_okay=False, path_type=Path),
    envvar="LEXICODE_DATA_DIR",
    show_envvar=True,
    callback=_unless_overruled,
    help="Folder of the private Postgres, used unless DATABASE_URL is set.  [default: the platform's data folder]",
)
