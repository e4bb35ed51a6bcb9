"""The estimators' answers, against NumPy, scikit-learn and the command."""

import inspect
import itertools
import re
import subprocess
import sys

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.linear_model import ElasticNet, lasso_path

from sparsebound import BestSubset, Model, PenalizedRegression


def least_squares(X, y, weights):
    design = np.column_stack([np.ones(len(y)), X]) * np.sqrt(weights)[:, None]
    solution, (rss,), *_ = np.linalg.lstsq(design, y * np.sqrt(weights), rcond=None)
    return solution, rss


def test_each_size_is_what_trying_every_subset_finds(xy):
    X, y = xy
    weights = np.arange(len(y)) % 4.0
    best = BestSubset(all_sizes=True).fit(X, y, sample_weight=weights)
    assert best.models_["size"] == [1, 2, 3, 4, 5, 6]
    for model in best.models_:
        subsets = itertools.combinations(range(6), model["size"])
        rss, subset = min((least_squares(X[:, s], y, weights)[1], s) for s in subsets)
        assert model["terms"] == [f"x{column}" for column in subset]
        assert model["rss"] == pytest.approx(rss, rel=1e-10)
    (intercept, *slopes), rss = least_squares(X[:, best.support_], y, weights)
    assert_allclose([best.intercept_, best.rss_], [intercept, rss], rtol=1e-10)
    assert_allclose(best.coef_[best.support_], slopes, rtol=1e-10)
    assert_allclose(best.predict(X), X @ best.coef_ + best.intercept_)


def test_the_elastic_net_and_the_path_are_scikit_learns(xy):
    X, y = xy
    ours = PenalizedRegression(alpha=0.7, l1_ratio=0.4, standardize=False, gap=1e-11).fit(X, y)
    theirs = ElasticNet(alpha=0.7, l1_ratio=0.4, tol=1e-14).fit(X, y)
    assert_allclose([ours.intercept_, *ours.coef_], [theirs.intercept_, *theirs.coef_], atol=1e-6)
    assert ours.alpha_ == 0.7
    estimator = PenalizedRegression(standardize=False, fit_intercept=False, points=9, gap=1e-11)
    path = estimator.path(X, y)
    assert_allclose(path.coefs.T, lasso_path(X, y, alphas=path.alphas, tol=1e-14)[1], atol=1e-6)
    assert (path.folds, hasattr(estimator, "n_features_in_")) == (None, False)


def test_coefficients_follow_the_columns_then_the_products(trial):
    X, y = trial
    y = y + X["rain"] ** 2
    best = BestSubset(squares=True, exclude=["shade"], size=3).fit(X, y)
    names = ["rain", "soil=loam", "soil=sand", "shade", "farm", "dose", "rain^2", "dose^2"]
    assert list(best.coef_names_) == names
    assert_allclose(best.coef_, [0, 4, -4, 0, 0, 2, 1, 0], atol=0.2)
    assert list(best.get_feature_names_out()) == ["rain", "soil", "dose"]
    lasso = PenalizedRegression(squares=True, exclude=["shade"]).fit(X, y)
    assert lasso.result_.coef_names == names
    assert_array_equal(lasso.result_.coefs[lasso.path_["alpha"].index(lasso.alpha_)], lasso.coef_)


def test_columns_are_given_by_name_or_by_position(xy):
    best = BestSubset(include=[0, "x2"], exclude=-2, factor=np.array([3])).fit(*xy)
    assert best.result_.forced == ["x0", "x2"]
    assert not best.support_[4]
    assert "x3=19" in best.coef_names_


@pytest.mark.parametrize(
    ("kind", "job", "options"),
    [
        (BestSubset, "select", {"criterion": "cv", "folds": 4, "top": 2, "seed": 3}),
        (BestSubset, "select", {"criterion": "minimax", "gamma": 3, "sigma": 0.3, "assess": 5}),
        (BestSubset, "select", {"criterion": "ebic", "ebic_gamma": 0.5, "max_columns": 2}),
        (BestSubset, "select", {"ridge": 0.1, "l0": 4, "max_size": 3, "interactions": True}),
        (BestSubset, "select", {"weights": "dose", "fold_column": "farm", "include": "rain"}),
        (PenalizedRegression, "fit", {"penalty": "relaxed", "blend": 0.5, "one_se": True}),
        (PenalizedRegression, "fit", {"penalty": "mcp", "concavity": 2, "min_ratio": 0.1}),
        (PenalizedRegression, "fit", {"penalty": "slope", "level": 0.2, "folds": 3, "seed": 1}),
        (PenalizedRegression, "fit", {"penalty": "forward", "size": 2, "factor": "dose"}),
    ],
)
def test_the_result_is_the_commands(trial, tmp_path, command, kind, job, options):
    X, y = trial
    X = X.astype({"shade": int})
    table, train, test = X.assign(**{"yield": y}), tmp_path / "train.csv", tmp_path / "test.csv"
    table[:70].to_csv(train, index=False)
    table[70:].to_csv(test, index=False)
    flags = [
        f"--{k.replace('_', '-')}" + ("" if v is True else f"={v}") for k, v in options.items()
    ]
    expected = command(job, train, "--response=yield", "--test", test, "--threads=1", *flags)
    parameters = {"random_state" if name == "seed" else name: v for name, v in options.items()}
    fitted = kind(**parameters, n_jobs=1).fit(X[:70], y[:70], test=(X[70:], y[70:]))
    assert fitted.result_.to_dict() == expected


