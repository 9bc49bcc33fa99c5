"""Settings for a command's own process. Most runs are short, so their start and end count."""

import atexit
import gc
import os
import sys

from fnann.cli.cache import cache_settings

COLLECT_EVERY = 200_000  # allocations. Importing and tracing make many objects, and little garbage.
# Together these halve the time to compile. The first alone would change how training rounds.
QUICK_COMPILER = "--xla_cpu_use_fusion_emitters=false --xla_backend_optimization_level=1"


def prepare_process() -> None:
    """Call this before JAX is imported. What the user has set stays as it is."""
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    gc.set_threshold(COLLECT_EVERY)
    atexit.register(gc.freeze)  # or Python would search all those objects again as it leaves
    settings = {"JAX_TRACEBACK_IN_LOCATIONS_LIMIT": "0"} | cache_settings()
    for name, value in settings.items():
        os.environ.setdefault(name, value)


def compile_quickly() -> None:
    """Training runs as fast as before, but recall a tenth slower: not for a long sweep."""
    import jaxlib  # its version only: this loads nothing of JAX

    # Later versions abort on the first flag.
    if "jax" not in sys.modules and jaxlib.__version__.startswith("0.10."):
        os.environ.setdefault("XLA_FLAGS", QUICK_COMPILER)
