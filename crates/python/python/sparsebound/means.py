"""Finding the signals in a vector of noisy values."""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _data, _native
from .results import Result, Table

if TYPE_CHECKING:
    import pandas
    import polars

__all__ = ["Denoised", "Discoveries", "denoise", "fdr"]

Rule: TypeAlias = Literal[
    "minimax",
    "consistent",
    "scaled",
    "adaptive",
    "top",
    "hard",
    "soft",
    "bh",
    "slope",
    "mcp",
    "scad",
]


class _Picks(Result, ABC):
    """Some of a vector's places. Each array is made when it is first read."""

    # The arrays that only the native result can give, which a pickle must hold.
    _pickled: ClassVar[tuple[str, ...]]

    def __init__(self, found: _native.Denoised | _native.Discoveries, size: int) -> None:
        super().__init__(found.output())
        self._found, self._size = found, size

    @cached_property
    def _indices(self) -> NDArray[np.intp]:
        return self._found.indices()

    @cached_property
    def indices(self) -> NDArray[np.intp]:
        """The places that were picked, counting from 0."""
        # The caller may change it, as by `+= 1`, before the other arrays are made.
        return self._indices.copy()

    def _mask(self) -> NDArray[np.bool_]:
        mask = np.zeros(self._size, np.bool_)
        mask[self._indices] = True
        return mask

    @abstractmethod
    def _columns(self) -> dict[str, NDArray[Any]]: ...

    def table(self) -> Table:
        """Return a row for each pick."""
        columns = self._columns()
        rows = zip(*(column.tolist() for column in columns.values()), strict=True)
        return Table((dict(zip(columns, row, strict=True)) for row in rows), columns)

    def to_pandas(self) -> "pandas.DataFrame":
        """Return a row for each pick, as a pandas data frame."""
        import pandas

        return pandas.DataFrame(self._columns())

    def to_polars(self) -> "polars.DataFrame":
        """Return a row for each pick, as a Polars data frame."""
        import polars

        return polars.DataFrame(self._columns())

    def __getstate__(self) -> dict[str, Any]:
        arrays = {name: getattr(self, name) for name in self._pickled}
        return {**super().__getstate__(), **arrays, "_found": None}


class Denoised(_Picks):
    """What `denoise` found. The fields of the command's JSON are attributes too.

    Attributes
    ----------
    count : int
        The number of picks.
    center, sigma : float
        The null, as given or estimated.
    expected_false : float
        How many picks would be false, on average, if the noise were Gaussian.
    """

    _found: _native.Denoised
    _pickled = ("_indices", "_estimates", "_missing")

    def __init__(self, found: _native.Denoised, size: int) -> None:
        super().__init__(found, size)
        self.count, self.center, self.sigma = found.figures()

    @cached_property
    def estimate(self) -> _data.Floats:
        """The estimate of every mean: `center` unless it was picked, and NaN if it was missing."""
        estimate = np.full(self._size, self.center) if self.center else np.zeros(self._size)
        estimate[self._indices] = self._estimates
        estimate[self._missing] = np.nan
        return estimate

    @cached_property
    def support(self) -> NDArray[np.bool_]:
        """Whether each value was picked."""
        return self._mask()

    @cached_property
    def estimates(self) -> _data.Floats:
        """The estimates at `indices` alone."""
        return self._estimates.copy()

    @cached_property
    def _estimates(self) -> _data.Floats:
        return self._found.estimates()

    @cached_property
    def _missing(self) -> NDArray[np.intp]:
        return self._found.missing()

    def _columns(self) -> dict[str, NDArray[Any]]:
        return {"index": self._indices.copy(), "estimate": self._estimates.copy()}


class Discoveries(_Picks):
    """What `fdr` found. The fields of the command's JSON are attributes too.

    Attributes
    ----------
    count : int
        The number of discoveries.
    tests : int
        The number of tests.
    """

    _found: _native.Discoveries
    _pickled = ("_indices", "adjusted", "log_adjusted")

    def __init__(self, found: _native.Discoveries, size: int, n_jobs: int | None) -> None:
        super().__init__(found, size)
        self.count, self._n_jobs = found.count(), n_jobs

    @cached_property
    def rejected(self) -> NDArray[np.bool_]:
        """Whether each test is a discovery."""
        return self._mask()

    @cached_property
    def adjusted(self) -> _data.Floats:
        """The adjusted p-value of each test; NaN if it was missing.

        These cost far more than the discoveries, so they are computed when first read. A long
        vector is not copied for that: if any of it has changed, this raises ValueError.
        """
        return self._found.adjusted({"log": False, "n_jobs": self._n_jobs})

    @cached_property
    def log_adjusted(self) -> _data.Floats:
        """The natural logarithms of `adjusted`, which do not underflow."""
        return self._found.adjusted({"log": True, "n_jobs": self._n_jobs})

    def _columns(self) -> dict[str, NDArray[Any]]:
        return {"index": self._indices.copy(), "adjusted": self.adjusted[self._indices]}


