"""What a teacher would write without a grader: `yaml.safe_load`, `float`, compare."""

import json
import math
from pathlib import Path

import yaml

keys = json.loads(Path("keys.json").read_text())
scores = {}
for path in sorted(Path("in").iterdir()):
    answers = yaml.safe_load(path.read_text())
    scores[path.stem] = sum(math.isclose(float(answers[name]), key, rel_tol=1e-3) for name, key in keys.items())
print(json.dumps(scores))
