"""The working of a fit: the normal equations, or the point at which Newton's method comes to rest."""

from collections.abc import Iterator

from gmpy2 import mpq

from grader.expressions.arithmetic import divide, multiply, negate, total
from grader.expressions.numbers import ONE, TWO, ZERO
from grader.expressions.values import Value, entries, shape, spread, stack
from grader.messages import _
from grader.solver.bowls import quadratic
from grader.solver.fitting import objective
from grader.solver.functions import Observed
from grader.solver.working.calls import MOST_COLUMNS, Seen
from grader.solver.working.losses import found, kind_of
from grader.solver.working.notation import Math, joined, name, plain, polynomial, tupled
from grader.solver.working.steps import Equation, Remark, Step, equation


def fit(seen: Seen) -> Iterator[Step]:
    parameters, kind = [name(key) for key in seen.problem.parameters], kind_of(seen)
    if seen.settings:
        yield Remark(_("Take {setting}.", setting=joined(seen.settings)))
    if kind == "cross-entropy":
        yield Remark(
            _("No formula gives this minimum. The loss is convex, so repeat Newton's steps until the gradient is zero.")
        )
    elif len(parameters) > MOST_COLUMNS:
        yield Remark(_("Set each derivative of the loss to zero, and solve those linear equations."))
    else:
        if kind == "squared":
            yield Remark(
                _(
                    "Set each derivative of the loss to zero, and cancel the constant factor. "
                    "That gives the normal equations:"
                )
            )
        else:
            yield Remark(_("Set each derivative of the loss to zero:"))
        settled = seen.settle(lambda call: _normal_equations(call, is_squared=kind == "squared"))
        for *coefficients, right in map(entries, settled.value):
            terms: list[tuple[mpq, Math | None]] = list(zip(coefficients, parameters, strict=True))
            yield Equation((polynomial(terms, exact=settled.exact), plain(right, exact=settled.exact)))
    yield equation(tupled(parameters) if len(parameters) <= MOST_COLUMNS else name("p"), *found(seen))


def _normal_equations(call: Observed, *, is_squared: bool) -> Value:
    """The rows that the solver eliminates. For least squares they are scaled to the lecture's XᵀX p = Xᵀy."""
    model, count = call.model, len(call.model.layout.parameters)
    bowl = quadratic(objective(model), count)
    assert bowl
    scale = TWO if is_squared else ONE
    if is_squared and model.is_penalised:
        ones = spread(ONE, shape(model.at([ZERO] * count).h) or (1,))
        scale = multiply(scale, divide(model.reduced(ones), total(ones)))
    return divide(
        stack([stack([*row, negate(slope)]) for row, slope in zip(bowl.hessian, bowl.slope, strict=True)]), scale
    )
