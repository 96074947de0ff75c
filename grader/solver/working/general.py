"""The working of any other expression: the named values on the way, each sum or count, and then the arithmetic."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from gmpy2 import mpq

from grader.expressions.errors import EvaluationError
from grader.expressions.evaluate import evaluate
from grader.expressions.functions import STUDENT_FUNCTIONS
from grader.expressions.functions.information import labels_of
from grader.expressions.precision import Settled
from grader.expressions.tree import (
    Call,
    Chain,
    Comparison,
    Index,
    Name,
    Node,
    Number,
    Power,
    Text,
    Vector,
    children,
    rebuilt,
)
from grader.expressions.values import entries, shape
from grader.messages import _
from grader.solver.functions import OWN_KEYWORDS
from grader.solver.solution import Solution
from grader.solver.working import notation
from grader.solver.working.definitions import Definitions
from grader.solver.working.notation import Math, form, fraction, joined, name, operand, shortened, summed, written
from grader.solver.working.steps import MOST_ROWS, Remark, Step, Table, equation, result

_ARITHMETIC = STUDENT_FUNCTIONS | {"sigmoid", "relu", "if", "normal_pdf"}
_METRICS = {
    "precision": ("$tp/($tp + $fp)", r"\frac{$tp}{$tp + $fp}"),
    "recall": ("$tp/($tp + $fn)", r"\frac{$tp}{$tp + $fn}"),
    "f1": ("2·$tp/(2·$tp + $fp + $fn)", r"\frac{2 \cdot $tp}{2 \cdot $tp + $fp + $fn}"),
    "accuracy": ("($tp + $tn)/($tp + $tn + $fp + $fn)", r"\frac{$tp + $tn}{$tp + $tn + $fp + $fn}"),
}
_TWO = Number(mpq(2), "2", 1, mpq(1), False)


@dataclass(frozen=True, slots=True)
class Arithmetic:
    """`within` holds the keywords of each `at` around the expression, outermost first."""

    solution: Solution
    names: Definitions
    within: tuple[tuple[tuple[str, Node], ...], ...] = ()

    def value(self, tree: Node) -> Settled:
        for keywords in reversed(self.within):
            tree = Call("at", (tree,), keywords)
        return self.solution.settle(lambda scope: evaluate(tree, scope))

    def steps(self, tree: Node) -> Iterator[Step]:
        """All that leads up to the tree's own last line."""
        for key in self.names.behind(_outside_at(tree)):
            if key in self.names.computed:
                definition = self.names.trees[key]
                yield from self._inner(definition, is_whole=True)
                yield from self.line(definition, name(key))
        yield from self._inner(tree, is_whole=True)

    def closing(self, tree: Node) -> Iterator[Step]:
        """The last line. Where the key is a truth or a choice, that is each comparison with its numbers in it."""
        if isinstance(tree, Call) and tree.function == "if" and not shape(self.value(tree.arguments[0]).value):
            condition, yes, no = tree.arguments
            yield from self.closing(condition)
            yield from self.closing(yes if self.value(condition).value else no)
        elif isinstance(self.value(tree).value, bool):
            claim = written(tree, self._known(tree))
            holds = self.value(tree).value
            yield Remark(_("{claim} is true.", claim=claim) if holds else _("{claim} is false.", claim=claim))
        elif not isinstance(tree, Text | Name):
            yield from self.line(tree)

    def line(self, tree: Node, *labels: Math) -> Iterator[Step]:
        """The formula, the same with numbers in it, and its value. A name that needs a point has no value alone."""
        try:
            settled = self.value(tree)
            middle = self._expanded(tree) if isinstance(tree, Call) else []
            middle = [written(tree)] if isinstance(tree, Vector) else middle
            line = equation(*labels, written(tree), *(middle or [written(tree, self._known(tree))]), *result(settled))
        except EvaluationError:
            line = equation(*labels, written(tree))
        if len(line.sides) > 1:
            yield line

    def _known(self, whole: Node) -> Callable[[Node], Math | None]:
        def known(node: Node) -> Math | None:
            is_step = isinstance(node, Call) and node.function not in _ARITHMETIC
            if node is whole and is_step:
                return written(node)
            if not is_step and not isinstance(node, Name | Index):
                return None
            try:
                settled = self.value(node)
            except EvaluationError:  # a branch that is not chosen
                return written(node)
            if len(entries(settled.value)) > MOST_ROWS // 2 and not is_step:
                return written(node)
            return operand(notation.value(settled.value, settled.exact))

        return known

    def _inner(self, tree: Node, *, is_whole: bool = False) -> Iterator[Step]:
        if isinstance(tree, Call) and tree.function == "at":
            settings = joined(notation.setting(key, written(given)) for key, given in tree.keywords)
            inner = replace(self, within=(*self.within, tree.keywords))
            yield Remark(_("Take {setting}.", setting=settings))
            yield from inner.steps(tree.arguments[0])
            yield from inner.line(tree.arguments[0])
            return
        if isinstance(tree, Call) and tree.function == "diff":
            yield from self._derivative(tree)
        else:
            for child in children(tree):
                yield from self._inner(child)
        if isinstance(tree, Call) and tree.function not in _ARITHMETIC and tree.function not in OWN_KEYWORDS:
            yield from self._counts(tree)
            if not is_whole:
                yield from self.line(tree)

    def _derivative(self, call: Call) -> Iterator[Step]:
        """The chain rule's links: the derivative with respect to each name between, from the last to the first."""
        top, bottom = call.arguments
        assert isinstance(bottom, Name)
        between = [key for key in self.names.behind(top) if key in self.names.computed and Name(key) != top]
        links = [key for key in between if bottom.name in self.names.behind(self.names.trees[key])]
        if links:
            yield Remark(_("By the chain rule, work backwards:"))
        for key in reversed(links):
            yield from self.line(Call("diff", (top, Name(key))))

    def _counts(self, call: Call) -> Iterator[Step]:
        """What is counted for an area under the ROC curve, and the table behind an information gain."""
        if call.function == "auc":
            yield Remark(
                _(
                    "Pair each positive row with each negative one. The area is the share of pairs in which "
                    "the positive row scores higher, with a tie counting half."
                )
            )
        if call.function != "gain":
            return
        feature, labels = call.arguments
        try:
            branches = Counter(labels_of(self.value(feature).value))
            rows = []
            for branch, count in branches.items() if len(branches) <= MOST_ROWS else ():
                literal = Text(branch) if isinstance(branch, str) else replace(_TWO, value=branch)
                among = Index(labels, (Comparison(feature, (("==", literal),)),))
                entropy = self.value(Call("entropy", (among,), call.keywords))
                share = Math(f"{count}/{branches.total()}", rf"\frac{{{count}}}{{{branches.total()}}}")
                rows.append((notation.value(branch), share, notation.value(entropy.value, entropy.exact)))
        except EvaluationError:
            return
        if rows:
            yield from self.line(Call("entropy", (labels,), call.keywords))
            yield Table((written(feature), _("share of the rows"), _("entropy")), tuple(rows))
            yield Remark(_("The gain is the entropy before the split, less each branch's entropy times its share."))

    def _expanded(self, call: Call) -> list[Math]:
        """The function's formula, with the numbers that it was given."""
        function, keywords = call.function, dict(call.keywords)
        if function in OWN_KEYWORDS or not call.arguments or function in ("diff", "at", "if"):
            return []
        if function in _METRICS and not keywords:
            return self._metric(call)
        given = self.value(call.arguments[0])
        if len(call.arguments) > 1 or len(shape(given.value)) != 1 or not len(given.value):
            return []
        cells = entries(given.value)
        if function in ("entropy", "gini"):
            shares = [fraction(mpq(count, len(cells))) for count in Counter(cells).values()]
            return [_impurity(function, shares, written(keywords.get("base", _TWO)))]
        if function in ("sum", "mean") and isinstance(cells[0], bool):
            total = notation.value(sum(cells))
        elif function in ("sum", "mean", "prod"):
            terms = shortened(cells, lambda cell: notation.value(cell, given.exact))
            total = (notation.multiplied if function == "prod" else summed)(terms)
        elif function == "softmax":
            powers = self.value(Call("exp", call.arguments))
            below = self.value(Call("sum", (Call("exp", call.arguments),)))
            return [_over(notation.value(powers.value, powers.exact), notation.value(below.value, below.exact))]
        elif function in ("var", "std") and keywords.keys() == {"ddof"}:
            return [self._spread(call, len(cells) - self.value(keywords["ddof"]).value)]
        else:
            return []
        return [_over(total, notation.value(len(cells))) if function == "mean" else total]

    def _spread(self, call: Call, divisor: mpq) -> Math:
        deviations = Chain(call.arguments[0], (("-", Call("mean", call.arguments)),))
        squares = self.value(Power(deviations, _TWO))
        terms = shortened(entries(squares.value), lambda cell: notation.value(cell, squares.exact))
        variance = _over(summed(terms), notation.value(divisor))
        return variance if call.function == "var" else form("sqrt($a)", r"\sqrt{$a}", a=variance)

    def _metric(self, call: Call) -> list[Math]:
        truth, matrix = self.value(call.arguments[0]), self.value(Call("confusion", call.arguments)).value
        if shape(matrix) != (2, 2) or 1 not in entries(truth.value) or max(entries(truth.value)) != 1:
            return []
        counts = dict(zip(("tn", "fp", "fn", "tp"), map(notation.value, entries(matrix)), strict=True))
        symbols = {key: notation.words(key.upper()) for key in counts}
        return [form(*_METRICS[call.function], **symbols), form(*_METRICS[call.function], **counts)]


def _outside_at(tree: Node) -> Node:
    """The tree less each expression in an `at`, whose names have other values there."""
    if isinstance(tree, Call) and tree.function == "at":
        return replace(tree, arguments=())
    return rebuilt(tree, _outside_at)


def _over(top: Math, bottom: Math) -> Math:
    return form("($a)/$b" if " + " in top.text else "$a/$b", r"\frac{$a}{$b}", a=top, b=bottom)


def _impurity(function: str, shares: list[Math], base: Math) -> Math:
    if function == "gini":
        squares = shortened(shares, lambda share: form("($p)^2", r"\left($p\right)^2", p=share))
        return joined([Math("1", "1"), *squares], " - ")
    terms = shortened(shares, lambda share: form("($p) log$b($p)", r"$p \log_{$b} $p", p=share, b=base))
    return form("-$a", "-$a", a=joined(terms, " - "))
