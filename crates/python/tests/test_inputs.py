"""Every way to hold the same numbers gives the same model."""

import decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import scipy.sparse
from numpy.testing import assert_allclose, assert_array_equal

from sparsebound import BestSubset, _data, denoise


@pytest.fixture(params=["whole", "in tiles"], autouse=True)
def _tiles(request, monkeypatch):
    if request.param == "in tiles":
        monkeypatch.setattr(_data, "TILE", 14)


def unaligned(array):
    moved = np.zeros(array.nbytes + 1, np.uint8)[1:].view(np.float64).reshape(array.shape[::-1]).T
    moved[...] = array
    return moved


def read_only(array):
    array = np.asfortranarray(array).copy("F")
    array.flags.writeable = False
    return array


FORMS = {
    **{
        str(t): lambda a, t=t: a.astype(t) for t in ("f2", "f4", "g", ">f8", "i1", ">u4", "u8", "O")
    },
    "C": np.ascontiguousarray,
    "F": np.asfortranarray,
    "strided": lambda a: np.repeat(a, 2, axis=0)[::2],
    "reversed": lambda a: a[::-1].copy()[::-1],
    "unaligned": unaligned,
    "read-only": read_only,
    "masked": np.ma.masked_array,
    "list": np.ndarray.tolist,
}
TABLES = {
    "csr": scipy.sparse.csr_array,
    "coo": scipy.sparse.coo_matrix,
    "numbered columns": lambda a: pd.DataFrame(a, columns=[5, 4, 3, 2, 1, 0]),
    "mixed types": lambda a: pd.DataFrame(a).astype({0: "int8", 1: "Float32", 4: "Int64"}),
    "arrow": lambda a: pd.DataFrame(a).astype("int32[pyarrow]"),
    "objects": lambda a: pd.DataFrame(a).map(decimal.Decimal),
    "polars": lambda a: pl.DataFrame(a).cast({"column_1": pl.UInt8, "column_4": pl.Decimal(9, 2)}),
    "digits": lambda a: a.astype(str),
}


@pytest.mark.parametrize("form", [*FORMS, *TABLES])
@pytest.mark.parametrize("weights", [None, np.arange(80) % 3])
def test_any_matrix_gives_the_same_model_and_is_left_alone(xy, form, weights):
    X, y = xy
    expected, table = BestSubset().fit(X, y, weights), (FORMS | TABLES)[form](X)
    best = BestSubset().fit(table, y, weights)
    assert_array_equal(best.coef_, expected.coef_)
    assert_array_equal(best.predict(table), expected.predict(X))
    dense = table.toarray() if scipy.sparse.issparse(table) else np.asarray(table)
    assert_array_equal(dense.astype(float), X)


@pytest.mark.parametrize(
    "form",
    [*FORMS.values(), pd.Series, pl.Series, pa.array, lambda a: pd.Series(a, dtype="Int16")],
)
def test_any_vector_gives_the_same_estimate(form):
    y = np.tile([1.0, 0, 90, 2, 0, 1, 70], 50)
    assert_array_equal(denoise(form(y), sigma=2).estimate, np.where(y > 9, y, 0))


@pytest.mark.parametrize("form", [lambda X: X, pl.from_pandas])
@pytest.mark.parametrize("has_text", [False, True])
def test_a_wide_frame_of_separate_columns_is_read_right_and_left_alone(form, has_text):
    rng = np.random.default_rng(0)
    X = rng.integers(0, 9, (40, 1700))
    frame = pd.concat([pd.Series(x * (1.0 if j % 2 else 1)) for j, x in enumerate(X.T)], axis=1)
    frame = frame.add_prefix("x")
    y, expected = 3 * X[:, 1650] + rng.standard_normal(40), ["x1650"]
    if has_text:
        frame["x3"] = np.where(X[:, 3] > 4, "high", "low")
        y, expected = y + 20 * (X[:, 3] > 4), ["x3", "x1650"]
    table = form(frame.copy())
    best = BestSubset(size=len(expected)).fit(table, y)
    assert list(best.model_.coefficients) == expected
    assert best.model_.coefficients["x1650"] == pytest.approx(3, abs=0.3)
    assert best.coef_[3] == pytest.approx(-20 * has_text, abs=1.5)
    assert table.equals(form(frame))


def polars_with(kind):
    return lambda X: pl.from_pandas(X.astype({"soil": str})).cast({"soil": kind})


@pytest.mark.parametrize(
    "form",
    [
        lambda X: X.astype({"soil": object, "farm": object, "shade": object}),
        lambda X: X.astype({"soil": "string", "shade": "boolean"}),
        lambda X: X.astype({"soil": str}).convert_dtypes(dtype_backend="pyarrow"),
        lambda X: pa.Table.from_pandas(X).to_pandas(types_mapper=pd.ArrowDtype),
        polars_with(pl.String),
        polars_with(pl.Categorical),
        polars_with(pl.Enum(["silt", "sand", "loam", "clay"])),
    ],
)
def test_any_kind_of_label_is_a_factor(trial, form):
    X, y = trial
    design = np.column_stack([np.ones(90), X["soil"] == "loam", X["soil"] == "sand", X["dose"]])
    expected = np.linalg.lstsq(design, y, rcond=None)[0]
    best = BestSubset(size=2).fit(form(X), y)
    assert list(best.feature_names_in_[best.support_]) == ["soil", "dose"]
    assert list(best.model_.coefficients) == ["soil=loam", "soil=sand", "dose"]
    assert_allclose([best.intercept_, *best.coef_[best.coef_ != 0]], expected)
    assert_allclose(best.predict(form(X)), design @ expected)


