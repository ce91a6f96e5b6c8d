from pathlib import Path

import pandas as pd
import pytest

import shrinklab as sl


@pytest.fixture(scope="session")
def load():
    def read(name):
        frame = pd.read_csv(Path(__file__).parents[2] / "data" / f"{name}.csv")
        if "se" in frame:
            return sl.Studies(frame.estimate, frame.se)
        return sl.Groups.from_observations(frame.iloc[:, 0], frame.iloc[:, 1])

    return read


@pytest.fixture
def studies():
    return sl.Studies([2.8, 2.5, 1.8, -0.6, 4.3, -1.2], [1.6, 1.3, 2.3, 1.1, 2.0, 0.9])


@pytest.fixture
def groups():
    return sl.Groups([3, 5, 2, 4, 1, 6], [1.2, -0.9, 2.4, 0.3, 1.0, 2.1], [1.9, 1.2, 2.5, 1.6, 0, 2.0])


@pytest.fixture
def priors():
    return sl.Priors(mean=sl.Normal(mean=0, sd=5), spread=sl.HalfNormal(scale=2))
