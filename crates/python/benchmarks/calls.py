"""Each call from Python, beside the same call in Rust and beside the peers that are installed.

A call is over its allowance if it costs both 10% and 50 microseconds more than in Rust, once
scikit-learn's own validation is taken off. Peers run at their default tolerances.
"""

import argparse
import math
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, special, stats
from sklearn.linear_model import lasso_path
from sklearn.utils.validation import validate_data
from threadpoolctl import threadpool_limits

import sparsebound as sb

Floats = NDArray[np.float64]
Peer = Callable[[Floats, Floats], object]


@dataclass
class Task:
    shapes: list[tuple[int, int]]
    # Given the threads, `X` and `y`, it returns the call to time.
    prepare: Callable[[int, Floats, Floats], Callable[[], Any]]
    peers: dict[str, Peer]


def draw(rows: int, columns: int) -> tuple[Floats, Floats]:
    """Sparse means if there are no columns; else ten weak signals among AR(0.5) columns."""
    rng = np.random.default_rng(0)
    X, y = np.asfortranarray(rng.standard_normal((rows, columns))), rng.standard_normal(rows)
    if not columns:
        y[: math.isqrt(rows)] += math.sqrt(math.log(rows))
        return X, y
    for column in range(1, columns):
        X[:, column] = 0.5 * X[:, column - 1] + math.sqrt(0.75) * X[:, column]
    X = (X - X.mean(axis=0)) / X.std(axis=0)
    y += 0.3 * X[:, :: max(1, columns // 10)].sum(axis=1)
    return np.asfortranarray(X), y - y.mean()


def alphas(X: Floats, y: Floats) -> Floats:
    return np.geomspace(1, 0.01, 100) * float(abs(X.T @ y).max() / len(y))


def skglm_path(name: str, X: Floats, y: Floats) -> object:
    import skglm

    return getattr(skglm, name)(fit_intercept=False).path(X, y, alphas(X, y))


def sortedl1_slope(X: Floats, y: Floats) -> object:
    from sortedl1 import Slope

    return Slope(alpha=len(y) ** -0.5, q=0.1, lambda_type="bh", fit_intercept=False).fit(X, y)


def numpy_denoise(_: Floats, y: Floats) -> NDArray[np.intp]:
    order = np.argsort(-abs(y))[: len(y) // 10]
    gains = y[order] ** 2 - 2.1 * np.log(len(y) / np.arange(1, len(order) + 1))
    return order[: np.cumsum(np.append(0, gains)).argmax()]


def scipy_prox(_: Floats, y: Floats) -> object:
    weights = -special.ndtri(0.05 * np.arange(1, len(y) + 1) / len(y))
    excess = np.sort(abs(y))[::-1] - weights
    return optimize.isotonic_regression(excess, increasing=False).x.clip(0)


def scipy_bh(_: Floats, y: Floats) -> object:
    return stats.false_discovery_control(2 * special.ndtr(-abs(y))) <= 0.1


def statsmodels_bh(_: Floats, y: Floats) -> object:
    from statsmodels.stats.multitest import fdrcorrection

    return fdrcorrection(2 * special.ndtr(-abs(y)), 0.1)


def path(penalty: Any) -> Callable[[int, Floats, Floats], Callable[[], Any]]:
    estimator = partial(sb.PenalizedRegression, penalty, min_ratio=0.01)
    return lambda n, X, y: partial(estimator(n_jobs=n).path, X, y)


def setting(y: Floats) -> dict[str, Any]:
    return {"p": len(y), "s": math.isqrt(len(y))}


VECTORS, PATHS = [(100, 0), (10**4, 0), (10**6, 0), (10**7, 0)], [(500, 10_000), (5000, 1000)]
BH: dict[str, Peer] = {"scipy": scipy_bh, "statsmodels": statsmodels_bh}
TASKS = {
    "bic": Task(
        [(50, 5), (150, 30), (250, 50), (10**6, 20)],
        lambda n, X, y: partial(sb.BestSubset(n_jobs=n).fit, X, y),
        {},
    ),
    "each size": Task(
        [(150, 30), (200, 40)],
        lambda n, X, y: partial(sb.BestSubset(all_sizes=True, max_size=20, n_jobs=n).fit, X, y),
        {},
    ),
    "lasso path": Task(
        [(50, 5), *PATHS],
        path("lasso"),
        {
            "sklearn": lambda X, y: lasso_path(X, y, alphas=alphas(X, y)),
            "skglm": partial(skglm_path, "Lasso"),
        },
    ),
    "mcp path": Task(PATHS, path("mcp"), {"skglm": partial(skglm_path, "MCPRegression")}),
    "slope": Task(
        PATHS,
        lambda n, X, y: partial(
            sb.PenalizedRegression("slope", alpha=len(y) ** -0.5, n_jobs=n).fit, X, y
        ),
        {"sortedl1": sortedl1_slope},
    ),
    "denoise": Task(
        VECTORS,
        lambda n, _, y: partial(sb.denoise, y, sigma=1, n_jobs=n),
        {"numpy sort": numpy_denoise},
    ),
    "slope prox": Task(
        VECTORS[2:],
        lambda n, _, y: partial(sb.denoise, y, "slope", 1, level=0.1, n_jobs=n),
        {"scipy": scipy_prox},
    ),
    "bh": Task(VECTORS, lambda n, _, y: partial(sb.fdr, y, "z", 0.1, n_jobs=n), BH),
    "bh adjusted": Task(
        VECTORS, lambda n, _, y: lambda: sb.fdr(y, "z", 0.1, n_jobs=n).adjusted, BH
    ),
    "simulate": Task(
        [(100, 0), (10**6, 0)],
        lambda n, _, y: partial(sb.simulate, **setting(y), a_ratio=1, replicates=50, n_jobs=n),
        {"numpy sort": lambda _, y: [numpy_denoise(*draw(len(y), 0)) for _ in range(50)]},
    ),
    "plan": Task([(6000, 0)], lambda n, _, y: partial(sb.plan, **setting(y), n_jobs=n), {}),
    "t_star": Task([(6000, 0)], lambda _n, _, y: partial(sb.bounds.t_star, **setting(y)), {}),
    "best_lower": Task(
        [(6000, 0)], lambda _n, _, y: partial(sb.bounds.best_lower, **setting(y), a=4), {}
    ),
    "normal_sf": Task(
        [(100, 0), (10**6, 0)],
        lambda n, _, y: partial(sb.bounds.normal_sf, y, n_jobs=n),
        {"scipy": lambda _, y: special.ndtr(-y)},
    ),
}


def median_time(call: Callable[[], object], seconds: float, least: int = 3) -> float:
    end, times = time.perf_counter() + seconds, list[float]()
    while len(times) < least or time.perf_counter() < end:
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def rust_time(name: str, X: Floats, y: Floats, threads: int, seconds: float) -> float:
    manifest = Path(__file__).parents[1] / "Cargo.toml"
    cargo = ["cargo", "run", "--quiet", "--release", "--example=calls", "--manifest-path", manifest]
    with tempfile.NamedTemporaryFile() as file:
        np.concatenate([X.ravel("F"), y]).tofile(file.name)
        line = [*cargo, "--", name, len(y), threads, seconds, file.name]
        return float(subprocess.check_output(list(map(str, line))))


def peer_time(peer: Peer, X: Floats, y: Floats, seconds: float) -> str:
    try:
        peer(X[:50, :20].copy("F"), y[:50])  # Imports and compiles.
    except ImportError:
        return "absent"
    return f"{1e3 * median_time(partial(peer, X, y), seconds, least=1):.4g}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", nargs="*", help=", ".join(TASKS))
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--seconds", type=float, default=0.5, help="to spend on each timing")
    parser.add_argument("--no-peers", action="store_true")
    args = parser.parse_args()
    threadpool_limits(args.threads)
    print(f"{'milliseconds':30}{'Rust':>10}{'Python':>10}{'sklearn':>10}{'extra':>10}  peers")
    for name in args.tasks or TASKS:
        task = TASKS[name]
        for shape in task.shapes:
            X, y = draw(*shape)
            rust = rust_time(name, X, y, args.threads, args.seconds)
            python = median_time(task.prepare(args.threads, X, y), args.seconds)
            validate = partial(validate_data, sb.BestSubset(), X, y, skip_check_array=True)
            checks = median_time(validate, 0.01) if X.size else 0
            extra = python - checks - rust
            times = "".join(f"{1e3 * t:10.4g}" for t in (rust, python, checks, extra))
            peers = {} if args.no_peers else task.peers
            others = [f"{who} {peer_time(f, X, y, args.seconds)}" for who, f in peers.items()]
            verdict = ["OVER"] if extra > max(0.1 * rust, 50e-6) else []
            label = f"{name}, {shape[0]}" + (f" x {shape[1]}" if shape[1] else "")
            print(f"{label:30}{times}  {', '.join(verdict + others)}", flush=True)


if __name__ == "__main__":
    main()
