import inspect
import threading

import numpy as np
import pytest
from scipy.stats import norm

from sparsebound import BestSubset, _native, merge, plan, simulate

SMALL = {"p": 200, "s": 5, "a": 4, "replicates": 60}


def hard(y, sigma):
    return np.where(abs(y) > 3 * sigma, y, 0)


def test_a_function_scores_as_the_rule_that_it_copies():
    found = simulate(**SMALL, sigma=2, rule="hard", threshold=6, estimator={"own": hard}).table()
    assert found["rule"] == ["hard", "own"]
    for metric in ("risk", "fp", "tp"):
        assert found[0][metric] == pytest.approx(found[1][metric], rel=1e-12)
    assert found[0]["lower_bound"] == found[1]["lower_bound"] > 0


def test_a_function_for_regression_sees_the_design_and_may_ask_for_the_truth():
    design = np.random.default_rng(0).normal(size=(30, 8))

    def oracle(X, y, beta):
        assert np.array_equal(X, design)
        X[:] = y[:] = 0
        return beta

    def subset(X, y, s):
        return BestSubset(size=s, fit_intercept=False).fit(X, y).coef_

    found = simulate(
        design=design,
        standardize=False,
        s=2,
        a=0.5,
        rule={"name": "subset", "size": 2},
        estimator={"truth": oracle, "ours": subset},
        replicates=20,
    ).table()
    assert found["rule"] == ["subset", "truth", "ours"]
    assert found["risk"] == [pytest.approx(found[2]["risk"]), 0, found[2]["risk"]]
    assert found[0]["risk"] > 0


def test_a_function_runs_on_the_calling_thread():
    threads = set()
    simulate(**SMALL, estimator=lambda y: threads.add(threading.get_ident()) or y, n_jobs=4)
    assert threads == {threading.get_ident()}


def test_what_a_function_raises_is_raised_and_never_counted(tmp_path):
    calls = []

    def fragile(y):
        calls.append(y)
        if len(calls) == 2000:
            raise LookupError("mine")
        return y

    study = {**SMALL, "replicates": 3000}
    with pytest.raises(LookupError, match="mine") as raised:
        simulate(**study, estimator=fragile, out=tmp_path / "study")
    assert (len(calls), raised.traceback[-1].name) == (2000, "fragile")
    resumed = simulate(**study, estimator=fragile, out=tmp_path / "study")
    assert resumed.results == simulate(**study, estimator=fragile).results


def test_a_grid_is_the_commands_and_its_files(tmp_path, command):
    file = tmp_path / "study.toml"
    file.write_text("p = [1e3, 1e9]\ns = [5, 6]\na = 7\n[[rule]]\nname = 'bh'\nlevel = [0.1, 0.2]")
    expected = command("simulate", file, "--replicates=50", "--seed=4")
    grid = {"p": np.array([1e3, 1e9]), "s": range(5, 7), "a": np.int8(7), "level": (0.1, 0.2)}
    assert simulate(**grid, rule="bh", replicates=50, seed=4).to_dict() == expected
    assert simulate(file, replicates=50, seed=4).to_dict() == expected


def test_what_a_rule_is_told_does_not_hide_the_setting():
    (row,) = simulate(**SMALL, rule="scaled", assumed_s=9, assumed_a=3).table()
    assert [row[key] for key in ("s", "a", "assumed_s", "assumed_a")] == [5, 4, 9, 3]


def test_shares_merge_into_the_whole(tmp_path):
    for share in ("0/2", "1/2"):
        simulate(**SMALL, estimator=hard, out=tmp_path / "study", shard=share)
    assert merge(tmp_path / "study").results == simulate(**SMALL, estimator=hard).results


def test_every_option_of_a_rule_is_a_keyword():
    assert set(_native.rule_options()) <= set(inspect.signature(simulate).parameters)


def test_a_plan_is_the_commands_and_its_formulas(command):
    found = plan(6000, 60, rule="hard", threshold=4, power=0.9)
    assert found.a == pytest.approx(4 + norm.ppf(0.9), rel=1e-3)
    assert found.table()[0]["fp"] == pytest.approx(5940 * 2 * norm.sf(4))
    expected = command("plan", "--p=2000", "--s=20", "--a=3", "--rule=bh,hard", "--fdr=0.1")
    assert plan(2e3, 20, 3, rule=["bh", "hard"], fdr=0.1).to_dict() == expected


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: simulate(**SMALL, estimator=lambda y: y[1:]), ValueError, "return 200 estimates"),
        (lambda: simulate(**SMALL, estimator=lambda y: None), ValueError, "return 200 estimates"),
        (lambda: simulate(**SMALL, estimator=lambda X, y: y), ValueError, "for the regression"),
        (lambda: simulate(**SMALL, estimator="bh"), TypeError, "must be a function"),
        (lambda: simulate(**SMALL, rule=["bh", hard]), TypeError, "pass that as estimator"),
        (lambda: simulate(**SMALL, rule="minimux"), ValueError, 'did you mean "minimax"'),
        (lambda: simulate(**SMALL, sigma="one"), ValueError, "sigma: "),
        (lambda: simulate(p=10, s=20, a=1), ValueError, "20"),
        (lambda: simulate("absent.toml"), FileNotFoundError, "absent.toml"),
        (lambda: simulate("absent.toml", p=3), ValueError, "p cannot go with"),
        (lambda: plan(100, 5, power=0.5, recovery=0.5), ValueError, "^power and recovery each"),
    ],
)
def test_bad_input_is_refused(call, error, message):
    with pytest.raises(error, match=message):
        call()


def test_a_function_that_gives_nan_is_counted_as_failed_with_a_warning():
    with pytest.warns(RuntimeWarning, match="broken failed in 60 replicates.*NaN"):
        found = simulate(**SMALL, rule="minimax", estimator={"broken": lambda y: y * np.nan})
    assert found.table()["failed"] == [0, 60]


def test_an_option_beside_a_rules_dict_is_refused_by_name():
    with pytest.raises(ValueError, match="gamma cannot go with"):
        simulate(**SMALL, rule=[{"name": "bh"}, "minimax"], gamma=3)
