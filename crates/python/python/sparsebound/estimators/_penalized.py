"""Penalised regression."""

import copy
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted

from .. import _data, _native
from .._calls import Progress, RandomState
from ..results import Result, Table
from ._base import Column, ColumnList, Found, Regression


class Fit(Result):
    """All that `PenalizedRegression` found: the JSON of ``sparsebound fit``."""

    def __init__(self, output: _native.Output, names: list[str] | int) -> None:
        super().__init__(output)
        self._names = names

    def table(self) -> Table:
        """Return the figures of each point of the path."""
        points = self._fields["path"]
        return Table({k: v for k, v in point.items() if k != "coefficients"} for point in points)

    @property
    def coef_names(self) -> list[str]:
        """The name of each column of `coefs`."""
        names = self._names
        return [f"x{place}" for place in range(names)] if isinstance(names, int) else list(names)

    @property
    def alphas(self) -> _data.Floats:
        """The alpha of each point of the path; NaN in forward selection."""
        return np.array([point["alpha"] for point in self._fields["path"]], np.float64)

    @property
    def coefs(self) -> _data.Floats:
        """A row of coefficients for each point of the path."""
        points = self._fields["path"]
        places = {name: place for place, name in enumerate(self.coef_names)}
        coefs = np.zeros((len(points), len(self.coef_names)))
        for row, point in zip(coefs, points, strict=True):
            chosen = point["coefficients"]
            row[[places[name] for name in chosen]] = list(chosen.values())
        return coefs


class PenalizedRegression(Regression[Fit]):
    """The Lasso, the elastic net, the relaxed Lasso, SLOPE, MCP, SCAD or forward selection.

    It minimises ``sum(w * r**2) / (2 * sum(w))`` plus a penalty, along a path of falling alphas.
    One `alpha` or `size` selects that fit; otherwise cross-validation does. The parameters are the
    options of the command ``sparsebound fit``, and None leaves one at that command's default.

    Parameters
    ----------
    penalty : {"lasso", "relaxed", "slope", "mcp", "scad", "forward"}, optional
        By default the Lasso. A parameter that does not apply to the penalty is an error.
    alpha : float or array_like, optional
        The weight of the penalty, or several to choose among.
    l1_ratio : float, optional
        The Lasso's share of an elastic net: 1 by default, and 0 for a ridge.
    blend : float or array_like, optional
        The Lasso's share of a relaxed fit, beside least squares: 0, or five to choose among.
    level : float, optional
        The level of SLOPE's weights, by default 0.1.
    concavity : float, optional
        By default 3 for MCP and 3.7 for SCAD.
    standardize : bool
        Whether the penalty acts on columns of variance 1, as in glmnet. With False, `alpha` is
        that of scikit-learn's ``Lasso``. Coefficients are in the data's units either way.
    points : int, optional
        The number of alphas, by default 100.
    min_ratio : float, optional
        The last alpha over the first: 1e-4, or 0.01 unless rows outnumber columns.
    size : int, optional
        Selects the step of forward selection that has this many terms.
    max_size : int, optional
        Ends the path before its first fit with more terms than this.
    folds : int, optional
        The folds of the cross-validation, by default 10.
    fold_column : column, optional
        A column of `X` that gives the fold of each row.
    one_se : bool
        Selects the first fit within one standard error of the lowest error.
    include : columns, optional
        Terms that are not penalised.
    exclude, factor, weights, fit_intercept, drop_missing, interactions, squares
        As for `BestSubset`.
    gap : float, optional
        The duality gap, over the objective, at which a fit has converged; by default 1e-8.
    time_limit : float, optional
        Seconds after which to stop with the path so far. By default there is no limit.
    assess, progress, n_jobs, random_state
        As for `BestSubset`.

    Attributes
    ----------
    coef_, intercept_, support_, rss_
        As for `BestSubset`.
    status_ : {"converged", "stationary", "greedy", "unconverged", "time_limit", "interrupted"}
        `fit` gives a ConvergenceWarning for any but the first three.
    gap_ : float or None
        The largest duality gap on the path, if the penalty is convex.
    result_ : Fit
        Everything else: the path's coefficients, the assessment, the report.

    Examples
    --------
    >>> from sklearn.datasets import load_diabetes
    >>> X, y = load_diabetes(return_X_y=True)
    >>> lasso = PenalizedRegression(alpha=20).fit(X, y)
    >>> lasso.status_, lasso.support_.nonzero()[0]
    ('converged', array([2, 3, 8]))
    >>> PenalizedRegression("mcp", points=20).path(X, y).coefs.shape
    (20, 10)
    """

    _solve = _native.fit
    _shortfall = "a fit is short of its tolerance, or was not run. See notes_."

    def __init__(
        self,
        penalty: Literal["lasso", "relaxed", "slope", "mcp", "scad", "forward"] | None = None,
        *,
        alpha: ArrayLike | None = None,
        l1_ratio: float | None = None,
        blend: ArrayLike | None = None,
        level: float | None = None,
        concavity: float | None = None,
        standardize: bool = True,
        points: int | None = None,
        min_ratio: float | None = None,
        size: int | None = None,
        max_size: int | None = None,
        folds: int | None = None,
        fold_column: Column | None = None,
        one_se: bool = False,
        include: ColumnList = None,
        exclude: ColumnList = None,
        factor: ColumnList = None,
        weights: Column | None = None,
        fit_intercept: bool = True,
        drop_missing: bool = False,
        interactions: bool = False,
        squares: bool = False,
        gap: float | None = None,
        time_limit: float | None = None,
        assess: bool | int | None = None,
        progress: Progress = False,
        n_jobs: int | None = -1,
        random_state: RandomState = None,
    ) -> None:
        self.penalty = penalty
        self.alpha = alpha
        self.l1_ratio = l1_ratio
        self.blend = blend
        self.level = level
        self.concavity = concavity
        self.standardize = standardize
        self.points = points
        self.min_ratio = min_ratio
        self.size = size
        self.max_size = max_size
        self.folds = folds
        self.fold_column = fold_column
        self.one_se = one_se
        self.include = include
        self.exclude = exclude
        self.factor = factor
        self.weights = weights
        self.fit_intercept = fit_intercept
        self.drop_missing = drop_missing
        self.interactions = interactions
        self.squares = squares
        self.gap = gap
        self.time_limit = time_limit
        self.assess = assess
        self.progress = progress
        self.n_jobs = n_jobs
        self.random_state = random_state

    def path(self, X: Any, y: Any, sample_weight: Any = None) -> Fit:
        """Return the path alone, cross-validated only if `folds` is set.

        The arguments are those of `fit`. The estimator is not changed.
        """
        twin = copy.copy(self)
        return twin._run(X, y, sample_weight, None, needs_model=False, finish=twin._result)

    def _result(self, found: Found) -> Fit:
        return Fit(found["output"], found["names"] or self.n_features_in_)

    @property
    def alpha_(self) -> float | None:
        """The alpha of the selected fit; None in forward selection."""
        check_is_fitted(self)
        alpha: float | None = self.result_.selected["alpha"]
        return alpha

    @property
    def path_(self) -> Table:
        """The figures of each point of the path. Its coefficients are ``result_.coefs``."""
        check_is_fitted(self)
        return self.result_.table()
