"""Digests of the problem as students were shown it, part by part, to tell a changed problem from a changed key."""

import hashlib
import json
from collections.abc import Iterable

from grader.course.record import Given, given_to_json
from grader.expressions.printing import to_text
from grader.expressions.tree import Name, walk
from grader.solver import Problem
from grader.specs import Draw, Expression
from grader.specs.placeholders import placeholders


def shown_parts(problem: Problem) -> dict[str, str]:
    """Leaves out what only affects marking: points, credit, deadlines, and an `ask` that has its own `prompt`."""
    exercise, spec = problem.exercise, problem.exercise.spec
    parts: dict[str, object] = {
        "the text": spec.text.split(),
        "the data": [exercise.columns, exercise.tables, spec.target],
        "the model": [spec.model, problem.parameters],
        "the loss": [dict(section) for section in (spec.loss, spec.penalty) if section],
    }
    for question in spec.questions:
        asked = question.prompt.split() if question.prompt else question.ask
        parts[f"question {question.id}"] = [asked, question.choices, list(question.variables or ()), question.form]
        parts[f"the tolerance of {question.id}"] = dict(question.tolerance or spec.tolerance or {})
    parts.update({f"`{name}`": spec.let[name] for name in _printed_names(problem)})
    return {name: _digest(part) for name, part in parts.items()}


def numbers_digest(given: Given) -> str:
    return _digest(given_to_json(given))


def _printed_names(problem: Problem) -> list[str]:
    """The `let` names on the sheet, and those that its placeholders' values are computed from."""
    spec = problem.exercise.spec
    texts = [spec.text]
    for question in spec.questions:
        texts += [question.prompt or "", *(question.choices or {}).values()]
    waiting = _names(expression for text in texts for *_span, expression in placeholders(text))
    found: set[str] = set()
    while waiting:
        name = waiting.pop()
        if name not in found and isinstance(definition := spec.let.get(name), Expression):
            waiting |= _names([definition])
        found.add(name)
    return sorted((found | problem.cited) & spec.let.keys())


def _names(expressions: Iterable[Expression]) -> set[str]:
    return {node.name for expression in expressions for node in walk(expression.tree) if isinstance(node, Name)}


def _digest(part: object) -> str:
    return hashlib.sha256(json.dumps(part, default=_plain, sort_keys=True).encode()).hexdigest()[:16]


def _plain(part: object) -> str:
    if isinstance(part, Draw):
        return "drawn"  # What was given stays as it is, whatever becomes of the range.
    return to_text(part.tree) if isinstance(part, Expression) else str(part)
