"""`lexicode diff`"""

from collections.abc import Iterable
from pathlib import Path

import click

from lexicode.cli.options import (
    PATH,
    encoding_option,
    json_option,
    open_tokenizer,
    pinned_release,
    refuse_options,
    refuse_unused_reading,
)
from lexicode.cli.running import emit
from lexicode.encoder.tokenizer import Tokenizer
from lexicode.evaluation.differences import changed_bytes
from lexicode.formats.ids import format_id
from lexicode.inputs.documents import InputOptions, read_texts
from lexicode.upgrades import Upgrade


@click.command()
@click.argument("old", type=PATH)
@click.argument("new", type=PATH, required=False)
@click.option("--sample", "samples", multiple=True, metavar="FILE", help="Text to encode with both. May be repeated.")
@click.option("--field", default="text", show_default=True, help="The text's key or column, in files with several.")
@encoding_option
@click.option("--limit", type=click.IntRange(min=0), default=10, show_default=True, help="Rows to show of each kind.")
@json_option
def diff(
    old: Path, new: Path | None, samples: tuple[str, ...], field: str, encoding: str, limit: int, as_json: bool
) -> None:
    """Show what changes from one lock or table to another.

    NEW is the nearest lexicode.lock unless given. With --json every row is listed.
    """
    if as_json:
        refuse_options("with --json, which lists every row", "limit")
    if samples:
        refuse_unused_reading(samples, {"field": field, "encoding": encoding})
    else:
        refuse_options("without --sample", "field", "encoding")
    before, after = open_tokenizer(old), open_tokenizer(new)
    upgrade = Upgrade.between(before, after, pinned_release(new))
    if upgrade.release is None:
        click.echo("warning: without the new release, succeeded rows count as dropped; name its lock", err=True)
    texts = read_texts(samples, InputOptions(field=field, encoding=encoding))
    sample = changed_bytes(before, after, texts) if samples else None
    if as_json:
        emit(
            {
                "old": _about(before),
                "new": _about(after),
                "kept": len(upgrade.kept),
                "added": _listed(after, upgrade.added),
                "dropped": _listed(before, upgrade.dropped),
                "succeeded": [
                    {**_listed(before, [row])[0], "successors": _listed(after, heirs)}
                    for row, heirs in upgrade.succeeded.items()
                ],
                "sample": sample and {**sample._asdict(), "share": sample.share},
            }
        )
        return
    for name, tokenizer in (("old", before), ("new", after)):
        click.echo("{}: release {release}, {rows:,} rows, table {digest}".format(name, **_about(tokenizer)))
    settings = after.profile.as_dict()
    for name, value in before.profile.as_dict().items():
        if value != settings[name]:
            click.echo(f"{name}: {value} → {settings[name]}")
    click.echo(f"kept: {len(upgrade.kept):,}")
    for name, tokenizer, rows in (
        ("added", after, upgrade.added),
        ("dropped", before, upgrade.dropped),
        ("succeeded", before, list(upgrade.succeeded)),
    ):
        click.echo(f"{name}: {len(rows):,}")
        for row in rows[:limit]:
            heirs = [_shown(after, heir) for heir in upgrade.succeeded[row]] if name == "succeeded" else []
            click.echo(f"  {_shown(tokenizer, row)}{' → ' * bool(heirs)}{', '.join(heirs)}")
        if len(rows) > limit > 0:
            click.echo(f"  and {len(rows) - limit:,} more")
    if sample:
        click.echo(
            f"sample: {sample.share:.2%} of {sample.bytes:,} bytes encode differently;"
            f" {sample.old_tokens:,} → {sample.new_tokens:,} tokens"
        )


def _about(tokenizer: Tokenizer) -> dict[str, object]:
    return {
        "digest": tokenizer.digest,
        "release": tokenizer.metadata["release"],
        "rows": tokenizer.vocab_size,
        "profile": tokenizer.profile.as_dict(),
    }


def _listed(tokenizer: Tokenizer, rows: Iterable[int]) -> list[dict[str, object]]:
    return [{"row": row, **tokenizer.row(row)._asdict()} for row in rows]


def _shown(tokenizer: Tokenizer, number: int) -> str:
    row = tokenizer.row(number)
    return " ".join(
        filter(None, [format_id(row.unit_id), row.kind, row.language, repr(row.label), *row.baked.values()])
    )
