"""What the estimators share: their data, their fitted attributes, and prediction."""

import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import (
    assert_all_finite,
    check_array,
    check_is_fitted,
    column_or_1d,
    validate_data,
)

from .. import _calls, _data
from ..model import Model
from ..results import Path, Plot, Result

if TYPE_CHECKING:
    from typing_extensions import Self

Column: TypeAlias = str | int
ColumnList: TypeAlias = Column | Iterable[Column] | None
Sample: TypeAlias = tuple[_data.Columns, _data.Floats, _data.Floats | None]
Found: TypeAlias = dict[str, Any]
R = TypeVar("R", bound=Result)
T = TypeVar("T")

_FITTED = (
    *("result_", "coef_", "intercept_", "support_", "status_", "gap_", "rss_"),
    *("_coef_names", "_model"),
)


class Regression(RegressorMixin, BaseEstimator, ABC, Generic[R]):
    _solve: ClassVar[Callable[..., Found]]
    _shortfall: ClassVar[str]

    drop_missing: bool
    exclude: ColumnList
    n_features_in_: int
    feature_names_in_: NDArray[np.object_]

    def fit(
        self, X: Any, y: Any, sample_weight: Any = None, *, test: tuple[Any, ...] | None = None
    ) -> "Self":
        """Choose a model and fit it.

        After Ctrl-C the estimator holds the best model so far, if there is one.

        Parameters
        ----------
        X : array, sparse matrix or data frame of shape (n_samples, n_features)
            Categorical and text columns are factors. It is never changed.
        y : array_like of shape (n_samples,)
            The response.
        sample_weight : array_like of shape (n_samples,), optional
            Precisions, as in R's ``lm``. Rows of weight zero are dropped.
        test : tuple, optional
            ``(X, y)`` or ``(X, y, sample_weight)``, on which to measure each model's error.

        Returns
        -------
        self
        """
        self._run(X, y, sample_weight, test, needs_model=True, finish=self._keep)
        if "result_" not in vars(self):
            raise TimeoutError("time ran out before any fit was selected: raise time_limit")
        return self

    def _run(
        self,
        X: Any,
        y: Any,
        sample_weight: Any,
        test: tuple[Any, ...] | None,
        *,
        needs_model: bool,
        finish: Callable[[Found], T],
    ) -> T:
        # A fit that fails must not leave the last model beside the new columns.
        if "result_" in vars(self):
            for name in _FITTED:
                delattr(self, name)
        table = self._table(X, y, reset=True)
        keywords: dict[str, Any] = dict(vars(self), needs_model=needs_model)
        for name in ("include", "exclude", "factor", "weights", "fold_column"):
            if keywords[name] is not None:
                keywords[name] = self._named(name, keywords[name])
        response = getattr(y, "name", None)
        keywords["response"] = response if response and isinstance(response, str) else "y"
        keywords["random_state"] = _calls.seed_from(keywords["random_state"])
        ignored = set(keywords["exclude"] or ()) - {keywords["weights"], keywords["fold_column"]}
        sample, held_out = self._sample(table, y, sample_weight, ignored), None
        if test is not None:
            if not isinstance(test, tuple | list) or len(test) not in (2, 3):
                raise TypeError("test must be (X, y) or (X, y, sample_weight)")
            X_test, y_test, weights = (*test, None)[:3]
            held_out = self._sample(self._table(X_test, y_test), y_test, weights, ignored)
        found = _calls.run(type(self)._solve, sample, held_out, keywords, interrupted=finish)
        result = finish(found)
        for note in found["output"].notes():
            # The command prints every note. These are the ones that a user would not think to read.
            if " was set aside" in note:
                warnings.warn(note, UserWarning, stacklevel=3)
        if not found["is_complete"]:
            gap = "" if found["gap"] is None else f" and a gap of {found['gap']:.3g}"
            message = f"{type(self).__name__} ended with the status {found['status']!r}{gap}"
            warnings.warn(f"{message}: {self._shortfall}", ConvergenceWarning, stacklevel=3)
        return result

    @abstractmethod
    def _result(self, found: Found) -> R: ...

    def _keep(self, found: Found) -> R:
        result = self._result(found)
        if found["model"] is not None:
            self.result_ = result
            self.coef_: _data.Floats = found["coefficients"]
            self.intercept_: float = found["intercept"]
            self.support_: NDArray[np.bool_] = found["support"]
            self.status_: str = found["status"]
            self.gap_: float | None = found["gap"]
            self.rss_: float = found["rss"]
            self._coef_names: list[str] | None = found["names"]
            self._model = Model._around(found["model"])
        return result

    def _table(self, X: Any, y: Any = "no_validation", *, reset: bool = False) -> Any:
        """`X`, checked as scikit-learn does, but not converted."""
        table = X
        if not (type(X) is np.ndarray and X.ndim == 2 and X.size and X.dtype.kind in "fiub"):
            table = _data.as_table(X)
            if not _data.is_frame(table):
                check_array(
                    table, accept_sparse=True, dtype=None, ensure_all_finite=False, estimator=self
                )
        # scikit-learn 1.7 does not see the names of a frame from Polars 2.
        is_polars = _data.is_from(X, "polars", "DataFrame")
        if is_polars and not reset and hasattr(self, "feature_names_in_"):
            if X.columns != self.feature_names_in_.tolist():
                raise ValueError("X must have the columns that fit had, in the same order")
            return table
        validate_data(self, X, y, reset=reset, skip_check_array=True)
        if is_polars and reset:
            self.feature_names_in_ = np.array(X.columns, object)
        return table

    def _sample(self, table: Any, y: Any, weights: Any, ignored: set[str]) -> Sample:
        names = self.feature_names_in_.tolist() if hasattr(self, "feature_names_in_") else None
        y = _data.floats(y, "y")
        if y.ndim != 1:
            y = _data.vector(column_or_1d(y, warn=True), "y")
        if isinstance(weights, Real):
            weights = np.full(len(y), weights)
        if weights is not None:
            weights = _data.vector(weights, "sample_weight")
        return _data.columns(table, names, ignored=ignored), y, weights

    def _names_at(self, places: Iterable[int]) -> list[str]:
        names = getattr(self, "feature_names_in_", None)
        return [f"x{place}" if names is None else names[place] for place in places]

    def _named(self, parameter: str, value: Any) -> str | list[str]:
        """The names of the columns in a parameter, which may give their positions."""

        def name(column: object) -> str:
            if isinstance(column, str):
                return column
            if isinstance(column, bool) or not isinstance(column, Integral):
                raise TypeError(f"{parameter} takes names or positions of columns, got {column!r}")
            width = self.n_features_in_
            if not -width <= int(column) < width:
                raise ValueError(f"{parameter} has the position {column}, in {width} columns")
            return self._names_at([int(column) % width])[0]

        if parameter in ("weights", "fold_column"):
            return name(value)
        is_list = isinstance(value, Iterable) and not isinstance(value, str)
        return [name(column) for column in (value if is_list else [value])]

    def predict(self, X: Any) -> _data.Floats:
        """Return a prediction for each row of `X`, which has the columns that `fit` had.

        A level that the model has not seen is an error. So is a missing value, unless
        `drop_missing` is set: a row that lacks a value that the model needs then gets NaN.
        """
        check_is_fitted(self)
        table = self._table(X)
        is_floats = type(table) is np.ndarray and table.dtype.kind == "f"
        if is_floats and not self.drop_missing and self.exclude is None:
            assert_all_finite(table, input_name="X")
        places = self.support_.nonzero()[0].tolist()
        return self._model._predict(table, self._names_at(places), places, self.drop_missing)

    @property
    def coef_names_(self) -> NDArray[np.object_]:
        """The name of each entry of `coef_`."""
        check_is_fitted(self)
        return np.array(self._coef_names or self._names_at(range(self.n_features_in_)), object)

    @property
    def notes_(self) -> list[str]:
        """Whatever was dropped, recoded, estimated or left undone, in sentences."""
        check_is_fitted(self)
        return self.result_.notes

    @property
    def model_(self) -> Model:
        """The model as `save` writes it, which finds its columns by name."""
        check_is_fitted(self)
        if hasattr(self, "feature_names_in_"):
            return self._model
        # scikit-learn counts unnamed columns from x0, and files count them from x1.
        native = self._model._model
        return Model._around(native.renamed([f"x{int(name[1:]) + 1}" for name in native.inputs()]))

    def save(self, path: Path) -> None:
        """Write the model for `Model.load` and the command ``sparsebound predict``."""
        self.model_.save(path)

    def plot(self) -> Plot:
        """Return the plot that the command's ``--plot`` writes."""
        check_is_fitted(self)
        return self.result_.plot()

    def save_report(self, path: Path) -> None:
        """Write the tables, the plot and any assessment as one HTML file."""
        check_is_fitted(self)
        self.result_.save_report(path)

    def __sklearn_is_fitted__(self) -> bool:
        return "result_" in vars(self)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.input_tags.allow_nan = np.array_equal(self.drop_missing, True)
        return tags
