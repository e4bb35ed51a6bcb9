"""Best-subset regression."""

import warnings
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from sklearn import get_config
from sklearn.feature_selection import SelectorMixin
from sklearn.utils.validation import check_is_fitted

from .. import _data, _native
from .._calls import Progress, RandomState
from ..results import Result, Table
from ._base import Column, ColumnList, Found, Regression


class Selection(Result):
    """All that `BestSubset` found: the JSON of ``sparsebound select``. Its table is ``models``."""

    _rows = "models"


class BestSubset(SelectorMixin, Regression[Selection]):
    """Least squares on the best subset of the columns, with a proof that it is the best.

    It is a regressor, and a feature selector too. The parameters are the options of the command
    ``sparsebound select``, and None leaves one at that command's default. A *term* is a column, a
    factor or a product. Columns are given by name or by position.

    Parameters
    ----------
    criterion : {"bic", "aic", "ebic", "cp", "minimax", "cv"}, optional
        What makes a model best: by default BIC, or EBIC when columns are over half the rows.
    sigma : float, optional
        The standard deviation of the noise, for Cp, minimax and `assess`. By default estimated.
    gamma, ebic_gamma : float, optional
        The weights of the minimax penalty (2.1) and of EBIC's extra penalty (1).
    ridge : float, optional
        Adds this times the sum of the squared coefficients, on columns of length 1, to the RSS.
    l0 : float, optional
        Makes the criterion the RSS plus this for each term.
    folds : int, optional
        Cross-validates the whole selection. Also the folds of ``"cv"``, which has 10 by default.
    fold_column : column, optional
        The same, with the fold of each row taken from this column of `X`.
    size : int, optional
        Finds the best model with exactly this many terms.
    all_sizes : bool
        Also finds the best model of each size, for `models_`.
    max_size, max_columns : int, optional
        The most terms in a model, and the most columns. By default they are capped only when
        columns are over half the rows.
    top : int, optional
        Lists this many models, overall or of each size.
    include, exclude : columns, optional
        Terms that every model has, and that none has. Products are named ``"a:b"`` and ``"a^2"``.
    factor : columns, optional
        Numeric columns to read as categories. Categorical and text columns always are.
    weights : column, optional
        A column of `X` to use in place of `sample_weight`.
    fit_intercept : bool
        Whether the model has an intercept, which is not counted in its size.
    drop_missing : bool
        Drops the rows that have a missing value, which is otherwise an error.
    interactions, squares : bool
        Adds the product of each pair of columns, and the square of each numeric one.
    gap : float, optional
        Stops once no model can be better by more than this share of the RSS.
    time_limit : float, optional
        Seconds after which to stop with the best so far: 60 by default, and ``inf`` for no limit.
    assess : bool or int, optional
        Repeats the selection on this many responses drawn from the model; 100 for True.
    survey : bool
        Also searches the sizes near the selected one, briefly, for `plot` to show.
    progress : bool or callable
        Shows progress on standard error, or passes each line of it to a function.
    n_jobs : int or None
        Threads: -1 is every core, and None is 1 except under ``joblib.parallel_config``.
    random_state : int or generator, optional
        The seed of the folds and of `assess`. By default 0.

    Attributes
    ----------
    coef_ : ndarray
        A coefficient for each column of `X`, zero unless selected. A factor has one for each level
        but its first, and products come last; `coef_names_` names them all.
    intercept_ : float
    support_ : ndarray of bool, of shape (n_features_in_,)
        Which columns of `X` the model uses.
    status_ : {"optimal", "within_gap", "unproved", "time_limit", "interrupted"}
        ``"optimal"`` means proved. `fit` gives a ConvergenceWarning for no proof at all.
    gap_ : float
        The largest share by which a model not ruled out could be under the RSS it needs to win.
    rss_ : float
        The residual sum of squares.
    result_ : Selection
        Everything else: the cross-validation, the assessment, the report.

    Examples
    --------
    >>> from sklearn.datasets import load_diabetes
    >>> X, y = load_diabetes(return_X_y=True)
    >>> best = BestSubset().fit(X, y)
    >>> best.status_, best.get_support(indices=True)
    ('optimal', array([1, 2, 3, 6, 8]))
    >>> BestSubset(all_sizes=True, max_size=3).fit(X, y).models_["terms"]
    [['x2'], ['x2', 'x8'], ['x2', 'x3', 'x8']]
    """

    _solve = _native.select
    _shortfall = "a better model may exist. Raise time_limit, lower max_size, or add a ridge."

    def __init__(
        self,
        criterion: Literal["bic", "aic", "ebic", "cp", "minimax", "cv"] | None = None,
        *,
        sigma: float | None = None,
        gamma: float | None = None,
        ebic_gamma: float | None = None,
        ridge: float | None = None,
        l0: float | None = None,
        folds: int | None = None,
        fold_column: Column | None = None,
        size: int | None = None,
        all_sizes: bool = False,
        max_size: int | None = None,
        max_columns: int | None = None,
        top: int | None = None,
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
        survey: bool = False,
        progress: Progress = False,
        n_jobs: int | None = -1,
        random_state: RandomState = None,
    ) -> None:
        self.criterion = criterion
        self.sigma = sigma
        self.gamma = gamma
        self.ebic_gamma = ebic_gamma
        self.ridge = ridge
        self.l0 = l0
        self.folds = folds
        self.fold_column = fold_column
        self.size = size
        self.all_sizes = all_sizes
        self.max_size = max_size
        self.max_columns = max_columns
        self.top = top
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
        self.survey = survey
        self.progress = progress
        self.n_jobs = n_jobs
        self.random_state = random_state

    def _result(self, found: Found) -> Selection:
        return Selection(found["output"])

    @property
    def models_(self) -> Table:
        """The best of each size with `all_sizes`; else the selected model and its runners-up."""
        check_is_fitted(self)
        return self.result_.table()

    def transform(self, X: Any) -> Any:
        """Return the columns of `X` that the model uses, as they are.

        That is an array, or under ``set_output`` a data frame that keeps its columns' types.
        """
        check_is_fitted(self)
        places = self.support_.nonzero()[0].tolist()
        if isinstance(X, np.ndarray) and self.exclude is not None:
            # An excluded column may hold anything, which scikit-learn's check would refuse.
            return self._table(X)[:, places]
        if not _data.is_frame(X):
            return super().transform(X)
        table = self._table(X)
        is_pandas = hasattr(table, "iloc")
        chosen = table.iloc[:, places] if is_pandas else table[:, places]
        output = getattr(self, "_sklearn_output_config", {}).get("transform")
        output = output or get_config()["transform_output"]
        if not places:
            warnings.warn("No features were selected.", UserWarning, stacklevel=2)
            return np.empty((len(table), 0))
        return chosen if output == ("pandas" if is_pandas else "polars") else chosen.to_numpy()

    def _get_support_mask(self) -> NDArray[np.bool_]:
        check_is_fitted(self)
        return self.support_.copy()
