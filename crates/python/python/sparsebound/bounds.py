"""Bounds, rates, thresholds and exact risks for a sparse vector in Gaussian noise.

The model is ``y = beta + sigma * z`` in `p` dimensions, where at most `s` entries of ``beta`` are
non-zero, each at least `a` in size. The risk is the mean of ``sum(abs(estimate - beta) ** q)``.

Each quantity is a function that broadcasts over arrays; its docstring says whether it is a bound,
an exact value or only a rate. `survey` gives all that apply to one setting.

>>> from sparsebound import bounds
>>> a = [4, 5, 6]
>>> bool((bounds.best_lower(1e6, 1000, a) < bounds.est7_sup_risk(1e6, 1000, a)).all())
True
>>> round(bounds.normal_sf(50, log=True), 2)
-1254.83
"""

from ._quantities import Survey, survey
from ._quantities import functions as _functions

_QUANTITIES = _functions()
globals().update(_QUANTITIES)
__all__ = ["Survey", "survey"]
__all__.extend(_QUANTITIES)
