"""Which of an exercise's names a sheet shows, and how, so that it can be solved and gives away no key."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from grader.expressions.errors import EvaluationError
from grader.expressions.evaluate import CONSTANTS
from grader.expressions.functions import STUDENT_FUNCTIONS
from grader.expressions.tree import Call, Comparison, Index, Name, Node, Text, Vector, walk
from grader.solver import Solution
from grader.solver.working.definitions import Definitions
from grader.solver.working.notation import is_literal
from grader.specs import Question, Spec


@dataclass(frozen=True, slots=True)
class Givens:
    """`defined` names are shown by their definitions. The rest are shown by value."""

    columns: tuple[str, ...]
    valued: tuple[str, ...]
    defined: dict[str, Node]


def givens(solution: Solution) -> Givens:
    return _Sorter(solution).givens()


def is_the_answer(node: Node, question: Question, names: Definitions) -> bool:
    """Whether a student could copy this down, with at most the given numbers filled in, and have it marked right."""
    for part in walk(node):
        match part:
            case Comparison() | Index():
                return False
            case Call(function) if function not in STUDENT_FUNCTIONS | {"sigmoid"} and not names.find(function):
                return False
            case Name(name) if not question.variables and (name not in CONSTANTS or names.is_taken(name)):
                return False
    if question.form == "number" or any(isinstance(p, Call) and p.function == "sigmoid" for p in walk(node)):
        return is_literal(node) or bool(question.variables)
    return True


def statement_trees(spec: Spec) -> Iterator[Node]:
    """The expressions of the model, the loss and the penalty."""
    loss, penalty = spec.loss, spec.penalty
    parts = (spec.model, *((loss.formula, loss.delta, loss.base) if loss else ()))
    for part in (*parts, *((penalty.l1, penalty.l2) if penalty else ())):
        if part:
            yield part.tree


class _Sorter:
    def __init__(self, solution: Solution) -> None:
        self.solution, self.names = solution, Definitions(solution)
        self.used: set[str] = set()
        self.answers: set[str] = set()  # a key is the value of one of these
        self.withheld: set[str] = set()  # even the definition of one of these is a key
        self.indexed: set[str] = set()  # a key is an entry of one of these
        exercise = solution.problem.exercise
        for tree in statement_trees(exercise.spec):
            self.used.update(self.names.cited_by(tree))
        for question in exercise.spec.questions:
            if question.ask:
                self._yields(question.ask.tree, question)
        # The draws that the data are made from are what a student is meant to estimate.
        made_from = {name for column in exercise.columns for name in self.names.behind(column)}
        self.secret = made_from.intersection(self.names.drawn) - solution.problem.cited

    def _yields(self, node: Node, question: Question) -> None:
        """Sort the names of an expression whose value is a key, or an entry of one."""
        is_words = self.solution.key(question.id).form.kind in ("text", "choice")
        match node:
            case Name(spelling) if name := self.names.find(spelling, question):
                tree = self.names.trees.get(name)
                self.answers.add(name)
                spelt_out = is_words and tree is not None and any(isinstance(part, Text) for part in walk(tree))
                if tree is None or spelt_out or is_the_answer(tree, question, self.names):
                    self.withheld.add(name)
                self.used.add(name)
                if tree is not None:
                    self._yields(tree, question)
            case Vector(entries):
                for entry in entries:
                    self._yields(entry, question)
            case Call("if", (condition, *branches)) if is_words:
                self.used.update(self.names.cited_by(condition, question))
                for branch in branches:
                    self._yields(branch, question)
            case Index(Name(spelling), indices) if name := self.names.find(spelling, question):
                self.indexed.add(name)
                self.used.update(self.names.cited_by(Vector(indices), question))
                if name in self.names.computed:
                    self.used.add(name)
            case _:
                self.used.update(self.names.cited_by(node, question))

    def givens(self) -> Givens:
        columns = self.solution.problem.exercise.columns
        asked = [name for name in columns if name in self.names.computed and name in self.answers | self.indexed]
        untabled = {name for name in asked if name in self.answers or self.secret.isdisjoint(self.names.behind(name))}
        tabled = tuple(name for name in columns if name not in untabled)
        valued: set[str] = set()
        defined: set[str] = set()
        waiting = [*self.used, *untabled]
        while waiting:
            name = waiting.pop()
            if name in tabled or name in self.withheld or name in valued or name in defined:
                continue
            if name not in self.names.computed or self._stands_for_draws(name):
                valued.add(name)
            elif self.secret.isdisjoint(self.names.behind(name)):
                defined.add(name)
                waiting += self.names.cited_by(self.names.trees[name])
        order = [*columns, *self.solution.problem.exercise.spec.let]
        return Givens(
            tabled,
            tuple(name for name in order if name in valued),
            {name: self.names.trees[name] for name in order if name in defined},
        )

    def _stands_for_draws(self, name: str) -> bool:
        """Whether a name is made from draws that nothing cites, and its value may be shown in their place."""
        uncited = self.names.drawn.intersection(self.names.behind(name)) - self.solution.problem.cited
        if not uncited or name in self.answers or name in self.indexed:
            return False
        try:
            value = self.solution.value(Name(name)).value
        except EvaluationError:
            return False
        return not any(np.array_equal(value, key.value) for key in self.solution.keys().values())
