# The functions are made from the library's catalogue, and stubtest holds this list to them.
# Each returns a float for numbers, and an array for arrays.
from typing import Any, TypeAlias

from numpy.typing import ArrayLike

from ._quantities import Survey, survey

_X: TypeAlias = ArrayLike

__all__ = [
    "Survey",
    "a_q",
    "a_recovery",
    "abs_moment",
    "bayes_risk",
    "best_lower",
    "bh_threshold",
    "eps_of_a",
    "est7_sup_risk",
    "est7_threshold",
    "est8_sup_risk",
    "expected_fn",
    "expected_fp",
    "fdr",
    "fp_lower",
    "fp_lower_gauss",
    "fwer",
    "fwer_lower",
    "fwer_lower_gauss",
    "fwer_lower_sharp",
    "hard_risk",
    "hard_sup_risk",
    "hard_upper9",
    "hard_worst_signal",
    "l0_penalty",
    "normal_isf",
    "normal_sf",
    "oracle_risk",
    "phi",
    "phi_ad",
    "phi_o",
    "prop5_lower",
    "psi",
    "psi_design",
    "psi_plus",
    "sc_h",
    "soft_risk",
    "soft_sup_risk",
    "survey",
    "t_adaptive",
    "t_of_a",
    "t_star",
    "tail_lower",
    "tail_moment",
    "tail_upper",
    "thm3_lower",
    "thm4_lower",
    "two_point_lower",
]

