"""Answers that come with working, units, or the marks of the program that they were copied from."""

import math
import subprocess
import sys

import numpy as np
import pytest

from grader.expressions.answers import AnswerForm, Reading, Unreadable
from grader.expressions.reading import read_answer
from tests.solving import mark

NUMBER = AnswerForm("number")
POINT = AnswerForm("vector", ("w", "b"))
FORMULA = AnswerForm("formula", ("x", "y", "w1", "lam"))

SPELLINGS = [
    (NUMBER, 0.625, ["0.625 bits", "5/8 nat.", "0.625比特", r"H = 0.625\text{ bits}", "5/8 bit ≈ 0.63 bits"]),
    (NUMBER, 0.625, ["TN/(TN+FP) = 5/8", "F = 2PR/(P+R) = 0.625", "-ln L = 5/8", "召回率 = 命中/总数 = 5/8"]),
    (NUMBER, 0.625, [r"J = \frac{1}{2N}\sum_{i=1}^{N} r_i^2 = \frac58", "J = 1/2 Σ(h-y)² = 5/8", "w := w - αg = 5/8"]),
    (NUMBER, 0.625, [r"{5 \over 8}", r"p = 5 \over 8", r"\color{red}{0.625}", r"\therefore p \to 0.625", "⁵⁄₈"]),
    (NUMBER, 0.625, ["tensor(0.625, grad_fn=<SumBackward0>)", "Fraction(5, 8)", "6.25ᴇ-1", "5⌟8", "**J:** 0.625"]),
    (NUMBER, 0.625, ["8分之5", "百分之62.5", "62.5 percent", "6,25.10^-1", r"6.25\mathrm{e}{-1}", "dJ/dw|w=2 = 5/8"]),
    (NUMBER, 0.625, ["5/8 (0.63)", "0.625 (62.5%)", "1/2 (1.25)", "5/8 -> 0.625"]),
    (NUMBER, 5 / 12, [r"0.41\overline{6}"]),
    (NUMBER, 0.5, ["sin 30°", r"\cos(60^{\circ})", "4⁻⁰·⁵", "1/∛8", "log_2〖√2〗", "log(1000,10)/6"]),
    (NUMBER, math.pi / 3, ["arcsec(2)", "2arccsc 2", "4/3 acot(1)"]),
    (NUMBER, math.log(5) / 5, ["ln5/5", "ln 5/5", "-ln 0.2/5"]),
    (POINT, [2, 30], ["array([ 2., 30.], dtype=float32)", "c(2, 30)", "[2 30].'", "1.0e+01 *\n  0.2\n  3.0"]),
    (POINT, [2, 30], ["(b, w) = θ = (30, 2)", "θ = (b=30, w=2)", "So b=30, w=2", "B=30 & w=2", "解得b=30且w=2"]),
    (POINT, [2, 30], ["[4/2 = 2, ≈30]", "(b, w) = (60/2 = 30, 2)", "w = Σxy/Σx² = 2, b = ȳ - 2x̄ = 30"]),
    (POINT, [2, 30], [r"\begin{bmatrix}b\\w\end{bmatrix} = \begin{bmatrix}30\\2\end{bmatrix}"]),
    (POINT, [0, 1], ["[no, yes]", "array([False,  True])", "ŷ = (错，对)"]),
]


@pytest.mark.parametrize(("form", "value", "text"), [(*row, text) for *row, texts in SPELLINGS for text in texts])
def test_it_has_the_value_that_a_teacher_would_see(form, value, text):
    reading = read_answer(text, form)
    assert isinstance(reading, Reading), reading
    assert np.ravel(reading.value).astype(float) == pytest.approx(np.ravel(value), rel=1e-14)


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("x^-1y", "x^(-1)*y"),
        ("x.^2.*y", "x^2.*y"),
        ("lambda w^2_1", "lam*w1^2"),
        ("(2x, 3y)^T", "[2*x, 3*y]"),
        ("[2x 3y]", "[2*x, 3*y]"),
        ("g = (h - y)x = (w1 x - y)x", "(w1*x - y)*x"),
    ],
)
def test_a_formula_keeps_its_meaning(text, shown):
    assert read_answer(text, FORMULA).shown == shown


@pytest.mark.parametrize(
    ("form", "text"),
    [
        *((NUMBER, f"p = {first}{between}p = 4") for first in ("3", "ln2", "(1/2)") for between in (" ", "/", "还是")),
        *(
            (NUMBER, f"p = {first}{between}q = 4")
            for first in ("3", "√2")
            for between in (" else ", " | ", " / ", "\n")
        ),
        *((NUMBER, text) for text in ("p = 3 (else) q = 4", "3 MSE/N = 4", "at most: 4", r"\boxed{3},\boxed{4}")),
        *(
            (NUMBER, text)
            for text in ("x + y = 4", "2MSE = 4", "J = 2*loss(1)", "TP/(TP+FP)", "J = 1/0 = 4", "4 bits 2")
        ),
        *((NUMBER, text) for text in ("log₂3/5", "-ln1/2", "sinπ/6", "(2) 0.4", "1.5 e -2", r"1 \over 2 \over 3")),
        *((POINT, text) for text in ("θ = (1, 2) φ = (2, 1)", "[1 = 2, 3]", "[yes, 3]", "(1/2 = 0,5, 2)")),
        (FORMULA, "y = x + 1 else y = 2x"),
    ],
)
def test_two_answers_or_none_are_never_taken_for_one(form, text):
    assert isinstance(read_answer(text, form), Unreadable)


def test_a_list_of_yes_and_no_is_marked():
    statuses = [mark("[1, 5, 9] > 4", typed).status for typed in ("no, yes, yes", "[0, 1, 1]", "yes, no, no")]
    assert statuses == ["correct", "correct", "wrong"]


def test_a_plain_number_does_not_load_the_full_reader():
    script = """
import sys
from grader.expressions.answers import AnswerForm
from grader.expressions.reading import read_answer, read_number
read_answer("-0.25", AnswerForm("number")), read_answer("[1/3, 2]", AnswerForm("vector")), read_number("1.5")
print(*sorted(name.rpartition(".")[2] for name in sys.modules if ".reading." in name))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == ["answer", "cells"]
