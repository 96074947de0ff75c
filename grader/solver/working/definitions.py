"""The columns and `let` names of one variant, and which of them each is made from."""

from grader.expressions.names import canonical
from grader.expressions.tree import Call, Name, Node, walk
from grader.solver import Solution
from grader.solver.working.notation import is_literal
from grader.specs import Expression, Question


class Definitions:
    """`trees` holds each name that is written as an expression, and `computed` those that are not plain values."""

    def __init__(self, solution: Solution) -> None:
        problem = solution.problem
        exercise = problem.exercise
        entries = {**exercise.columns, **exercise.spec.let}
        self.columns = exercise.columns.keys()
        self.drawn = frozenset(problem.draws.keys() | solution.given.keys())
        self.trees = {n: e.tree for n, e in entries.items() if isinstance(e, Expression) and n not in self.drawn}
        self.computed = frozenset(name for name, tree in self.trees.items() if not is_literal(tree))
        self._spellings = {canonical(name): name for name in entries} | {name: name for name in entries}
        self._parameters = frozenset(map(canonical, problem.parameters))
        self._questions = {canonical(question.id): question.id for question in exercise.spec.questions}

    def find(self, spelling: str, question: Question | None = None) -> str | None:
        """The column or `let` name that is meant, unless it is one of the question's variables."""
        if question and canonical(spelling) in map(canonical, question.variables or ()):
            return None
        return self._spellings.get(spelling) or self._spellings.get(canonical(spelling))

    def earlier(self, spelling: str, question: Question) -> str | None:
        """The question whose answer is meant."""
        plain = canonical(spelling)
        if self.find(spelling) or plain in self._parameters or plain in map(canonical, question.variables or ()):
            return None
        found = self._questions.get(plain)
        ids = list(self._questions.values())
        return found if found and ids.index(found) < ids.index(question.id) else None

    def is_taken(self, spelling: str) -> bool:
        """Whether the exercise gives this name a meaning of its own."""
        return bool(self.find(spelling)) or canonical(spelling) in self._parameters | self._questions.keys()

    def cited_by(self, tree: Node, question: Question | None = None) -> list[str]:
        """In reading order. A name before a bracket, as in `k(x + 1)`, is a factor."""
        parts = (part for part in walk(tree) if isinstance(part, Name | Call))
        spellings = (part.name if isinstance(part, Name) else part.function for part in parts)
        return list(dict.fromkeys(name for spelling in spellings if (name := self.find(spelling, question))))

    def behind(self, name: str) -> list[str]:
        """The `let` names that this one is made from, however deep, each after those that it needs."""
        found: list[str] = []
        seen = {name}

        def visit(current: str) -> None:
            for cited in self.cited_by(self.trees[current]) if current in self.trees else ():
                if cited not in seen and cited not in self.columns:
                    seen.add(cited)
                    visit(cited)
                    found.append(cited)

        visit(name)
        return found
