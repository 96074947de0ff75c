"""The `grader` command: a thin door on the library."""

import gc
import importlib
import pkgutil

from grader.cli import commands
from grader.cli.root import app

# Each module adds its command to the app, and imports the library only once it runs.
for module in pkgutil.iter_modules(commands.__path__):
    importlib.import_module(f"{commands.__name__}.{module.name}")


def main() -> None:
    # A run builds many small objects that last. Looking for garbage among them every 700 took a tenth of its time.
    gc.set_threshold(100_000)
    app(prog_name="grader")


__all__ = ["app", "main"]
