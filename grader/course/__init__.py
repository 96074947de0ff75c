"""A class through a term: rosters, variants, decisions, the batch run, and what a student may see.

| Module | Holds |
|---|---|
| `run`, `batch`, `classroom` | Paths to an `outcome.Outcome`, one submission at a time |
| `scoring`, `attempts`, `settling` | One attempt to a `results.Result`, and which of several counts |
| `visibility` | What a student may see |
| `roster`, `identity` | Whose work it is |
| `draws`, `record`, `variants` | Each student's own numbers |
| `deadlines`, `decisions` | What changes a mark besides the answers |
| `check` | Errors and weaknesses in specs |

Import from the modules, so that a command loads only what it uses.
"""
