"""The scikit-learn estimators."""

from ._best_subset import BestSubset, Selection
from ._penalized import Fit, PenalizedRegression

__all__ = ["BestSubset", "Fit", "PenalizedRegression", "Selection"]

# Pickles name a class by its module, so that must be one that stays.
for _name in __all__:
    globals()[_name].__module__ = __name__
