"""Many files replaced together: all are written aside, and only then renamed into place."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from msgspec import Struct, field

from grader.files.writing import write_atomically


class Stage(Struct):
    """The files in `obsolete` are removed, unless they have been written anew."""

    folder: Path
    drafts: dict[Path, Path] = field(default_factory=dict)
    obsolete: list[Path] = field(default_factory=list)

    def write(self, path: Path, data: bytes, *, durable: bool = False) -> None:
        draft = self.drafts.setdefault(path, self.folder / f"{len(self.drafts)}-{path.name}")
        write_atomically(draft, data, durable=durable)


@contextmanager
def staged(folder: Path) -> Iterator[Stage]:
    """The files take their places in the order written. `folder` is ours alone, and on the same disk as they are."""
    stage = Stage(folder)
    try:
        yield stage
        for path in stage.obsolete:
            if path not in stage.drafts:
                path.unlink()
                with suppress(OSError):  # It holds something else.
                    path.parent.rmdir()
        for parent in {path.parent for path in stage.drafts}:
            parent.mkdir(parents=True, exist_ok=True)
        for path, draft in stage.drafts.items():
            draft.replace(path)
    finally:
        shutil.rmtree(folder, ignore_errors=True)
