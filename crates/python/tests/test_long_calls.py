"""Ctrl-C, progress, threads and fork. Each call here would run for hours if it were not stopped."""

import multiprocessing
import os
import signal
import subprocess
import sys
import threading
import time

import joblib
import numpy as np
import pytest
from sklearn.exceptions import ConvergenceWarning

from sparsebound import BestSubset, PenalizedRegression, bounds, denoise, simulate

pytestmark = pytest.mark.skipif(os.name != "posix", reason="uses signals and fork")

X = np.random.default_rng(0).normal(size=(400, 201))
X, y = X[:, 1:], X[:, 0]


def search(**options):
    return BestSubset(size=60, time_limit=np.inf, **options)


def study(**options):
    return simulate(p=1000, s=10, a=4, replicates=1e12, **options)


def interrupted(call):
    """The interrupt comes from a Python thread, which can run only if the GIL is free."""
    timer = threading.Timer(0.4, os.kill, (os.getpid(), signal.SIGINT))
    timer.start()
    try:
        with pytest.raises(KeyboardInterrupt):
            call()
    finally:
        timer.cancel()


def interrupt_once_under_way(line):
    if line:
        signal.raise_signal(signal.SIGINT)


def test_an_interrupted_search_keeps_its_best_model():
    best = search(progress=interrupt_once_under_way)
    with pytest.raises(KeyboardInterrupt) as raised:
        best.fit(X, y)
    assert raised.value.result is best.result_
    assert (best.status_, best.support_.sum()) == ("interrupted", 60)


def test_an_interrupted_study_keeps_its_figures():
    with pytest.raises(KeyboardInterrupt) as raised:
        study(progress=interrupt_once_under_way, n_jobs=1)
    assert not raised.value.result.finished
    assert raised.value.result.replicates > 0


@pytest.mark.parametrize(
    "call",
    [
        lambda: PenalizedRegression("slope", assess=100_000).fit(X, y),
        lambda: bounds.best_lower(1e6, 1000, np.full(10**7, 5.0)),
        lambda: study(estimator=lambda y: time.sleep(3600)),
        lambda: study(estimator=lambda _: search().fit(X, y)),
    ],
)
def test_ctrl_c_stops_a_call_and_the_next_one_works(call):
    interrupted(call)
    assert denoise([9, 0], sigma=1).count == 1


def test_progress_goes_to_a_function_which_may_stop_the_call():
    def show(line):
        if line:
            raise LookupError(line)

    with pytest.raises(LookupError, match=r"bound .*, gap"):
        search(progress=show).fit(X, y)


def test_progress_is_shown_only_on_request(capsys):
    interrupted(lambda: search().fit(X, y))
    assert capsys.readouterr() == ("", "")
    with pytest.warns(ConvergenceWarning):
        BestSubset(size=60, time_limit=1, progress=True).fit(X, y)
    assert " s: best RSS" in capsys.readouterr().err


def work(_=None):
    best = BestSubset(max_size=2, folds=3).fit(X[:, :30], y)
    small = BestSubset(size=2).fit(X[:, :8], y).rss_
    found = denoise(np.tile(y, 1000))
    risk = simulate(p=1e6, s=10, a=5, replicates=100).results[0]["risk"]
    return best.result_.cross_validation["mse"], found.sigma, found.plot().svg, risk, small


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_calls_work_after_fork():
    expected = work()
    with multiprocessing.get_context("fork").Pool(2) as pool:
        assert pool.map_async(work, range(3)).get(timeout=120) == [expected] * 3


@pytest.mark.parametrize("backend", ["loky", "threading"])
def test_calls_work_under_joblib(backend):
    fits = (joblib.delayed(BestSubset(size=size).fit)(X[:, :20], y) for size in (1, 2, 3))
    fitted = joblib.Parallel(2, backend=backend)(fits)
    expected = BestSubset(all_sizes=True, max_size=3).fit(X[:, :20], y).models_["rss"]
    assert [best.rss_ for best in fitted] == pytest.approx(expected)


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize(
    ("n_jobs", "joblibs", "threads"),
    [(3, 1, 3), (-1, 1, 5), (-2, 1, 4), (None, 1, 1), (None, 2, 2)],
)
def test_n_jobs_means_what_it_does_in_scikit_learn(n_jobs, joblibs, threads):
    script = f"""
import os, joblib, sparsebound.studies
before = len(os.listdir("/proc/self/task"))
with joblib.parallel_config(n_jobs={joblibs}):
    for _ in range(3):
        sparsebound.simulate(p=9, s=1, a=1, replicates=2, n_jobs={n_jobs})
print(len(os.listdir("/proc/self/task")) - before)
"""
    environment = {**os.environ, "RAYON_NUM_THREADS": "5"}
    assert int(subprocess.check_output([sys.executable, "-c", script], env=environment)) == threads


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_small_calls_start_no_threads():
    script = """
import os, numpy as np, sparsebound as sb
X = np.random.default_rng(0).normal(size=(200, 9))
X, y, best, lasso = X[:, 1:], X[:, 0], sb.BestSubset(all_sizes=True), sb.PenalizedRegression()
before = len(os.listdir("/proc/self/task"))
sb.denoise(y), sb.fdr(y, "z").adjusted, sb.bounds.normal_sf(y[:1])
best.fit(X, y).predict(X), lasso.path(X, y), lasso.set_params(alpha=0.1).fit(X, y)
print(len(os.listdir("/proc/self/task")) - before)
"""
    assert int(subprocess.check_output([sys.executable, "-c", script])) == 0


def test_many_threads_may_call_at_once():
    def call():
        found.append(BestSubset(size=2).fit(X[:, :8], y).rss_)

    # More than can have a pool that is only themselves.
    found, threads = [], [threading.Thread(target=call) for _ in range(300)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert found == [BestSubset(size=2).fit(X[:, :8], y).rss_] * 300


def test_ctrl_c_ends_the_command_as_it_ends_the_native_one():
    line = [sys.executable, "-m", "sparsebound", "select", "-", "--response=y"]
    with subprocess.Popen(line, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        # More than a pipe holds, so the command is reading by the time that this returns.
        process.stdin.write(b"x,y\n" + b"1,2\n" * 100_000)
        process.stdin.flush()
        process.send_signal(signal.SIGINT)
        assert process.wait(60) in (-signal.SIGINT, 130)
        assert process.stderr.read() == b""
