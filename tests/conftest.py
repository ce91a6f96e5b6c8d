import functools
import os
import shutil
import subprocess
import sys

import pytest

MAIN = sys.modules["__main__"]
# Before NumPy loads. The matrices are small, and its spare threads would only spin on the other worker's core.
os.environ.setdefault("OMP_NUM_THREADS", "1")


@functools.cache
def installed(program):
    if program != "jags":
        return shutil.which(program) is not None
    has_r = installed("Rscript")
    return has_r and subprocess.run(["Rscript", "-e", "library(rjags)"], capture_output=True).returncode == 0


def pytest_configure(config):
    config.addinivalue_line("markers", "needs(program): skip without it, or fail if SHRINKLAB_NO_SKIPS is set")


def pytest_runtest_setup(item):
    # AppTest leaves the app's script as the main module, which any process spawned by a later test would run.
    sys.modules["__main__"] = MAIN
    for marker in item.iter_markers("needs"):
        program = marker.args[0]
        if not installed(program):
            stop = pytest.fail if os.environ.get("SHRINKLAB_NO_SKIPS") else pytest.skip
            stop(f"needs {'JAGS, R and rjags' if program == 'jags' else program} on the PATH")