def test_categories_stay_levels_even_if_they_look_like_numbers_or_gaps(xy):
    X = pd.DataFrame(
        {"ward": pd.Categorical([10, 9] * 39 + [8, 8]), "land": pd.Categorical(["NA", "ZA"] * 40)}
    )
    best = BestSubset().fit(X, xy[1])
    assert list(best.coef_names_) == ["ward=9", "ward=10", "land"]
    assert best.result_.rows_used == 80


def with_gap(X):
    X = X.copy()
    X[7, 1] = np.nan
    return X


@pytest.mark.parametrize(
    "form",
    [
        with_gap,
        lambda X: np.ma.masked_array(X.astype(int), np.isnan(with_gap(X))),
        lambda X: np.ma.masked_array(X.astype(object), np.isnan(with_gap(X))),
        lambda X: pd.DataFrame(with_gap(X)).astype("Int64"),
        lambda X: pd.DataFrame(with_gap(X)).astype("Int64").to_numpy(object),
        lambda X: pd.DataFrame(with_gap(X)).astype("double[pyarrow]"),
        lambda X: pl.DataFrame(with_gap(X), nan_to_null=True).cast(pl.Int32),
    ],
)
def test_a_missing_value_is_refused_or_on_request_dropped(xy, form):
    X, y = xy
    with pytest.raises(ValueError, match=r"missing value in column \w+1, row 8.*drop_missing=True"):
        BestSubset().fit(form(X), y)
    best = BestSubset(drop_missing=True).fit(form(X), y)
    assert_array_equal(best.coef_, BestSubset().fit(np.delete(X, 7, 0), np.delete(y, 7)).coef_)
    assert list(np.isnan(best.predict(form(X))).nonzero()[0]) == [7]


@pytest.mark.parametrize("form", [lambda X: X, pl.from_pandas])
def test_a_missing_label_is_a_missing_value(trial, form):
    X, y = trial
    X.loc[3, "soil"] = X.loc[5, "farm"] = None
    assert BestSubset(drop_missing=True).fit(form(X), y).result_.rows_used == 88


@pytest.mark.parametrize("form", [lambda X: X, pl.from_pandas])
def test_a_column_that_is_not_numbers_or_labels_must_be_excluded(trial, form):
    X, y = trial
    X = form(X.assign(sown=pd.date_range("2020-01-01", periods=90)))
    with pytest.raises(TypeError, match=r"column sown is of type .* exclude it"):
        BestSubset().fit(X, y)
    assert BestSubset(exclude="sown").fit(X, y).score(X, y) > 0.99


def test_a_row_label_is_set_aside_with_a_warning(trial):
    X, y = trial
    with pytest.warns(UserWarning, match="plot was set aside as a row label"):
        best = BestSubset().fit(X.assign(plot=[f"P{row}" for row in range(90)]), y)
    assert list(best.get_feature_names_out()) == ["soil", "dose"]


def test_the_response_may_have_a_columns_name(xy):
    X = pd.DataFrame(xy[0], columns=["a", "y", "sample_weight", "d", "y_", "f"])
    best = BestSubset().fit(X, xy[1], sample_weight=2)
    assert list(best.get_feature_names_out()) == ["y", "y_"]


@pytest.mark.parametrize(
    ("change", "error", "message"),
    [
        (lambda X, y: (np.where(X > 18, np.inf, X), y), ValueError, "non-finite"),
        (lambda X, y: (X + 1j, y), ValueError, "Complex"),
        (lambda X, y: (X.astype("M8[D]"), y), TypeError, "real numbers"),
        (lambda X, y: (pd.DataFrame({"a": [[1]] * 80}), y), TypeError, "column a is of type"),
        (lambda X, y: (X[:, :, None], y), ValueError, "dim 3"),
        (lambda X, y: (pl.DataFrame(X).lazy(), y), TypeError, "collect"),
        (lambda X, y: (pd.DataFrame(X)[:0], y[:0]), ValueError, "no rows"),
        (lambda X, y: (pd.DataFrame(X)[[]], y), ValueError, "no candidate"),
        (lambda X, y: (X, ["a"] * 80), TypeError, "y must hold real numbers"),
        (lambda X, y: (X, y, -np.ones(80)), ValueError, "negative"),
        (lambda X, y: (np.broadcast_to(1, (10**9, 10**5)), y), ValueError, "TB of memory"),
    ],
)
def test_bad_data_are_refused(xy, change, error, message):
    with pytest.raises(error, match=message):
        BestSubset().fit(*change(*xy))
