"""`grader.check`, for a running notebook."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from grader import notebook, submission
from grader.errors import UsageError
from grader.unpack import HISTORY


def check(
    assignment: str | Path,
    question: str | None = None,
    *,
    seed: int | None = None,
    timeout: float | None = None,
    points: str | Path | None = None,
) -> None:
    """Grade the functions in the cells that have been run, and print the report.

    `assignment` is a built-in name, or the .py file of an instructor's own.
    The cells go through the command that grades a file, in a process of its own. So the mark is
    the same, and neither an endless loop nor the notebook's JAX settings can reach across.
    """
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if shell is None:
        raise UsageError(f"check is for notebooks. For a file, run: python -m grader {assignment}")
    cells = [("code", text) for text in shell.history_manager.input_hist_raw[1:]]
    if Path(assignment).suffix == ".py":  # The command runs in another folder.
        assignment = Path(assignment).resolve()
    points = points and Path(points).resolve()
    options = {"question": question, "seed": seed, "timeout": timeout, "points": points}
    flags = [f"--{name}={value}" for name, value in options.items() if value is not None]
    with tempfile.TemporaryDirectory(prefix="grader-", ignore_cleanup_errors=True) as folder:
        Path(folder, "notebook").write_bytes(notebook.as_json(cells, {HISTORY: True}))
        history = "\n".join(text for _, text in cells)
        for name, source in submission.helpers(history, submission.files_in(Path())).items():
            Path(folder, f"{name}.py").write_text(source, "utf-8")
        done = subprocess.run(
            [sys.executable, "-m", "grader", assignment, "notebook", *flags],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            cwd=folder,
            env=os.environ | {"PYTHONIOENCODING": "utf-8"},
        )
    print(done.stdout or done.stderr, end="")
