"""One result type in, each output format out.

| Module | Writes |
|---|---|
| `table`, `json_output`, `csv_output`, `junit` | A run's results, for standard output |
| `folder` | All that `grade --out` keeps |
| `pages` | Handouts, worked solutions and feedback |
| `class_report`, `gradebook` | The class, for the teacher |

Import from the modules, so that a command loads only what it uses.
"""