@pytest.mark.parametrize(("kind", "job"), [(BestSubset, "select"), (PenalizedRegression, "fit")])
def test_every_option_of_the_command_is_there(kind, job):
    line = [sys.executable, "-m", "sparsebound", job, "--help"]
    usage = subprocess.run(line, capture_output=True, text=True, check=True).stdout
    options = {name.replace("-", "_") for name in re.findall(r"^ +--([\w-]+)", usage, re.MULTILINE)}
    elsewhere = {"response", "json", "test", "save", "plot", "report"}
    respelt = {
        "seed": "random_state",
        "threads": "n_jobs",
        "no_intercept": "fit_intercept",
        "no_standardize": "standardize",
    }
    wanted = {respelt.get(name, name) for name in options - elsewhere}
    assert wanted == set(inspect.signature(kind).parameters) - {"survey", "progress"}


def test_a_saved_model_predicts_the_same_in_the_command(trial, tmp_path, command):
    X, y = trial
    best = BestSubset(interactions=True, include="soil:dose").fit(X, y)
    best.save(tmp_path / "model.json")
    shuffled = X[X.columns[::-1]].astype({"shade": int})
    shuffled.to_csv(tmp_path / "new.csv", index=False)
    predicted = command("predict", tmp_path / "model.json", tmp_path / "new.csv")["predictions"]
    assert_array_equal(predicted, best.predict(X))
    assert_array_equal(Model.load(tmp_path / "model.json").predict(shuffled), predicted)


def test_a_model_of_an_array_names_its_columns_as_numpy_files_do(xy, tmp_path, command):
    X, y = xy
    best = BestSubset(squares=True, include="x1^2").fit(X, y)
    best.save(tmp_path / "model.json")
    np.save(tmp_path / "new.npy", X)
    predicted = command("predict", tmp_path / "model.json", tmp_path / "new.npy")["predictions"]
    assert_array_equal(predicted, best.predict(X))
    assert_array_equal(best.model_.predict(X), predicted)
    assert list(best.model_.coefficients) == ["x2", "x5", "x2^2"]


def test_new_data_must_suit_the_model(trial):
    X, y = trial
    best = BestSubset().fit(X, y)
    with pytest.raises(ValueError, match='"peat" in column soil, row 1 is a level that the model'):
        best.predict(X.assign(soil="peat"))
    for reordered in (X[X.columns[::-1]], pl.from_pandas(X[X.columns[::-1]])):
        with pytest.raises(ValueError, match="same order"):
            best.predict(reordered)
    with pytest.raises(ValueError, match="no column named dose"):
        best.model_.predict(X.drop(columns="dose"))
    assert_array_equal(best.predict(X.assign(farm="east")), best.predict(X))
    recoded = X.assign(soil=X["soil"].cat.set_categories(["sand", "silt", "clay", "loam"]))
    assert_array_equal(best.predict(recoded), best.predict(X))


@pytest.mark.parametrize(
    ("estimator", "error", "message"),
    [
        (BestSubset("best"), ValueError, "criterion must be one of bic, aic"),
        (BestSubset(sigma=-1), ValueError, "must be finite and positive, got -1"),
        (BestSubset(sigma="1"), TypeError, "sigma: must be real number"),
        (BestSubset(size=2.5), ValueError, "size: expected a whole number"),
        (BestSubset(size=-1), ValueError, "size: expected a whole number"),
        (BestSubset(size=10**30), ValueError, "too large"),
        (BestSubset(size=7), ValueError, "rank"),
        (BestSubset(size=1, all_sizes=True), ValueError, "not both"),
        (BestSubset(gap=float("nan")), ValueError, "the gap must be"),
        (BestSubset(top=2**63), ValueError, "1000"),
        (BestSubset(include="x9"), ValueError, "no column named x9"),
        (BestSubset(include=6), ValueError, "position 6, in 6 columns"),
        (BestSubset(exclude=[True]), TypeError, "names or positions"),
        (BestSubset(exclude=range(6)), ValueError, "no candidate"),
        (BestSubset(n_jobs=0), ValueError, "n_jobs must be"),
        (BestSubset(all_sizes="yes"), TypeError, "all_sizes"),
        (PenalizedRegression(alpha=[]), ValueError, "alpha is empty"),
        (PenalizedRegression(alpha=-1), ValueError, "alpha"),
        (PenalizedRegression(level=0.1), ValueError, "a level"),
    ],
)
def test_bad_parameters_are_refused_by_name(xy, estimator, error, message):
    with pytest.raises(error, match=message):
        estimator.fit(*xy)