def normal_sf(x: _X, *, log: bool = False, n_jobs: int | None = -1) -> Any: ...
def normal_isf(ln_prob: _X, *, log: bool = False, n_jobs: int | None = -1) -> Any: ...
def tail_lower(x: _X, *, log: bool = False, n_jobs: int | None = -1) -> Any: ...
def tail_upper(x: _X, *, log: bool = False, n_jobs: int | None = -1) -> Any: ...
def abs_moment(
    sigma: _X = 1.0, q: _X = 2.0, *, log: bool = False, n_jobs: int | None = -1
) -> Any: ...
def tail_moment(
    q: _X = 2.0, x: _X | None = None, *, log: bool = False, n_jobs: int | None = -1
) -> Any: ...
def t_star(p: _X, s: _X, sigma: _X = 1.0, *, log: bool = False, n_jobs: int | None = -1) -> Any: ...
def t_of_a(
    p: _X, s: _X, a: _X, sigma: _X = 1.0, *, log: bool = False, n_jobs: int | None = -1
) -> Any: ...
def est7_threshold(
    p: _X, s: _X, a: _X, sigma: _X = 1.0, *, log: bool = False, n_jobs: int | None = -1
) -> Any: ...
def t_adaptive(
    p: _X, s: _X, sigma: _X = 1.0, q: _X = 2.0, *, log: bool = False, n_jobs: int | None = -1
) -> Any: ...
def a_q(
    p: _X,
    s: _X,
    sigma: _X = 1.0,
    q: _X = 2.0,
    eps: _X | None = None,
    *,
    log: bool = False,
    n_jobs: int | None = -1,
) -> Any: ...
def eps_of_a(
    p: _X, s: _X, a: _X, sigma: _X = 1.0, q: _X = 2.0, *, log: bool = False, n_jobs: int | None = -1
) -> Any: ...
def a_recovery(
    p: _X, s: _X, sigma: _X = 1.0, *, log: bool = False, n_jobs: int | None = -1
) -> Any: ...
def l0_penalty(
    p: _X, s: _X, gamma: _X = 2.1, *, log: bool = False, n_jobs: int | None = -1
) -> Any: ...
def bh_threshold(
    p: _X,
    s: _X,
    sigma: _X = 1.0,
    level: _X | None = None,
    *,
    log: bool = False,
    n_jobs: int | None = -1,
) -> Any: ...
def best_lower(
    p: _X, s: _X, a: _X, sigma: _X = 1.0, q: _X = 2.0, *, log: bool = False, n_jobs: int | None = -1
) -> Any: ...
def two_point_lower(
    p: _X,
    s: _X,
    a: _X,
    sigma: _X = 1.0,
    q: _X = 2.0,
    w: _X | None = None,
    *,
    log: bool = False,
    n_jobs: int | None = -1,
) -> Any: ...
def prop5_lower(
    p: _X, s: _X, a: _X, sigma: _X = 1.0, q: _X = 2.0, *, log: bool = False, n_jobs: int | None = -1
) -> Any: ...
def thm4_lower(
    p: _X,
    s: _X,
    a: _X,
    sigma: _X = 1.0,
    q: _X = 2.0,
    s_prime: _X | None = None,
    *,
    log: bool = False,
    n_jobs: int | None = -1,
) -> Any: ...
def oracle_risk(
    p: _X, s: _X, sigma: _X = 1.0, q: _X = 2.0, *, log: bool = False, n_jobs: int | None = -1
) -> Any: ...
def thm3_lower(
    p: _X,
    s: _X,
    sigma: _X = 1.0,
    q: _X = 2.0,
    norms: _X | None = None,
    *,
    log: bool = False,
    n_jobs: int | None = -1,
) -> Any: ...
def est7_sup_risk(
    p: _X, s: _X, a: _X, sigma: _X = 1.0, q: _X = 2.0, *, log: bool = False, n_jobs: int | None = -1
) -> Any: ...
def est8_sup_risk(
    p: _X, s: _X, a: _X, sigma: _X = 1.0, q: _X = 2.0, *, log: bool = False, n_jobs: int | None = -1
) -> Any: ...
def bayes_risk(
    p: _X, s: _X, a: _X, sigma: _X = 1.0, q: _X = 2.0, *, log: bool = False, n_jobs: int | None = -1
) -> Any: ...
def phi(
    p: _X, s: _X, a: _X, sigma: _X = 1.0, q: _X = 2.0, *, log: bool = False, n_jobs: int | None = -1
) -> Any: ...
def phi_o(
    p: _X, s: _X, a: _X, sigma: _X = 1.0, q: _X = 2.0, *, log: bool = False, n_jobs: int | None = -1
) -> Any: ...
def phi_ad(
    p: _X, s: _X, a: _X, sigma: _X = 1.0, q: _X = 2.0, *, log: bool = False, n_jobs: int | None = -1
) -> Any: ...
def hard_risk(
    a: _X,
    sigma: _X = 1.0,
    q: _X = 2.0,
    t: _X | None = None,
    *,
    log: bool = False,
    n_jobs: int | None = -1,
) -> Any: ...
def soft_risk(
    a: _X,
    sigma: _X = 1.0,
    q: _X = 2.0,
    t: _X | None = None,
    *,
    log: bool = False,
    n_jobs: int | None = -1,
) -> Any: ...
def hard_worst_signal(
    a: _X,
    sigma: _X = 1.0,
    q: _X = 2.0,
    t: _X | None = None,
    *,
    log: bool = False,
    n_jobs: int | None = -1,
) -> Any: ...
def hard_sup_risk(
    p: _X,
    s: _X,
    a: _X,
    sigma: _X = 1.0,
    q: _X = 2.0,
    t: _X | None = None,
    *,
    log: bool = False,
    n_jobs: int | None = -1,
) -> Any: ...
def soft_sup_risk(
    p: _X,
    s: _X,
    sigma: _X = 1.0,
    q: _X = 2.0,
    t: _X | None = None,
    *,
    log: bool = False,
    n_jobs: int | None = -1,
) -> Any: ...
def hard_upper9(p: _X, s: _X, t: _X, *, log: bool = False, n_jobs: int | None = -1) -> Any: ...
def psi(
    p: _X, s: _X, a: _X, sigma: _X = 1.0, *, log: bool = False, n_jobs: int | None = -1
) -> Any: ...
def psi_plus(
    p: _X, s: _X, a: _X, sigma: _X = 1.0, *, log: bool = False, n_jobs: int | None = -1
) -> Any: ...
def psi_design(
    p: _X,
    s: _X,
    a: _X,
    sigma: _X = 1.0,
    norms: _X | None = None,
    *,
    log: bool = False,
    n_jobs: int | None = -1,
) -> Any: ...
def expected_fp(
    p: _X,
    s: _X,
    sigma: _X = 1.0,
    t: _X | None = None,
    *,
    log: bool = False,
    n_jobs: int | None = -1,
) -> Any: ...
def expected_fn(
    s: _X,
    a: _X,
    sigma: _X = 1.0,
    t: _X | None = None,
    *,
    log: bool = False,
    n_jobs: int | None = -1,
) -> Any: ...
def fwer(
    p: _X,
    s: _X,
    sigma: _X = 1.0,
    t: _X | None = None,
    *,
    log: bool = False,
    n_jobs: int | None = -1,
) -> Any: ...
def fdr(
    p: _X,
    s: _X,
    a: _X,
    sigma: _X = 1.0,
    t: _X | None = None,
    *,
    log: bool = False,
    n_jobs: int | None = -1,
) -> Any: ...
def sc_h(f: _X, *, log: bool = False, n_jobs: int | None = -1) -> Any: ...
def fp_lower(p: _X, s: _X, f: _X, *, log: bool = False, n_jobs: int | None = -1) -> Any: ...
def fp_lower_gauss(
    p: _X, s: _X, f: _X, n: _X, c3: _X, *, log: bool = False, n_jobs: int | None = -1
) -> Any: ...
def fwer_lower(p: _X, s: _X, f: _X, *, log: bool = False, n_jobs: int | None = -1) -> Any: ...
def fwer_lower_sharp(p: _X, s: _X, f: _X, *, log: bool = False, n_jobs: int | None = -1) -> Any: ...
def fwer_lower_gauss(
    p: _X, s: _X, f: _X, n: _X, *, log: bool = False, n_jobs: int | None = -1
) -> Any: ...
