"""Made-up classes. Three answers in ten are wrong: half by a known mistake, and half at random.

The answers are worked here in plain floats, apart from the grader, so a benchmark can also check its marks.
"""

import json
import math
import random
from pathlib import Path

SPEC = """\
title: Ten questions on a line
{numbers}
model: w*x + b
loss: {{kind: squared, reduction: half-mean}}
questions:
  - {{id: q1, ask: "loss([w0, b0])"}}
  - {{id: q2, ask: "loss([w0, 0])"}}
  - {{id: q3, ask: "predict([w0, b0], x=10)"}}
  - {{id: q4, ask: "gradient([w0, b0])[0]"}}
  - {{id: q5, ask: w0 - 0.01 * q4}}
  - {{id: q6, ask: "fit()[0]"}}
  - {{id: q7, ask: loss(fit())}}
  - {{id: q8, ask: "var(y, ddof=1)"}}
  - {{id: q9, ask: sigmoid(w0 + b0)}}
  - {{id: q10, ask: -ln(sigmoid(b0))}}
"""
SHARED = "data: {x: [1, 2, 4, 7], y: [3, 2, 9, 11]}\nlet: {w0: 1.3, b0: 0.4}"
DRAWN = """\
data:
  x: {from: 1, to: 9, count: 4, distinct: true, sorted: true}
  y: {from: 1, to: 19, count: 4, distinct: true}
let:
  w0: {from: 0.1, to: 2.9, step: 0.1}
  b0: {from: 0.1, to: 2.9, step: 0.1}"""
SHARED_NUMBERS = {"x": [1, 2, 4, 7], "y": [3, 2, 9, 11], "w0": 1.3, "b0": 0.4}


def worked(x, y, w0, b0):
    """For each question, the right value and the value that a known mistake leads to."""

    def loss(w, b):
        return sum((w * xi + b - yi) ** 2 for xi, yi in zip(x, y, strict=True)) / 8

    slope = sum((w0 * xi + b0 - yi) * xi for xi, yi in zip(x, y, strict=True)) / 4
    mx, my = sum(x) / 4, sum(y) / 4
    w = sum((xi - mx) * (yi - my) for xi, yi in zip(x, y, strict=True)) / sum((xi - mx) ** 2 for xi in x)
    spread = sum((yi - my) ** 2 for yi in y)
    least, chance, nats = loss(w, my - w * mx), 1 / (1 + math.exp(-w0 - b0)), math.log1p(math.exp(-b0))
    pairs = [
        (loss(w0, b0), 2 * loss(w0, b0)),
        (loss(w0, 0), 8 * loss(w0, 0)),
        (10 * w0 + b0, -10 * w0 - b0),
        (slope, -slope),
        (w0 - 0.01 * slope, w0 - 0.04 * slope),
        (w, -w),
        (least, 4 * least),
        (spread / 3, spread / 4),
        (chance, -chance),
        (nats, nats / math.log(10)),
    ]
    return {f"q{number}": pair for number, pair in enumerate(pairs, start=1)}


def typed(rng, right, mistaken):
    roll = rng.random()
    value = right if roll < 0.7 else mistaken if roll < 0.85 else rng.uniform(-50, 50)
    return f"{round(value, 12):.{rng.choice((4, 5, 6))}g}"


def own_numbers(rng):
    tenths = [rng.randint(1, 29) / 10 for _ in range(2)]
    return {
        "x": sorted(rng.sample(range(1, 10), 4)),
        "y": rng.sample(range(1, 20), 4),
        "w0": tenths[0],
        "b0": tenths[1],
    }


def write_class(folder: Path, size: int, *, drawn: bool = False) -> Path:
    """`ex.yaml`, the answer files in `in/`, and `keys.json` for the plain script."""
    rng = random.Random(size)
    (folder / "in").mkdir(parents=True)
    (folder / "ex.yaml").write_text(SPEC.format(numbers=DRAWN if drawn else SHARED))
    given = {f"s{number:06}": own_numbers(rng) if drawn else SHARED_NUMBERS for number in range(size)}
    for student, numbers in given.items():
        lines = (f"{name}: {typed(rng, *pair)}\n" for name, pair in worked(**numbers).items())
        (folder / "in" / f"{student}.yaml").write_text("".join(lines))
    (folder / "keys.json").write_text(json.dumps({name: pair[0] for name, pair in worked(**SHARED_NUMBERS).items()}))
    if drawn:
        students = {student: numbers | {k: str(numbers[k]) for k in ("w0", "b0")} for student, numbers in given.items()}
        record = {"format": 1, "seed": "benchmark", "issuer": "record", "students": students}
        (folder / "ex.variants.json").write_text(json.dumps(record))
    return folder
