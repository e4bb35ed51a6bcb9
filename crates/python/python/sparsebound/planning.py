"""What a study needs, and what each rule would achieve in it."""

from collections.abc import Sequence
from typing import Literal

from numpy.typing import ArrayLike

from . import _native
from .means import Rule
from .results import Result

__all__ = ["Plan", "plan"]


class Plan(Result):
    """What `plan` solved for: the JSON of ``sparsebound plan``. Its table has a row for each rule.

    Attributes
    ----------
    a : float or None
        The size of each signal, as given or solved.
    n : int
        The rows, as given or solved.
    gamma, level, threshold : float or None
        Whichever of these the rule has.
    """

    _rows = "results"


def plan(
    p: float,
    s: float,
    a: float | None = None,
    *,
    sigma: float | None = None,
    n: float | None = None,
    fdr: float | None = None,
    power: float | None = None,
    recovery: float | None = None,
    rule: Rule | Sequence[Rule] | None = None,
    gamma: ArrayLike | None = None,
    level: ArrayLike | None = None,
    threshold: ArrayLike | None = None,
    concavity: float | None = None,
    max_size: int | None = None,
    slope_weights: Literal["bh", "log"] | ArrayLike | None = None,
    assumed_s: int | None = None,
    assumed_a: float | None = None,
    seed: int | None = None,
    n_jobs: int | None = -1,
) -> Plan:
    """Solve for the signal or rows that a study needs, or the setting that holds an FDR.

    The options are those of the command ``sparsebound plan``, and None leaves one at its default.

    Parameters
    ----------
    p, s : int
        The numbers of means and of signals.
    a : float, optional
        The size of each signal. If it is left out, it is solved for.
    sigma : float, optional
        The standard deviation of one row, by default 1.
    n : int, optional
        The rows averaged for each mean. Solved for, given `a` and a `power` or `recovery`.
    fdr : float, optional
        Solves for the gamma, level or threshold that holds this false discovery rate.
    power : float, optional
        The share of the signals to find: by default 0.8, unless `a` is given.
    recovery : float, optional
        The chance with which to pick exactly the signals.
    rule : str or list of str, optional
        Rules of `denoise`. The first is planned for.
    gamma, level, threshold, concavity, max_size, slope_weights : optional
        As for `denoise`. The first three take lists too.
    assumed_s, assumed_a : optional
        What the rules that are told `s` and `a` are told, by default the truth.
    seed : int, optional
        The seed of the simulated figures, by default 0.
    n_jobs : int or None
        Threads, as in scikit-learn.

    Examples
    --------
    >>> round(plan(p=6000, s=60, rule="hard", threshold=3, power=0.5).a, 3)
    3.0
    """
    return Plan(_native.plan(locals()))
