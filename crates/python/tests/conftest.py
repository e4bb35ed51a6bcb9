import json
import subprocess
import sys
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def xy() -> tuple[np.ndarray, np.ndarray]:
    """Small whole numbers, which every real type holds exactly. Columns 1 and 4 matter."""
    rng = np.random.default_rng(1)
    X = rng.integers(0, 20, (80, 6)).astype(float)
    return X, 5 + 2 * X[:, 1] - 3 * X[:, 4] + rng.normal(size=80)


@pytest.fixture
def trial() -> tuple[pd.DataFrame, pd.Series]:
    """A frame in which `dose` and the factor `soil` matter."""
    rng = np.random.default_rng(2)
    X = pd.DataFrame(
        {
            "rain": rng.normal(size=90),
            "soil": pd.Categorical(rng.choice(["clay", "loam", "sand"], 90)),
            "shade": rng.random(90) < 0.5,
            "farm": rng.choice(["north", "south"], 90),
            "dose": rng.integers(0, 9, 90),
        }
    )
    effect = X["soil"].map({"clay": 0, "loam": 4, "sand": -4}).astype(float)
    return X, (1 + effect + 2 * X["dose"] + rng.normal(size=90) / 4).rename("yield")


@pytest.fixture
def command() -> Callable[..., dict[str, Any]]:
    """Runs the command, and gives its JSON without the timings."""

    def run(*args: object) -> dict[str, Any]:
        line = [sys.executable, "-m", "sparsebound", *map(str, args), "--json"]
        result = json.loads(subprocess.run(line, check=True, capture_output=True).stdout)
        del result["seconds"]
        return result

    return run
