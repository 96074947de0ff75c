"""Which files belong together, and to whom, going by their names alone."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from grader.messages import _
from grader.submissions.formats import split_name
from grader.submissions.path_names import ExerciseNames, is_generic
from grader.submissions.platforms import Upload, uploads
from grader.submissions.sources import File, Folder, listing, shown
from grader.submissions.submission import Note

Trail = tuple[str, ...]


class Placed(NamedTuple):
    """A file, the names that lead to it, and the exercise that they point to."""

    file: File
    parts: Trail
    exercise: str | None = None
    receipt: bool = False


class Parcel(NamedTuple):
    """The files of one student, or of one attempt. It can be read apart from all others, in any process."""

    source: str
    files: tuple[Placed, ...]
    name: str  # as the path has it
    personal: bool = True  # false where that name is only `answers` or the like
    upload: Upload | None = None
    together: bool = False  # the files may be parts of one piece of work
    elsewhere: str | None = None  # the folder that seems to be another exercise's


def list_parcels(paths: Sequence[Path], exercises: Iterable[str]) -> list[Parcel | Note]:
    """Everything under the paths, in a stable order. A path that is not there raises OSError."""
    layout = _Layout(ExerciseNames(exercises))
    parcels: list[Parcel | Note] = []
    loose: dict[Path, Folder] = {}
    roots = []
    for path in {path.resolve(): path for path in paths}.values():
        if isinstance(item := listing(path), Folder):
            roots.append(item)
        else:
            parent = path.parent
            loose.setdefault(parent, Folder(shown(parent.as_posix()), shown(parent.name))).add(item)
    if len(roots) + len(loose) > 1:
        # `submissions/*` is laid out as `submissions` is.
        shared = loose.pop(paths[0].parent, None)
        top = Folder("", shared.name if shared else "", shared.files if shared else [], [*roots, *loose.values()])
        roots, loose = [top], {}
    for root in (*roots, *loose.values()):
        parcels += layout.container(root, (), layout.names.split(root.name)[0])
    return parcels


class _Layout:
    def __init__(self, names: ExerciseNames) -> None:
        self.names = names

    def container(self, folder: Folder, trail: Trail, exercise: str | None) -> Iterator[Parcel | Note]:
        """A folder that holds the work of many."""
        if not (folder.files or folder.folders):
            yield Note(folder.source, _("The folder is empty."))
            return
        files, folders = folder.files, folder.folders
        zips = {id(inner): inner.source.rpartition("/")[2] for inner in folders}  # with the ending that a platform saw
        if made := uploads([*(file.name for file in files), *zips.values()]):
            yield from self.download(folder, made, zips, exercise)
            files = [file for file in files if file.name not in made]
            folders = [inner for inner in folders if zips[id(inner)] not in made]
        yield from self.loose(folder, files, trail, exercise)
        people = {id(inner): self.people(inner) for inner in folders}
        seen = Counter(name for found in people.values() for name in found)
        by_exercise = any(self.names.named(inner.name) for inner in folders)
        for inner in folders:
            hint, below = self.names.split(inner.name)[0] or exercise, (*trail, inner.name)
            own = sum(seen[name] == 1 for name in people[id(inner)])
            if by_exercise and not hint and own < len(people[id(inner)]):
                # Beside `bowl/ada.yaml`, `ridge/ada.yaml` is her work on an exercise that is not being graded.
                found = self.container(inner, below, None)
                yield from (item if isinstance(item, Note) else item._replace(elsewhere=inner.name) for item in found)
            elif self.holds_many(inner, own, alone=len(folders) == 1 and not files):
                yield from self.container(inner, below, hint)
            else:
                placed = self.placed(inner, below, hint)
                yield Parcel(inner.source, placed, self.names.person(inner.name), together=True)

    def people(self, folder: Folder) -> set[str]:
        """The names in a folder that could be students', other than the folder's own."""
        stems = [file.stem for file in folder.files if file.format != "other"] + [
            inner.name for inner in folder.folders
        ]
        own = folder.name.casefold()
        found = {self.names.person(stem).casefold() for stem in stems}
        return {name for name in found if name and own not in name and name not in own}

    def holds_many(self, folder: Folder, people: int, *, alone: bool) -> bool:
        if not self.names.person(folder.name) or people >= (2 if alone else 3):
            return True
        names = [*(file.name for file in folder.files), *(inner.name for inner in folder.folders)]
        accounts = {upload.account for upload in uploads(names).values()}
        if len(accounts) > 1 or (accounts and alone):
            return True
        only = folder.folders[0] if len(folder.folders) == 1 and not folder.files else None
        return bool(only and self.holds_many(only, len(self.people(only)), alone=alone) and self.people(only))

    def loose(self, folder: Folder, files: list[File], trail: Trail, exercise: str | None) -> Iterator[Parcel]:
        """Files that are named for their students. One that is not takes its folder's name, if it is alone in that."""
        groups: dict[str, list[Placed]] = {}
        nameless = []
        for file in files:
            hint, rest = self.names.split(file.stem)
            placed = Placed(file, (*trail, file.stem), hint or exercise)
            if rest and not is_generic(rest):
                groups.setdefault(rest, []).append(placed)
            else:
                nameless.append(placed)
        for name, group in groups.items():
            yield Parcel(group[0].file.source, tuple(group), name)
        owner = self.names.person(folder.name) or (folder.name if trail and not exercise else "")
        if nameless and owner and not (groups or folder.folders):
            parts = tuple(placed._replace(parts=(*(trail or (folder.name,)), placed.file.stem)) for placed in nameless)
            yield Parcel(folder.source, parts, owner, personal=False, together=True)
        else:
            yield from (Parcel(placed.file.source, (placed,), placed.file.stem, personal=False) for placed in nameless)

    def placed(self, folder: Folder, trail: Trail, exercise: str | None) -> tuple[Placed, ...]:
        found = (((*inner, file.stem), file) for inner, file in folder.all_files())
        return tuple(Placed(file, (*trail, *parts), self.names.hint(parts) or exercise) for parts, file in found)

    def download(
        self, folder: Folder, made: dict[str, Upload], names: dict[int, str], exercise: str | None
    ) -> Iterator[Parcel]:
        """What a student uploaded is never looked at for a platform's names: all of it is that student's."""
        attempts: dict[Upload, tuple[str, list[Placed]]] = {}
        items: list[tuple[str, File | Folder]] = [(file.name, file) for file in folder.files]
        for name, item in items + [(names[id(inner)], inner) for inner in folder.folders]:
            if not (upload := made.get(name)):
                continue
            hint = self.names.hint((upload.title, split_name(upload.rest)[0])) or exercise
            found = attempts.setdefault(upload._replace(rest=""), (item.source, []))[1]
            if isinstance(item, Folder):
                found += self.placed(item, (), hint)
            else:
                found.append(
                    Placed(item, (), hint, receipt=upload.account.platform == "blackboard" and not upload.rest)
                )
        for upload, (source, found) in attempts.items():
            yield Parcel(source, tuple(found), upload.account.id, upload=upload, together=True)