def denoise(
    y: ArrayLike,
    rule: Rule | None = None,
    sigma: float | None = None,
    *,
    se: ArrayLike | None = None,
    center: float | Literal["median"] | None = None,
    gamma: float | None = None,
    level: float | None = None,
    threshold: float | None = None,
    concavity: float | None = None,
    s: int | None = None,
    a: float | None = None,
    q: float | None = None,
    max_size: int | None = None,
    slope_weights: Literal["bh", "log"] | ArrayLike | None = None,
    drop_missing: bool = False,
    n_jobs: int | None = -1,
) -> Denoised:
    """Estimate a sparse vector of means, as the command ``sparsebound denoise`` does.

    None leaves an option at the command's default. One that the rule does not use is an error.

    Parameters
    ----------
    y : array_like of shape (p,)
        The values. Contiguous float64 is read in place.
    rule : str, optional
        "minimax" (the default), "consistent", "scaled", "adaptive", "top", "hard", "soft", "bh",
        "slope", "mcp" or "scad".
    sigma : float, optional
        The standard deviation of the noise. By default ``median(abs(y - center)) / 0.6745``.
    se : array_like of shape (p,), optional
        A standard error for each value.
    center : float or "median", optional
        The value that most of the means have, by default 0.
    gamma : float, optional
        The weight of the penalty of minimax and consistent, by default 2.1.
    level : float, optional
        The level of bh and slope, by default 0.05.
    threshold, concavity : float, optional
        For hard, soft, mcp and scad: by default ``sigma * sqrt(2 ln p)``, and 3 or 3.7.
    s, a, q : optional
        The number of signals, their least size and the power of the loss, for the rules that are
        told them: scaled, adaptive and top.
    max_size : int, optional
        The most values that minimax may keep.
    slope_weights : "bh", "log" or array_like, optional
        The weights of slope.
    drop_missing : bool
        Leaves out the values that are NaN or masked, which are otherwise an error.
    n_jobs : int or None
        Threads, as in scikit-learn.

    Examples
    --------
    >>> found = denoise([0.3, -9.0, 0.9, -0.2, 8.0, 0.1], sigma=1)
    >>> found.estimate
    array([ 0., -9.,  0.,  0.,  8.,  0.])
    >>> found.indices
    array([1, 4])
    """
    keywords = locals()
    values, errors = _data.vector(y, "y"), None if se is None else _data.vector(se, "se")
    return Denoised(_native.denoise(values, errors, keywords), len(values))


def fdr(
    values: ArrayLike,
    kind: Literal["p", "z", "t", "log-p"] | None = None,
    level: float | None = None,
    *,
    method: Literal["bh", "by", "storey", "holm"] | None = None,
    df: float | None = None,
    side: Literal["two", "upper", "lower"] | None = None,
    null: Literal["theoretical", "empirical"] | None = None,
    tests: int | None = None,
    drop_missing: bool = False,
    n_jobs: int | None = -1,
) -> Discoveries:
    """Test many hypotheses at once, as the command ``sparsebound fdr`` does.

    Parameters
    ----------
    values : array_like of shape (m,)
        One for each test. Contiguous float64 is read in place.
    kind : {"p", "z", "t", "log-p"}, optional
        What the values are, by default p-values.
    level : float, optional
        The false discovery rate, or for Holm the family-wise error rate; by default 0.05.
    method : {"bh", "by", "storey", "holm"}, optional
        By default Benjamini and Hochberg's.
    df : float, optional
        The degrees of freedom of t statistics.
    side : {"two", "upper", "lower"}, optional
        Which scores count against the null, by default those on both sides.
    null : {"theoretical", "empirical"}, optional
        The empirical null is centred on the scores' median, and scaled by their MAD.
    tests : int, optional
        The number of tests, if it is more than the values given.
    drop_missing : bool
        Leaves out the values that are NaN or masked, which are otherwise an error.
    n_jobs : int or None
        Threads, as in scikit-learn.

    Examples
    --------
    >>> found = fdr([0.001, 0.02, 0.04, 0.6])
    >>> found.rejected
    array([ True,  True, False, False])
    >>> found.adjusted.round(4)
    array([0.004 , 0.04  , 0.0533, 0.6   ])
    """
    keywords = locals()
    array = _data.vector(values, "values")
    return Discoveries(_native.fdr(array, keywords), len(array), n_jobs)
