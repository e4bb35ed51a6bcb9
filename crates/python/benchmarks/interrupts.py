"""How soon Ctrl-C stops each call, on large data and at several moments in it."""

import argparse
import signal
import time
import warnings
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

import sparsebound as sb

Call = Callable[[], object]


def regressions(rows: int, columns: int) -> Iterator[tuple[str, Call]]:
    rng, shape = np.random.default_rng(0), f"{rows} x {columns}"
    X = rng.standard_normal((columns, rows)).T
    y = X[:, :10].sum(axis=1) + 3 * rng.standard_normal(rows)
    estimators: dict[str, sb.BestSubset | sb.PenalizedRegression] = {
        "select": sb.BestSubset(),
        "select size 3": sb.BestSubset(size=3),
        "select cv": sb.BestSubset("cv"),
        "select assess": sb.BestSubset(assess=True),
        "select ridge": sb.BestSubset(ridge=0.01, size=20),
        "lasso": sb.PenalizedRegression(),
        "relaxed": sb.PenalizedRegression("relaxed"),
        "slope": sb.PenalizedRegression("slope"),
        "mcp": sb.PenalizedRegression("mcp"),
        "forward": sb.PenalizedRegression("forward"),
    }
    for name, estimator in estimators.items():
        yield f"{name}, {shape}", partial(estimator.fit, X, y)
    weights = np.arange(rows) % 5
    yield f"select a copy, {shape}", partial(sb.BestSubset().fit, X.astype("f4"), y, weights)


def others(size: int) -> Iterator[tuple[str, Call]]:
    z = np.random.default_rng(0).standard_normal(size)
    yield "denoise", lambda: sb.denoise(z)
    yield "denoise, dense", lambda: sb.denoise(z, "slope", sigma=0.1).estimate
    yield "fdr, adjusted", lambda: sb.fdr(z, "z").adjusted
    yield "bounds", lambda: sb.bounds.normal_sf(z)
    yield "plan", lambda: sb.plan(1e7, 1e4, fdr=0.1)
    yield "simulate, tail", lambda: sb.simulate(p=1e12, s=1e7, a=5)
    yield "simulate, all", lambda: sb.simulate(p=size, s=10, a=5, draw_all=True)
    yield "simulate, subset", lambda: sb.simulate(n=1000, p=500, s=50, a=0.1, rule="subset")
    yield "simulate, lasso", lambda: sb.simulate(n=3000, p=10_000, s=50, a=0.1, rule="lasso")


def delay(call: Call, after: float, on_cpu: bool) -> float | None:
    """Seconds from a signal that acts as Ctrl-C to its exception, unless the call ends first."""
    clock = time.process_time if on_cpu else time.perf_counter
    timer = signal.ITIMER_PROF if on_cpu else signal.ITIMER_REAL
    signal.signal(signal.SIGPROF if on_cpu else signal.SIGALRM, signal.default_int_handler)
    start = clock()
    try:
        signal.setitimer(timer, after)
        call()
        signal.setitimer(timer, 0)
    except KeyboardInterrupt:
        return clock() - start - after
    return None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="?", default="", help="run the calls with this in their name")
    parser.add_argument("--cells", type=float, default=5e7, help="the size of the data")
    parser.add_argument("--after", type=float, nargs="+", default=[0.1, 0.4, 1.5, 4])
    parser.add_argument("--cpu", action="store_true", help="count CPU time, on a busy machine")
    args = parser.parse_args()
    warnings.simplefilter("ignore")
    cells = int(args.cells)
    shapes = [(cells // 50, 50), (cells // 3000, 3000), (1000, cells // 1000)]
    for group in [*(regressions(*shape) for shape in shapes), others(cells)]:
        for name, call in group:
            if args.only in name:
                delays = (delay(call, after, args.cpu) for after in args.after)
                shown = " ".join("    -" if d is None else f"{d:5.2f}" for d in delays)
                print(f"{name:34} {shown}", flush=True)


if __name__ == "__main__":
    main()
