"""Text to tree to value, for teachers and students alike. It knows nothing of exercises.

`parser` and `reading` give a `tree`, `evaluate` gives its value in a `scope`, and `precision` settles that value.
"""
