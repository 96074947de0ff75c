import math

import pytest
from gmpy2 import mpq

from grader.messages.faults import SpecError
from tests.solving import key, solution


@pytest.mark.parametrize(
    ("ask", "wanted"),
    [
        ("0.1 + 0.2", "3/10"),
        ("(4/9)^1.5", "8/27"),
        ("log2(1/8)", "-3"),
        ("entropy(['a', 'b', 'c', 'd'])", "2"),
        ("sigmoid(0)", "1/2"),
        ("mean([1, 2, 3] > 1)", "2/3"),
        ("softmax([2, 2, 2])[0]", "1/3"),
    ],
)
def test_rational_keys_are_exact(ask, wanted):
    found = solution({"q": ask}).key("q")
    assert (found.value, found.exact) == (mpq(wanted), True)


@pytest.mark.parametrize(
    "ask", ["ln(2) + ln(3) - ln(6)", "sin(pi)", "sqrt(2)^2 - 2", "sqrt(sqrt(3)^2 - 3)", "sum(softmax([1, 2, 3])) - 1"]
)
def test_noise_is_zero(ask):
    assert key(ask) == 0


@pytest.mark.parametrize(
    ("ask", "log10"),
    [
        ("exp(-1000)", -1000 / math.log(10)),
        ("1 - sigmoid(200)", -200 / math.log(10)),
        ("1 - sigmoid(1200)", -1200 / math.log(10)),
        ("ln(1 + 1e-80)", -80),
        ("(1 - sigmoid(200)) * e^200 + 9", 1),
        ("(1 + 1e-80)^1e80", 1 / math.log(10)),
    ],
)
def test_the_tiny_is_not_zero(ask, log10):
    value = key(ask)
    assert math.log10(int(value.numerator)) - math.log10(int(value.denominator)) == pytest.approx(log10, rel=1e-12)


@pytest.mark.parametrize(
    ("ask", "wanted"),
    [
        ("ln(8) == 3*ln(2)", True),
        ("sqrt(2)^2 > 2", False),
        ("sigmoid(200) < 1", True),
        ("exp(-5000) > 0", True),
        ("1 < 2 <= 2", True),
        ("[1, 2, 3][sqrt(2)^2] == 3", True),
        ("argmax([ln(6), ln(2) + ln(3)]) == 0", True),
    ],
)
def test_comparisons_see_through_rounding(ask, wanted):
    assert key(ask) is wanted


@pytest.mark.parametrize("ask", ["tan(pi/2)", "1/(sqrt(2)^2 - 2)", "ln(0)", "(-8)^(1/3)", "10^10001", "9^9^9^9"])
def test_what_is_not_finite_is_refused(ask):
    with pytest.raises(SpecError, match="question `q` has no key"):
        key(ask)


def test_a_branch_not_chosen_cannot_fail():
    let = {"v": [0, -1, 4]}
    assert list(key("if(v > 0, sqrt(v)/v, 7)", let=let)) == [7, 7, mpq(1, 2)]
    assert list(key("if(v > 0, if(ln(v) > 1, 1, 2), 3)", let=let)) == [3, 3, 1]
    assert list(key("v > 0 and ln(v) > 1", let=let)) == [0, 0, 1]
    assert key("if(1 < 2, 5, inv([[0]]))") == 5
    with pytest.raises(SpecError, match="divides by zero"):
        key("if(v <= 0, 1/v, 1)", let=let)
