import pytest
from gmpy2 import mpq

from grader.messages.faults import SpecError
from tests.solving import THREE_POINTS, floats, key, mark, solution


@pytest.mark.parametrize(
    ("spec", "parameters"),
    [
        ({"model": "b + w*x"}, ("b", "w")),
        ({"model": "sigmoid(z) + c", "let": {"z": "w*x + b"}}, ("w", "b", "c")),
        ({"model": "wx*x + b"}, ("wx", "b")),
        ({"model": "θ0 + theta1*x + 0*theta_0"}, ("θ0", "theta1")),
        ({"model": "w*x", "loss": {"formula": "sum((h - y)^2)/N + c^2"}}, ("w", "c")),
        ({"model": "w*x + b", "parameters": ["b", "w"]}, ("b", "w")),
    ],
)
def test_parameters_are_the_unknown_names_in_order(spec, parameters):
    assert solution({"q": "1"}, **THREE_POINTS | spec).problem.parameters == parameters


@pytest.mark.parametrize(
    ("ask", "spec", "said"),
    [
        ("los(1)", {}, "unknown function `los`. Did you mean `loss`"),
        ("thetta", {}, "unknown name `thetta`. Did you mean `theta`"),
        ("xy", {}, r"Did you mean `x\*y`"),
        ("loss(1, reducton='sum')", {}, "Did you mean `reduction`"),
        ("loss(1, reduction='men')", {}, "Did you mean `mean`"),
        ("loss(theta=1)", {}, "belongs in the point"),
        ("descend(1)", {}, "rate="),
        ("q + 1", {}, "not an earlier question"),
        ("theta", {}, "no value here"),
        ("f(2)", {"let": {"f": "3"}}, "unknown function `f`"),
        ("1/f(1 - f)", {"let": {"f": "3"}}, "two ways"),
        ("a", {"let": {"a": "c + 1", "c": "2*a"}}, "cycle"),
        ("a", {"let": {"a": "loss(1)"}, "model": "a*theta*x"}, "cycle"),
        ("1", {"model": "w*X"}, "Did you mean `x`"),
        ("1", {"model": "thetax"}, r"Did you mean `theta\*x`"),
        ("1", {"model": "w*x2"}, "a column"),
        ("1", {"penalty": {"l2": 1, "on": ["thet"]}}, "not a parameter. Did you mean `theta`"),
        ("1", {"credit": {"used-men": 0.5}}, "Did you mean `used-mean`"),
    ],
)
def test_a_slip_is_named_with_its_fix(ask, spec, said):
    with pytest.raises(SpecError, match=rf"ex\.yaml:\d+: .*{said}"):
        key(ask, **THREE_POINTS | spec)


def test_every_fault_is_listed_at_once():
    with pytest.raises(SpecError) as caught:
        solution({"a": "nope", "b": "nah(1)"})
    assert [finding.question for finding in caught.value.findings] == ["a", "b"]


def test_a_name_before_a_bracket_is_a_product():
    assert key("2p(1 - p)^2", let={"p": 0.25}) == mpq(9, 32)


def test_a_question_outranks_a_constant_only_after_it():
    keys = solution({"d": "ln(e)", "e": "5", "f": "e + 1"}).keys()
    assert (keys["d"].value, keys["f"].value) == (1, 6)


def test_a_parameter_may_share_a_question_id():
    assert key("loss([1, 1])", **THREE_POINTS | {"model": "w*x + q"}) == mpq(1, 6)


def test_a_constant_model_is_repeated_for_each_row():
    assert floats("predict(2)", **THREE_POINTS | {"model": "mu"}).tolist() == [2, 2, 2]


@pytest.mark.parametrize("ask", ["predict(fit())", "fit() * x"])
def test_the_fitted_line_as_a_formula_in_the_column(ask):
    assert mark({"ask": ask, "variables": ["x"]}, "23x/14", **THREE_POINTS).status == "correct"


@pytest.mark.parametrize(("ask", "let"), [("x - mean(x)", {}), ("z", {"z": "x - m", "m": "mean(x)"})])
def test_a_statistic_stays_that_of_the_data_in_a_formula(ask, let):
    assert mark({"ask": ask, "variables": ["x"]}, "x - 2", let=let, **THREE_POINTS).status == "correct"


def test_a_formula_is_compared_where_the_model_is_a_probability():
    spec = {"data": {"y": [1, 0, 1]}, "model": "p", "loss": {"kind": "cross-entropy", "reduction": "sum"}}
    assert mark({"ask": "likelihood(p)", "variables": ["p"]}, "p²(1-p)", **spec).status == "correct"


def test_a_name_that_a_keyword_supplies_is_no_parameter():
    assert key("predict([2, 1], x=4)", model="w*x + b") == 9


def test_a_keyword_means_the_name_that_a_setting_is_made_from():
    assert key("loss(1, l2=12)", let={"l2": 2}, penalty={"l2": "l2/N", "on": ["theta"]}, **THREE_POINTS) == 5
