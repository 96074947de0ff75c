"""From a teacher's YAML to a model, or to every fault in it, each in plain words and with its line."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from typing import Any, NamedTuple, Self, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator
from pydantic_core import ErrorDetails

from grader.files.errors import FileError
from grader.files.text import decode
from grader.files.yaml_text import YamlDocument, load_yaml
from grader.messages.faults import Finding, SpecError, nearest, suggestion

KeyPath = tuple[str | int, ...]
Model = TypeVar("Model", bound=BaseModel)

QUOTE_HINT = "If YAML split it from the value before it at a comma, put that whole value in double quotes."

# Text copied from a web page or a slide has no-break spaces, which YAML does not take for indentation or a gap.
_PASTED_SPACES = re.compile("^[- \xa0]+|:[ \xa0]+", re.MULTILINE)


class Slip(NamedTuple):
    """A fault at a key, whose file and line are not yet known."""

    path: KeyPath
    message: str


class SlipsError(ValueError):
    """What a validator raises for several faults, or for a fault at a key below its own."""

    def __init__(self, slips: Iterable[Slip]) -> None:
        self.slips = tuple(slips)
        super().__init__(self.slips)


class Section(BaseModel):
    """A mapping with fixed keys, in a file whose every scalar is loaded as text."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    @classmethod
    def key_slips(cls, given: Mapping[str, Any]) -> Iterable[Slip]:
        """Faults in which keys stand together. These are looked for even where a value is faulty."""
        return ()

    def value_slips(self) -> Iterable[Slip]:
        """Faults between values that are each sound."""
        return ()

    @model_validator(mode="wrap")
    @classmethod
    def _in_plain_words(cls, given: Any, build: Callable[[Any], Self]) -> Self:
        if isinstance(given, cls):
            return given
        keys = {field.alias or name: field for name, field in cls.model_fields.items()}
        if not isinstance(given, dict):
            raise ValueError(f"expected `key: value` entries ({listed(keys)}), but found {shown(given)}.")
        unknown = {key: nearest(key, sorted(keys.keys() - given.keys())) for key in given if key not in keys}
        slips = [
            Slip((key,), f"unknown key `{key}`. {_unknown_key_fix(key, given[key], near, keys)}")
            for key, near in unknown.items()
        ]
        # A misspelt key is one fault, so the key that was meant is not also reported as missing.
        meant = {unknown.get(key) or key: value for key, value in given.items()}
        slips += [
            Slip((), f"`{key}` is missing. Add it. {field.description or ''}".strip())
            for key, field in keys.items()
            if field.is_required() and key not in meant
        ]
        slips += [slip for slip in cls.key_slips(meant) if not slip.path or slip.path[0] not in unknown.values()]
        try:
            section = build({key: value for key, value in given.items() if key in keys})
        except ValidationError as error:
            raise SlipsError([*slips, *slips_of(error)]) from None
        if slips := slips or list(section.value_slips()):
            raise SlipsError(slips)
        return section


def _unknown_key_fix(key: str, value: object, near: str | None, keys: Collection[str]) -> str:
    if value == "" and ":" in key:
        return "Put a space after its colon."
    if key in ("answer", "key", "solution") and "ask" in keys:
        return "A spec holds no answers: `ask` gives the expression that the solver works out."
    if near:
        return f"Did you mean `{near}`?"
    if value == "" and key.isdigit():
        return "YAML splits at a comma, so write decimals with a point."
    return QUOTE_HINT if value == "" else f"The keys here are {listed(keys)}."


def listed(words: Iterable[str], joint: str = "and") -> str:
    *first, last = (f"`{word}`" for word in words)
    return f"{', '.join(first)} {joint} {last}" if first else last


def shown(value: object) -> str:
    """A YAML value as a message names it."""
    if isinstance(value, dict):
        return "`key: value` entries"
    if isinstance(value, list):
        return "a list"
    text = " ".join(str(value).split())
    return "nothing" if not text else f"`{text}`" if len(text) <= 60 else f"`{text[:57]}...`"


def slips_of(error: ValidationError) -> Iterator[Slip]:
    """Pydantic's errors in a teacher's words. `Section` has already reported the missing keys."""
    for detail in error.errors(include_url=False):
        path = tuple(part for part in detail["loc"] if part != "[key]")
        cause = detail.get("ctx", {}).get("error")
        if isinstance(cause, SlipsError):
            yield from (Slip((*path, *slip.path), slip.message) for slip in cause.slips)
        elif detail["type"] != "missing":
            key = next((f"`{part}`: " for part in reversed(path) if isinstance(part, str)), "")
            yield Slip(path, f"{key}{cause or _wording(detail)}")


def _wording(detail: ErrorDetails) -> str:
    given, found = detail["input"], f"but found {shown(detail['input'])}."
    match detail["type"]:
        case "literal_error":
            words = detail["ctx"]["expected"].split("'")[1::2]
            return (
                f"expected {listed(words, 'or')}, {found}{suggestion(given, words) if isinstance(given, str) else ''}"
            )
        case "string_type":
            return f"expected text, {found} Put the whole text in quotes."
        case "bool_parsing" | "bool_type":
            return f"expected `true` or `false`, {found}"
        case "tuple_type" | "list_type":
            return f"expected a list, {found} Begin each entry with `- `, or put them all in [ ]."
        case "dict_type":
            fix = "Leave out the dashes or [ ]." if isinstance(given, list) else "Each colon needs a space after it."
            return f"expected `name: value` entries, {found} {fix}"
        case "too_short" | "string_too_short":
            return "this is empty. Fill it in, or remove it."
    return f"{shown(given)} cannot stand here: {detail['msg'].removeprefix('Input ').lower()}."


def read_document(data: bytes, file: str) -> YamlDocument:
    """The YAML in a teacher's file. Raises `SpecError`."""
    try:
        return load_yaml(_PASTED_SPACES.sub(lambda found: found[0].replace("\xa0", " "), decode(data)))
    except FileError as error:
        raise SpecError([Finding(file, error.line or 1, str(error.reason))]) from error


def validate(model: type[Model], document: YamlDocument, file: str) -> Model:
    """The document as that model. Raises `SpecError` with every fault, in the order of their lines."""
    try:
        return model.model_validate(document.value)
    except ValidationError as error:
        findings = (Finding(file, document.line(*slip.path), slip.message) for slip in slips_of(error))
        raise SpecError(sorted(findings, key=lambda finding: finding.line)) from None
