"""Sparse estimation that shows its evidence.

``BestSubset`` and ``PenalizedRegression`` are scikit-learn estimators. ``denoise`` and ``fdr`` find
the signals in a vector. ``bounds``, ``plan`` and ``simulate`` say what any method could achieve.

>>> import sparsebound
>>> round(sparsebound.bounds.t_star(p=1e6, s=1000), 4)
3.7167
"""

from importlib import import_module

from ._native import VERSION as __version__

# Not typing's, whose import would slow the command down.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from . import bounds
    from .estimators import BestSubset, PenalizedRegression
    from .means import denoise, fdr
    from .model import Model
    from .planning import plan
    from .results import Plot, Result, Table
    from .studies import merge, simulate

__all__ = [
    "BestSubset",
    "Model",
    "PenalizedRegression",
    "Plot",
    "Result",
    "Table",
    "__version__",
    "bounds",
    "denoise",
    "fdr",
    "merge",
    "plan",
    "simulate",
]

# Loaded on first use: the command needs no NumPy, and only the estimators need scikit-learn.
_MODULES = {
    "BestSubset": "estimators",
    "Model": "model",
    "PenalizedRegression": "estimators",
    "Plot": "results",
    "Result": "results",
    "Table": "results",
    "bounds": "bounds",
    "denoise": "means",
    "fdr": "means",
    "merge": "studies",
    "plan": "planning",
    "simulate": "studies",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        module = import_module(f".{_MODULES[name]}", __name__)
        return globals().setdefault(name, getattr(module, name, module))


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
