"""python -m benchmarks.head TEXT: what the embedding, head and loss cost, as a ratio to a plain tied embedding."""

import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

import click
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, embedding, linear

import lexicode
from lexicode.inputs.documents import read_texts
from lexicode.torch import Embedding, Head
from lexicode.torch.head import row_nats

Loss = Callable[[Tensor, Tensor], Tensor]


def contenders(head: Head) -> tuple[dict[str, Loss], list[nn.Parameter]]:
    """Each predicts a token from the vector of the one before. `sliced` makes its logits as the head does."""
    weight, bias = (nn.Parameter(tensor.detach().clone()) for tensor in (head.embedding.weight, head.row_bias))

    def plain(ids: Tensor, _: Tensor) -> Tensor:
        return cross_entropy(linear(embedding(ids[:-1], weight), weight).float(), ids[1:])

    def sliced(ids: Tensor, _: Tensor) -> Tensor:
        return row_nats(embedding(ids[:-1], weight), weight, bias, ids[1:]).mean()

    def ours(ids: Tensor, modifiers: Tensor) -> Tensor:
        return head.loss(head.embedding(ids[:-1], modifiers[:-1]), ids[1:], modifiers[1:])

    return {"plain": plain, "sliced": sliced, "lexicode": ours}, [weight, bias, *head.parameters()]


def timed(head: Head, batches: list[tuple[Tensor, Tensor]], bfloat16: bool, compiled: bool) -> dict[str, list[float]]:
    """The CPU seconds of each forward and backward pass but the first. The contenders take turns."""
    losses, parameters = contenders(head)
    if compiled:
        losses = {name: torch.compile(loss, fullgraph=True) for name, loss in losses.items()}
    seconds: dict[str, list[float]] = {name: [] for name in losses}
    for batch in batches:
        for name, loss in losses.items():
            started = time.process_time()
            with torch.autocast("cpu", torch.bfloat16, enabled=bfloat16):
                value = loss(*batch)
            value.backward()
            for parameter in parameters:
                parameter.grad = None
            seconds[name].append(time.process_time() - started)
    return {name: each[1:] for name, each in seconds.items()}


@click.command(context_settings={"show_default": True})
@click.argument("text", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--language", default="en")
@click.option("--release", default="latest", help="A version, or the path of a release.")
@click.option("--rows", "sizes", multiple=True, type=int, default=[4096, 32000])
@click.option("--width", "widths", multiple=True, type=click.IntRange(min=1), default=[64, 256])
@click.option("--tokens", type=click.IntRange(min=1), default=1024, help="In a step.")
@click.option("--steps", type=click.IntRange(min=1), default=11)
@click.option("--bfloat16", is_flag=True, help="Run all of them under autocast.")
@click.option("--compile", "compiled", is_flag=True, help="Run all of them under torch.compile.")
def main(
    text: Path,
    language: str,
    release: str,
    sizes: list[int],
    widths: list[int],
    tokens: int,
    steps: int,
    bfloat16: bool,
    compiled: bool,
) -> None:
    """Time training steps on the tokens of TEXT, with one thread. A ratio is the median over the steps."""
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    content = "".join(read_texts([text]))
    click.echo("| rows | width | plain, ms | Lexicode over plain | over plain in slices |\n|--:|--:|--:|--:|--:|")
    for rows in sizes:
        tokenizer = lexicode.load(release=release or None, languages=[language], size=rows)
        encoding = tokenizer.encode(content, language)
        if len(encoding) < (steps + 1) * (tokens + 1):
            raise click.ClickException(f"{text} has only {len(encoding):,} tokens; lower --steps or --tokens")
        columns = (torch.tensor(column).long().split(tokens + 1) for column in (encoding.ids, encoding.modifiers))
        batches = list(zip(*columns, strict=True))[: steps + 1]
        for width in widths:
            seconds = timed(Head(Embedding(tokenizer, width)), batches, bfloat16, compiled)
            over_plain, over_sliced = (
                median(ours / theirs for ours, theirs in zip(seconds["lexicode"], seconds[name], strict=True))
                for name in ("plain", "sliced")
            )
            plain = median(seconds["plain"]) * 1e3
            click.echo(f"| {tokenizer.vocab_size:,} | {width} | {plain:.0f} | {over_plain:.2f} | {over_sliced:.2f} |")


if __name__ == "__main__":
    main()
