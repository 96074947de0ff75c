"""`grader handout`."""

from pathlib import Path
from typing import Annotated

import typer

from grader.cli.root import app, refusing, say


@app.command()
def handout(
    exercises: Annotated[Path, typer.Argument(metavar="EXERCISES", help="A spec, or a folder of them.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for the sheets.")],
    roster: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The class, where each student gets their own numbers.")
    ] = None,
    early: Annotated[bool, typer.Option("--early", help="Also make sheets for what has not opened yet.")] = False,
) -> None:
    """Write problem sheets and blank answer files, with no key in them.

    Example: grader handout exercises/by-hand.yaml --out handouts
    """
    from grader import api

    with refusing():
        written = api.handout(exercises, out, roster=roster, early=early)
    for note in written.notes:
        say(note)
    say(f"Wrote {len(written.files)} files in {out}.")
