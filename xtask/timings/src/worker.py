"""Answers each command line on standard input with the cost of the same call from Python.

Its arguments are the threads, the seconds to repeat a quick call for, the clock's name, and the
fewest calls. The answer is null if the package leaves the job to others, as with reading tables.
"""

import json
import os
import statistics
import sys
import time
import traceback
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

import sparsebound
from sparsebound import BestSubset, Model, PenalizedRegression, bounds

THREADS, LEAST_TIME, CLOCK = int(sys.argv[1]), float(sys.argv[2]), getattr(time, sys.argv[3])
LEAST_CALLS = int(sys.argv[4])


def prepare(job: str, files: list[str], options: dict[str, Any]) -> Callable[[], object] | None:
    if job in ("read", "generate") or "out" in options:
        return None
    path = files[-1] if files else options.pop("table", None)
    options = {k: json.loads(v) if v[0].isdigit() else v for k, v in options.items()}
    report = options.pop("report", None)
    data: Any = pd.read_csv(path) if path else None
    call: Any
    if job == "predict":
        return partial(Model.load(files[0]).predict, data)
    if job == "bounds" and data is None:
        return partial(bounds.survey, **options)
    options["n_jobs"] = THREADS
    if job == "bounds":
        return partial(getattr(bounds, data.pop("quantity")[0]), **data, **options)
    if job == "select":
        y = data.pop(options.pop("response"))
        call = partial(BestSubset(survey=bool(report), **options).fit, data, y)
    elif job == "fit":
        y, estimator = data.pop(options.pop("response")), PenalizedRegression(**options)
        selects = "folds" in options or "alpha" in options
        call = partial(estimator.fit if selects else estimator.path, data, y)
    else:
        function = getattr(sparsebound, job)
        call = partial(function, *[data["y"].to_numpy()] if files else [], **options)
    return (lambda: call().save_report(report)) if report else call


def peak() -> float:
    return int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) * 1024e-6


def measure(call: Callable[[], object]) -> dict[str, float | None]:
    def timed() -> float:
        began = CLOCK()
        call()
        return float(CLOCK() - began)

    if is_linux := sys.platform == "linux":
        Path("/proc/self/clear_refs").write_text("5")
    before, end = is_linux and peak(), time.perf_counter() + LEAST_TIME
    times = [timed()]
    megabytes = max(peak() - before, 0) if is_linux else None
    while len(times) < LEAST_CALLS or time.perf_counter() < end:
        times.append(timed())
    return {"seconds": statistics.median(times), "megabytes": megabytes}


for line in sys.stdin:
    # A fork has a peak of its own, and need not import scikit-learn again.
    if os.fork() == 0:
        try:
            call = prepare(**json.loads(line))
            print(json.dumps(call and measure(call)), flush=True)
            os._exit(0)
        except BaseException:  # noqa: BLE001, since a fork must never go on with the loop
            traceback.print_exc()
            os._exit(1)
    if os.wait()[1]:
        sys.exit(1)
