"""Monte Carlo studies, with the bounds beside each cell."""

import inspect
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from . import _calls, _data, _native
from .results import Path, Result

__all__ = ["Simulation", "merge", "simulate"]

Estimator: TypeAlias = Callable[..., ArrayLike]
Names: TypeAlias = str | Sequence[str]
RuleTable: TypeAlias = str | Mapping[str, Any]

_RULE_OPTIONS = frozenset(_native.rule_options())
# The keywords that may go with a study's file. All the others are keys of a study.
_WITH_A_FILE = frozenset(
    {"study", "estimator", "replicates", "only_replicate", "seed"}
    | {"out", "shard", "extend", "progress", "n_jobs"}
)


class Simulation(Result):
    """What `simulate` measured: the JSON of ``sparsebound simulate``.

    Its table has a row for each rule at each setting.

    Attributes
    ----------
    results : list of dict
        The same rows, in which ``risk``, ``fp``, ``tp``, ``fdr`` and ``fwer`` each hold a ``mean``,
        its ``se``, and the ``exact`` value if a formula gives it.
    """

    _rows = "results"


def simulate(
    study: Path | None = None,
    *,
    p: ArrayLike | None = None,
    s: ArrayLike | None = None,
    a: ArrayLike | None = None,
    rule: RuleTable | Sequence[RuleTable] | None = None,
    estimator: Estimator | Sequence[Estimator] | Mapping[str, Estimator] | None = None,
    replicates: float | None = None,
    seed: int | None = None,
    sigma: ArrayLike | None = None,
    q: float | None = None,
    s_power: ArrayLike | None = None,
    a_ratio: ArrayLike | None = None,
    decay: ArrayLike | None = None,
    placement: str | None = None,
    random_signs: bool | None = None,
    model: Names | None = None,
    n: ArrayLike | None = None,
    design: Names | ArrayLike | None = None,
    rho: ArrayLike | None = None,
    snr: ArrayLike | None = None,
    standardize: bool | None = None,
    gamma: ArrayLike | None = None,
    level: ArrayLike | None = None,
    threshold: ArrayLike | None = None,
    concavity: ArrayLike | None = None,
    max_size: ArrayLike | None = None,
    slope_weights: Literal["bh", "log"] | ArrayLike | None = None,
    assumed_s: ArrayLike | None = None,
    assumed_a: ArrayLike | None = None,
    criterion: Names | None = None,
    ebic_gamma: ArrayLike | None = None,
    size: ArrayLike | None = None,
    alpha: ArrayLike | None = None,
    tuning: Names | None = None,
    folds: ArrayLike | None = None,
    l1_ratio: ArrayLike | None = None,
    nodes: ArrayLike | None = None,
    until: Mapping[str, Any] | None = None,
    only_replicate: int | None = None,
    draw_all: bool | None = None,
    title: str | None = None,
    plot: Mapping[str, Any] | None = None,
    out: Path | None = None,
    shard: str | None = None,
    extend: bool = False,
    progress: _calls.Progress = False,
    n_jobs: int | None = -1,
) -> Simulation:
    """Measure rules, or functions of your own, on common draws from a grid of problems.

    The keywords are the keys of a study's file, and None leaves one at its default. Every
    combination of the values in lists is run. After Ctrl-C, the figures so far are the
    KeyboardInterrupt's attribute ``result``.

    Parameters
    ----------
    study : path, optional
        A study's TOML file, in place of the keywords that describe the problems and rules.
    p, s, a : number or list
        The numbers of means or columns, and of signals, and the signals' size.
    rule : str, dict or list of them, optional
        By default "minimax", unless there is an `estimator`. A dict holds a ``name`` and options.
    estimator : callable, or list or dict of them, optional
        ``f(y)`` for means, or ``f(X, y)`` for regression, which returns `p` estimates. Its picks
        are those that are not zero. It may also ask for ``sigma``, ``s`` and the true ``beta``, by
        having parameters of those names without defaults. It runs on the calling thread, and
        whatever it raises ends the study and is raised here. An estimate that is not finite counts
        as ``failed`` and is scored as zero, with a RuntimeWarning.
    replicates, seed : int, optional
        By default 1000 and 0.
    sigma, q : optional
        The noise level, which the rules are told (1), and the power of the loss (2).
    s_power, a_ratio, snr : number or list, optional
        In place of `s`, a power of `p`. In place of `a`, a multiple of the threshold of recovery,
        or a regression's ratio of signal to noise.
    decay, placement, random_signs : optional
        The signals' fall in size with rank, their places, and whether their signs are random.
    model : {"means", "regression"}, optional
        By default regression if `n` or `design` is given.
    n, design, rho, standardize : optional
        A regression's rows, the law of `X` and its correlation. `design` may be a matrix, whose
        columns get mean 0 and variance 1 unless `standardize` is False.
    gamma, level, threshold, concavity, max_size, slope_weights, assumed_s, assumed_a : optional
        Options of the rules that `rule` names, as for `denoise` and `plan`.
    criterion, ebic_gamma, size, alpha, tuning, folds, l1_ratio, nodes : optional
        Options of the rules of regression.
    until : dict, optional
        Goes on until a ``metric`` has this ``se`` or ``relative_se``, or to ``max_replicates``.
    only_replicate, draw_all : optional
        Runs one replicate alone, counting from 1; draws every value even where the tail would do.
    title, plot : optional
        The report's title, and a dict with its plots' ``x``, ``metrics`` and ``log``.
    out, shard, extend : optional
        A folder for checkpoints and results, from which the study resumes; the share "I/N" to run;
        whether the folder's study may get more replicates. It knows a function by its name alone.
    progress : bool or callable
        Shows progress on standard error, or passes each line of it to a function.
    n_jobs : int or None
        Threads, as in scikit-learn. They change no figure.

    Examples
    --------
    >>> import numpy as np
    >>> def garrote(y):
    ...     return np.where(abs(y) > 3, y - 9 / y, 0)
    >>> found = simulate(p=1000, s=10, a=[4, 6], rule="minimax", estimator=garrote, replicates=200)
    >>> found.table()["rule"]
    ['minimax', 'garrote', 'minimax', 'garrote']
    >>> all(row["risk"] > row["lower_bound"] for row in found.table())
    True
    """
    keywords = dict(locals())
    keys = {k: v for k, v in keywords.items() if v is not None and k not in _WITH_A_FILE}
    if study is not None and keys:
        raise ValueError(f"{next(iter(keys))} cannot go with a study's file: put it in the file")
    matrix = None
    if design is not None and np.ndim(design) == 2:
        matrix = _data.floats(keys.pop("design"), "design")
    keys = {key: _plain(key, value) for key, value in keys.items()}
    options = {key: keys.pop(key) for key in _RULE_OPTIONS.intersection(keys)}
    if options:
        rules = keys.get("rule")
        if any(isinstance(r, dict) for r in (rules if isinstance(rules, list) else [rules])):
            raise ValueError(f"{min(options)} cannot go with a rule's dict: put it in the dict")
        keys["rule"] = {"name": keys.get("rule"), **options}
    estimators = [_adapted(name, function) for name, function in _named(estimator)]
    arguments = keys, matrix, estimators, keywords
    found = Simulation(_calls.run(_native.run_study, *arguments, interrupted=Simulation))
    for name, _, _ in estimators:
        _warn_of_failures(name, found)
    return found


