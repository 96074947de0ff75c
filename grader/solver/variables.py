"""Giving a formula's variables their values.

One may be named after a column, as in the fitted line `predict(fit())` in x. It then stands for one new row: the fit,
the earlier numbers and statistics such as `mean(x)` still come from the data.
"""

from collections.abc import Collection, Mapping
from functools import lru_cache
from typing import TYPE_CHECKING

from grader.expressions.evaluate import lazy
from grader.expressions.scope import Lazy, Scope
from grader.expressions.tree import Call, Name, Node, Vector, rebuilt
from grader.expressions.values import Value
from grader.solver.layout import FIT, FORMULA, question_entry

if TYPE_CHECKING:
    from grader.solver.problem import Problem

_STATISTICS = ("mean", "sum", "prod", "var", "std", "min", "max", "norm", "corr", "len")


def is_statistic(node: Node) -> bool:
    """Whether this makes one number of whole columns, and not of a few entries, as `max(x, 0)` does."""
    return (
        isinstance(node, Call)
        and node.function in _STATISTICS
        and not (node.function in ("min", "max") and len(node.arguments) > 1)
        and not any(isinstance(argument, Vector) for argument in node.arguments)
    )


def placed(problem: "Problem", scope: Scope, place: Mapping[str, Value]) -> Scope:
    columns = {name: scope.table[name] for name in problem.exercise.columns if name in place}
    if not columns:
        return scope.replace(place)

    def on_the_data(entry: Lazy) -> Lazy:
        def compute(inner: Scope) -> Value:
            inner.run.reads.update(columns)
            return entry.compute(
                inner.replace({n: cells for n, cells in columns.items() if inner.table[n] is place[n]})
            )

        return Lazy(compute)

    rewritten, statistics = _statistics_named(problem, frozenset(columns))
    # What a mistake, a draw or a student's own value has replaced stays replaced.
    entries = {name: entry for name, entry in rewritten.items() if scope.table[name] is problem.table[name]}
    numbers = [question_entry(name) for name, asked in problem.questions.items() if asked.ask and not asked.variables]
    held = {name: scope.table[name] for name in (FIT, *numbers)} | statistics
    entries |= {name: on_the_data(entry) for name, entry in held.items() if type(entry) is Lazy}
    return scope.replace({**entries, **place})


@lru_cache(64)
def _statistics_named(problem: "Problem", columns: Collection[str]) -> tuple[dict[str, Lazy], dict[str, Lazy]]:
    """The definitions with a name in place of each statistic of the columns, and the entries of those names."""
    statistics: dict[str, Lazy] = {}

    def named(node: Node) -> Node:
        if is_statistic(node) and any(isinstance(n, Name) and n.name in columns for n in problem.reach(node)):
            statistics[name := f"statistic {len(statistics)}"] = lazy(node)
            return Name(name)
        return rebuilt(node, named)

    trees = {name: named(tree) for name, tree in problem.definitions.items() if name != FORMULA}
    return {name: lazy(tree) for name, tree in trees.items() if tree != problem.definitions[name]}, statistics
