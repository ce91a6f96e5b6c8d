"""The exported Stan and PyMC scripts, run for real. Each compiles a model, so the ordinary run leaves this file out.

    pytest tests/export/check_stan_and_pymc.py

docs/exported-scripts.md says what to install.
"""

import os
import shlex
import subprocess
import sys

import pytest

from shrinklab.export.scripts import LANGUAGES
from tests.export.script_cases import CASES, FAMILY_CASES
from tests.export.script_runs import assert_agrees, read_summary, unnoticed_slips

PYTHON = shlex.split(os.environ.get("SHRINKLAB_SAMPLER_PYTHON", "")) or [sys.executable]

# A prior is spelled alike in every model, so the groups cover each family on both the spread and sigma.
# The rest cover the other likelihoods, flat means, complete pooling, one unit, rescaling and the other spellings.
FEW = [name for name in FAMILY_CASES if name.startswith("groups")] + [
    "proportions-GammaOnPrecision",
    "proportions-flat-mean-pooled",
    "studies-flat-mean-pooled",
    "one-study",
    "sd-piles-up-at-zero",
    "tiny-units",
    "aspirin",
]


@pytest.mark.parametrize("name", CASES if os.environ.get("SHRINKLAB_ALL_SCRIPTS") else FEW)
@pytest.mark.parametrize("language", ["Stan", "PyMC"])
def test_script_agrees_with_the_exact_posterior(language, name, tmp_path):
    case, file = CASES[name], tmp_path / LANGUAGES[language].file_name
    file.write_text(case.script(language), encoding="utf-8")
    run = subprocess.run([*PYTHON, file], capture_output=True, encoding="utf-8", cwd=tmp_path)
    print(run.stderr, run.stdout)
    assert run.returncode == 0
    summary = read_summary(run.stdout)
    assert_agrees(summary, case.posterior)
    if name in FAMILY_CASES:
        assert unnoticed_slips(summary, case) == []
