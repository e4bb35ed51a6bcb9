"""The estimators where scikit-learn's users put them."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning, DataConversionWarning, NotFittedError
from sklearn.feature_selection import SelectFromModel
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils import estimator_checks

from sparsebound import BestSubset, PenalizedRegression

both = pytest.mark.parametrize("kind", [BestSubset, PenalizedRegression])
# A criterion counts rows, and so do folds.
REPEATED_ROWS = {
    f"check_sample_weight_equivalence_on_{data}_data": "weights are precisions"
    for data in ("dense", "sparse")
}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("estimator", "excused"),
    [
        (BestSubset(), REPEATED_ROWS),
        (BestSubset(drop_missing=True), REPEATED_ROWS),
        (PenalizedRegression(), REPEATED_ROWS),
        (PenalizedRegression("slope", alpha=0.1), {}),
    ],
)
def test_scikit_learns_own_checks(estimator, excused):
    estimator_checks.check_estimator(estimator, expected_failed_checks=excused)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "check",
    [
        "check_dataframe_column_names_consistency",
        "check_transformer_get_feature_names_out",
        "check_transformer_get_feature_names_out_pandas",
        "check_set_output_transform",
        "check_set_output_transform_pandas",
        "check_global_output_transform_pandas",
        "check_set_output_transform_polars",
    ],
)
def test_its_checks_of_names_and_outputs(check):
    getattr(estimator_checks, check)("BestSubset", BestSubset())


def test_a_selector_in_a_pipeline_passes_on_names_and_weights(xy):
    X, y = pd.DataFrame(xy[0], columns=list("abcdef")), xy[1]
    weights = np.linspace(1, 3, len(y))
    pipeline = make_pipeline(StandardScaler(), BestSubset(), LinearRegression())
    pipeline.set_output(transform="pandas")
    pipeline.fit(X, y, bestsubset__sample_weight=weights, linearregression__sample_weight=weights)
    assert list(pipeline[:-1].get_feature_names_out()) == ["b", "e"]
    assert list(pipeline[-1].feature_names_in_) == ["b", "e"]
    assert_allclose(pipeline.predict(X), pipeline[1].predict(pipeline[0].transform(X)))


def test_transform_keeps_the_types_of_a_frame(trial):
    X, y = trial
    best = BestSubset().fit(X, y)
    assert_array_equal(best.transform(X), X[["soil", "dose"]].to_numpy())
    pd.testing.assert_frame_equal(
        best.set_output(transform="pandas").transform(X), X[["soil", "dose"]]
    )
    other = pl.from_pandas(X)
    assert best.set_output(transform="polars").transform(other).equals(other["soil", "dose"])


@pytest.mark.parametrize(
    ("estimator", "grid", "best"),
    [
        (BestSubset(), {"size": np.arange(3)}, {"size": 2}),
        (PenalizedRegression(), {"alpha": [50, 5, 0.05]}, {"alpha": 0.05}),
    ],
)
def test_a_grid_search_on_several_processes(xy, estimator, grid, best):
    assert GridSearchCV(estimator, grid, n_jobs=2).fit(*xy).best_params_ == best


@both
def test_a_pickle_holds_plain_values_and_the_models_file(trial, kind):
    X, y = trial
    fitted = kind(include=["rain"], assess=3).fit(X, y)
    stored = pickle.dumps(fitted)
    assert b'"format": 1' in stored
    assert b"sparsebound._" not in stored
    assert b"estimators._" not in stored
    again = pickle.loads(pickle.dumps(pickle.loads(stored)))
    assert_array_equal(again.predict(X), fitted.predict(X))
    assert again.result_.to_dict() == fitted.result_.to_dict()
    assert (repr(again.result_), again.plot().svg) == (repr(fitted.result_), fitted.plot().svg)
    assert clone(again).get_params() == kind(include=["rain"], assess=3).get_params()


@both
def test_a_fit_that_fails_leaves_no_model(xy, kind):
    X, y = xy
    estimator = kind().fit(X, y)
    with pytest.raises(ValueError, match="y has 3 values, but the table has 80 rows"):
        estimator.fit(X[:, :5], y[:3])
    with pytest.raises(NotFittedError):
        estimator.predict(X[:, :5])
    assert not hasattr(estimator, "coef_")


def test_a_column_of_responses_is_taken_with_a_warning(xy):
    X, y = xy
    with pytest.warns(DataConversionWarning):
        column = BestSubset().fit(X, pd.DataFrame({"y": y}))
    assert_array_equal(column.coef_, BestSubset().fit(X, y).coef_)


def test_only_a_search_without_its_proof_warns():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(30, 300))
    with pytest.warns(ConvergenceWarning, match="status 'unproved'"):
        BestSubset().fit(X, 3 * X[:, 0] + rng.normal(size=30))
    X, y = rng.normal(size=(300, 120)), rng.normal(size=300)
    with pytest.warns(ConvergenceWarning, match="status 'time_limit'"):
        BestSubset(size=30, time_limit=0.05).fit(X, y)
    assert BestSubset(size=30, gap=0.9).fit(X, y).status_ == "within_gap"
    with pytest.raises(TimeoutError), pytest.warns(ConvergenceWarning):
        PenalizedRegression(time_limit=0).fit(X, y)


@pytest.mark.parametrize("options", [{"exclude": 0}, {"drop_missing": np.True_}])
def test_transform_takes_the_array_that_fit_took(xy, options):
    X, y = xy
    X[3, 0] = np.nan
    assert_array_equal(BestSubset(size=2, **options).fit_transform(X, y), X[:, [1, 4]])


def test_changing_the_mask_of_get_support_leaves_the_model(xy):
    best = BestSubset(size=2).fit(*xy)
    best.get_support()[:] = False
    assert best.get_support(indices=True).tolist() == [1, 4]


def test_a_penalised_fit_selects_factors_whole(trial):
    lasso = PenalizedRegression(alpha=0.5)
    selector = SelectFromModel(lasso, importance_getter="support_", threshold=0.5).fit(*trial)
    assert selector.get_feature_names_out().tolist() == ["soil", "dose"]
