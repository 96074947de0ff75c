"""The time to solve a long descent and a large logistic fit, from the spec's file to its key."""

import timeit

import numpy as np

import grader


def seconds(folder, columns, spec):
    rows = (",".join(map(str, row)) for row in zip(*columns.values(), strict=True))
    (folder / "data.csv").write_text("\n".join([",".join(columns), *rows]))
    (folder / "ex.yaml").write_text(f"title: Timed\ndata: data.csv\n{spec}")
    return min(timeit.repeat(lambda: grader.solve(folder / "ex.yaml"), number=1, repeat=3))


def descent(folder):
    rng = np.random.default_rng(0)
    x = rng.uniform(5, 15, 100).round(4)
    spec = """\
model: b + w*x
loss: {kind: squared, reduction: half-mean}
questions: [{id: a, ask: "descend([0, 0], rate=0.01, steps=1500)"}]"""
    return seconds(folder, {"x": x, "y": (1.2 * x - 4 + rng.normal(0, 3, 100)).round(4)}, spec)


def logistic(folder):
    rng = np.random.default_rng(0)
    features = rng.normal(size=(5, 5000)).round(4)
    labels = (rng.logistic(size=5000) < [1, -2, 0.5, 0, 1.5] @ features) * 1
    spec = """\
model: sigmoid(b + w1*x1 + w2*x2 + w3*x3 + w4*x4 + w5*x5)
loss: {kind: cross-entropy, reduction: mean}
questions: [{id: a, ask: fit()}]"""
    return seconds(folder, {f"x{n}": column for n, column in enumerate(features, start=1)} | {"y": labels}, spec)
