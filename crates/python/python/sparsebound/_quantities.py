"""The functions of `sparsebound.bounds`, made from the library's catalogue."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from . import _data, _native
from .results import Result, Table

_MEANINGS = {
    "p": "The dimension.",
    "s": "The most signals.",
    "a": "The least size of a signal, in the data's units.",
    "sigma": "The standard deviation of the noise.",
    "q": "The power of the loss.",
    "f": "A budget of ``s f sigma**2`` on the worst-case squared error.",
    "t": "A threshold, in the data's units.",
    "x": "A point of the standard normal law.",
    "ln_prob": "The natural logarithm of a probability.",
    "eps": "A place in the transition, which runs from 0 to 1.",
    "s_prime": "The mean number of signals under the prior; a free parameter.",
    "w": "The weight of the two points; a free parameter.",
    "n": "The rows of a Gaussian design.",
    "c3": "The slack in the design's concentration; a free parameter.",
    "gamma": "The weight of the penalty.",
    "level": "The false discovery rate aimed at.",
    "norms": "The lengths of the design's columns: one vector, which is not broadcast.",
}


def functions() -> dict[str, Callable[..., Any]]:
    return {function.__name__: function for function in map(_function, _native.quantities())}


def _function(quantity: _native.Quantity) -> Callable[..., Any]:
    name, kind, summary, source = quantity.about()
    usual = dict(quantity.inputs())
    parameters: list[str] = []
    for key, value in usual.items():
        # After one default Python wants them all. The library refuses an input that is missing.
        has_default = value is not None or any("=" in parameter for parameter in parameters)
        parameters.append(f"{key}={value!r}" if has_default else key)

    def evaluate(values: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
        found = quantity.evaluate(values, keywords)
        return quantity.evaluate(_plain(usual, values), keywords) if found is None else found

    # Written out, as by `dataclasses`: binding to a `Signature` takes longer than most quantities.
    scope: dict[str, Any] = {"__name__": "sparsebound.bounds", "evaluate": evaluate}
    exec(  # noqa: S102
        f"def {name}({', '.join(parameters)}, *, log=False, n_jobs=-1):\n"
        f"    return evaluate(({', '.join(usual)},), {{'log': log, 'n_jobs': n_jobs}})",
        scope,
    )
    function: Callable[..., Any] = scope[name]
    function.__doc__ = "\n".join(
        [
            f"{kind.capitalize()}: {summary}.\n\nSource: {source}.\n\nParameters\n----------",
            *(f"{key} : array_like\n    {_MEANINGS[key]}" for key in usual),
            "log : bool\n    Return the natural logarithm, which outlives the range of a double.",
            "n_jobs : int or None\n    Threads for arrays, as in scikit-learn.",
            "\nReturns\n-------\nfloat or ndarray\n    In the shape that the inputs broadcast to.",
        ]
    )
    return function


def _plain(keys: Iterable[str], values: tuple[Any, ...]) -> tuple[Any, ...]:
    """The values as None, floats, and contiguous arrays of one shape, but for `norms`."""
    plain, arrays = dict(zip(keys, values, strict=True)), {}
    for key, value in plain.items():
        if value is None:
            continue
        if key == "norms":
            plain[key] = _data.vector(value, key)
        elif (array := _data.floats(value, key)).ndim == 0:
            plain[key] = float(array)
        else:
            arrays[key] = array
    shape = np.broadcast_shapes(*(array.shape for array in arrays.values()))
    for key, array in arrays.items():
        plain[key] = array if array.shape == shape else np.broadcast_to(array, shape).copy()
    return tuple(plain.values())


class Survey(Result):
    """Every quantity that one setting determines, each by its name; and ``regime``."""

    __module__ = "sparsebound.bounds"

    def table(self) -> Table:
        """Return a row for each quantity."""
        fields = self._fields.items()
        return Table({"quantity": k, **v} for k, v in fields if isinstance(v, dict) and "kind" in v)


def survey(
    p: float,
    s: float,
    a: float | None = None,
    sigma: float | None = None,
    q: float | None = None,
    *,
    f: float | None = None,
    n: float | None = None,
    t: float | None = None,
) -> Survey:
    """Evaluate every quantity that applies, as the command ``sparsebound bounds`` does.

    Parameters
    ----------
    p, s : int
        The dimension, and the most signals.
    a, sigma, q : float, optional
        The least size of a signal (0), the noise level (1) and the power of the loss (2).
    f : float, optional
        A budget of ``s f sigma**2`` on the squared error: adds the bounds on false positives.
    n : int, optional
        Rows of a Gaussian design: adds those bounds for regression.
    t : float, optional
        A threshold: adds its exact risks and error rates.

    Examples
    --------
    >>> found = survey(p=1e6, s=1000, a=7)
    >>> found.regime
    'hard estimation'
    >>> found.oracle_risk["value"]
    1000.0
    """
    return Survey(_native.survey({**locals(), "n_jobs": -1}))