def _warn_of_failures(name: str, found: Simulation) -> None:
    """The risk of a function that gives NaN looks like any other, to one who reads only that."""
    if failed := [row for row in found.results if row["rule"] == name and row["failed"]]:
        count, first = sum(row["failed"] for row in failed), failed[0]["first_failure"]
        message = f"{name} failed in {count} replicates, which count as estimates of zero: {first}"
        warnings.warn(message, RuntimeWarning, stacklevel=3)


def merge(folder: Path) -> Simulation:
    """Combine the shares that `simulate` ran into a folder."""
    return Simulation(_native.merge(folder))


def _plain(key: str, value: Any) -> Any:
    """`value` as a file would hold it."""
    if isinstance(value, str | int | float):
        return value
    if callable(value):
        raise TypeError(f"{key} cannot be a function: pass that as estimator")
    if isinstance(value, Mapping):
        return {name: _plain(key, item) for name, item in value.items() if item is not None}
    if hasattr(value, "tolist"):
        return value.tolist()
    return [_plain(key, item) for item in value] if isinstance(value, Iterable) else value


def _named(estimator: Any) -> Iterable[tuple[str, Estimator]]:
    if isinstance(estimator, Mapping):
        return estimator.items()
    functions = estimator if isinstance(estimator, list | tuple) else [estimator]
    return [(getattr(f, "__name__", type(f).__name__), f) for f in functions if f is not None]


def _adapted(name: str, function: Estimator) -> tuple[str, bool, Callable[..., _data.Floats]]:
    """An estimator as the native half calls it."""
    if not callable(function):
        raise TypeError(f"an estimator must be a function, got {function!r}")
    try:
        parameters = list(inspect.signature(function).parameters.values())
    except ValueError:  # Functions in C may have no signature.
        parameters = []
    needed = [x for x in parameters if x.default is x.empty and x.kind not in _VARIADIC]
    told = [x.name for x in needed if x.name in ("sigma", "s", "beta")]

    def estimate(
        X: _data.Floats | None, y: _data.Floats, sigma: float, places: list[int], sizes: list[float]
    ) -> _data.Floats:
        p = len(y) if X is None else X.shape[1]
        known: dict[str, Any] = {"sigma": sigma, "s": len(places)}
        if "beta" in told:
            known["beta"] = np.zeros(p)
            known["beta"][places] = sizes
        found = function(*([y] if X is None else [X, y]), **{key: known[key] for key in told})
        found = _data.floats(found, f"the estimate of {name}")
        if found.shape != (p,):
            raise ValueError(f"{name} must return {p} estimates, but gave the shape {found.shape}")
        return found

    return name, len(needed) - len(told) == 2, estimate


_VARIADIC = (inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD)
