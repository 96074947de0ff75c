"""`grader new`: a working spec to start from."""

import shlex
from typing import Annotated

import typer

from grader.cli.root import app, refusing, say
from grader.messages.terminal import printable


def _example_names(incomplete: str) -> list[str]:
    from grader.specs.examples import examples

    return [name for name in examples() if name.startswith(incomplete)]


@app.command()
def new(
    name: Annotated[str, typer.Argument(help="The exercise's id, or a path that ends in it.")],
    example: Annotated[
        str | None,
        typer.Option(
            "--from",
            metavar="EXAMPLE",
            autocompletion=_example_names,
            help="Start from a shipped exercise, such as by-hand, logistic or ridge. An unknown name lists them all.",
        ),
    ] = None,
) -> None:
    """Write a working spec, NAME.yaml, to start from. Nothing is overwritten.

    Example: grader new week3 --from logistic
    """
    from grader.specs.examples import write_new_spec

    with refusing():
        written = write_new_spec(name, example)
    for path in written:
        typer.echo(printable(str(path)))
    say(f"Edit it, then see its key with: grader solve {shlex.quote(written[0].as_posix())}")
