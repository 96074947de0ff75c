"""`grader preview`."""

from pathlib import Path
from typing import Annotated

import typer

from grader.cli.root import app, refusing
from grader.messages import _
from grader.messages.terminal import printable


@app.command()
def preview(answers: Annotated[Path, typer.Argument(metavar="ANSWERS", help="Your answer file.")]) -> None:
    """Show how each answer in a file will be read. It needs no spec, and does not say what is right.

    Exits with 1 if an answer cannot be read.

    Example: grader preview answers.yaml
    """
    from grader import api

    with refusing():
        found = api.preview(answers)
    for line in found.lines:
        typed = " ".join(line.typed.split())
        typed = typed if len(typed) <= 80 else f"{typed[:80]}…"
        if line.reason:
            words = _('{id}: "{typed}" cannot be read. {reason}', id=line.id, typed=typed, reason=line.reason)
        elif line.read_as is None:
            words = _("{id}: no answer", id=line.id)
        else:
            words = _('{id}: "{typed}" is read as {reading}', id=line.id, typed=typed, reading=line.read_as)
        typer.echo(printable(words.text(found.language)))
    for note in found.notes:
        typer.echo(printable(note.text(found.language)), err=True)
    if not found.readable:
        raise typer.Exit(1)
