"""Write the manual's tables of functions and mistakes from their registries: `make docs`."""

import re
from collections.abc import Iterable
from pathlib import Path

from grader.expressions.functions import STUDENT_FUNCTIONS, SUBJECTS
from grader.marking.mistakes import MISTAKES
from grader.solver.functions import functions

DOCS = Path(__file__).parent.parent / "docs"
GENERATED = re.compile(r"(?<=<!-- make docs -->\n).*?(?=<!-- end -->)", re.DOTALL)


def table(header: tuple[str, ...], rows: Iterable[tuple[str, ...]]) -> str:
    lines = [header, ("---",) * len(header), *rows]
    return "".join("| " + " | ".join(cell.replace("|", r"\|") for cell in line) + " |\n" for line in lines)


def function_tables() -> str:
    sections = []
    for subject, group in {"The model and its loss": functions, **SUBJECTS}.items():
        rows = [
            (f"`{entry.usage}`{' †' * (name in STUDENT_FUNCTIONS)}", entry.summary) for name, entry in group.items()
        ]
        sections.append(f"### {subject}\n\n{table(('Function', 'Value'), rows)}")
    return "\n".join(sections)


def pages() -> dict[Path, str]:
    """Each page as it should stand."""
    mistakes = table(("Id", "The one step"), ((f"`{entry.id}`", entry.summary) for entry in MISTAKES.values()))
    parts = {DOCS / "functions.md": function_tables(), DOCS / "mistakes.md": mistakes}
    return {path: GENERATED.sub(lambda _, new=new: new, path.read_text("utf-8")) for path, new in parts.items()}


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, "utf-8")
