"""How often the data are copied, by the peak memory of a process that holds them."""

import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")

SCRIPT = """
import re, warnings
import numpy as np, pandas as pd
from sparsebound import BestSubset, PenalizedRegression, denoise, fdr

def held(field):
    return 1024 * int(re.search(field + r":\\s+(\\d+)", open("/proc/self/status").read())[1])

warnings.simplefilter("ignore")
rng = np.random.default_rng(0)
X = rng.standard_normal(({columns}, {rows})).T
y, size = X[:, 0] + rng.standard_normal({rows}), X.nbytes
weights = np.arange({rows}) % 9.0
X = {form}
open("/proc/self/clear_refs", "w").write("5")
before = held("VmRSS")
{call}
print((held("VmHWM") - before) / size)
"""
SELECT = "BestSubset(max_size=1, n_jobs=2).fit(X, y).predict(X)"
FIT = "PenalizedRegression(points=3, min_ratio=0.5, folds=2, n_jobs=2).fit(X, y).predict(X)"
TALL, WIDE = (100_000, 120), (1000, 12_000)


@pytest.mark.parametrize(
    ("shape", "form", "call", "copies"),
    [
        (TALL, "X", SELECT, 0),
        (WIDE, "X", "BestSubset(ridge=1, size=2, time_limit=1, n_jobs=2).fit(X, y)", 0),
        # With no ridge, the search works on a matrix of residuals, which is as large as wide data.
        (WIDE, "X", SELECT, 1),
        (TALL, "X", FIT, 0),
        (WIDE, "X", FIT, 0),
        (TALL, "X", "BestSubset(max_size=1, folds=2, n_jobs=2).fit(X, y, weights + 1)", 0),
        (TALL, "X", "PenalizedRegression(alpha=1e-9).fit(X, y).predict(X)", 0),
        (TALL, "pd.DataFrame(X, copy=False)", SELECT, 0),
        (TALL, "X.ravel('F')", "denoise(X).indices", 0),
        (TALL, "X.ravel('F')", "fdr(X, 'z').indices", 0),
        (TALL, "X.ravel('F').astype('>f4')", "denoise(X).indices", 1),
        (TALL, "X.copy('C')", "BestSubset(max_size=1, exclude=3).fit(X, y, weights)", 1),
        (WIDE, "np.ascontiguousarray(X, 'f4')", FIT, 1),
        (WIDE, "pd.DataFrame(dict(enumerate(X.T)), copy=False)", FIT, 1),
        (TALL, "pd.DataFrame(X).astype({1: 'Float32'})", SELECT, 1),
        (TALL, "pd.DataFrame(X).add_prefix('x').assign(g=pd.Categorical(weights))", SELECT, 1),
    ],
)
def test_data_are_read_in_place_or_copied_once(shape, form, call, copies):
    script = SCRIPT.format(rows=shape[0], columns=shape[1], form=form, call=call)
    peak = float(subprocess.check_output([sys.executable, "-c", script]))
    assert copies - 0.2 < peak < copies + 0.5
