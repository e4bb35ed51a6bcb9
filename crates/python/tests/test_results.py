"""Tables, plots and reports, and the package as a whole."""

import os
import re
import runpy
import subprocess
import sys
import sysconfig
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

import sparsebound as sb

Z = np.array([0.1, -0.4, 9, 0.8, -1.1, 7, 0.3, 0.2])
RESULTS = {
    "select": (lambda xy: sb.BestSubset(all_sizes=True).fit(*xy).result_, "rss", 6),
    "fit": (lambda xy: sb.PenalizedRegression(points=7).fit(*xy).result_, "cv_mse", 7),
    "denoise": (lambda _: sb.denoise(Z), "estimate", 2),
    "fdr": (lambda _: sb.fdr(Z, "z"), "adjusted", 2),
    "plan": (lambda _: sb.plan(500, 5, 4, rule=["hard", "bh"]), "power", 2),
    "simulate": (lambda _: sb.simulate(p=500, s=5, a=[3, 4, 5], replicates=9), "risk_se", 3),
    "bounds": (lambda _: sb.bounds.survey(1e6, 1000, 5), "value", 21),
}


@pytest.mark.parametrize("job", RESULTS)
def test_a_result_becomes_a_data_frame_and_displays(xy, job, tmp_path):
    make, column, rows = RESULTS[job]
    result = make(xy)
    values = result.table()[column]
    assert len(values) == rows
    for frame in (result.to_pandas(), result.to_polars(), pd.DataFrame(result.table())):
        assert list(frame[column]) == values
    for html in (result._repr_html_(), result.table()._repr_html_()):
        assert len(ElementTree.fromstring(html).findall(".//tr")) > 2
        assert "body {" not in html
    assert column in repr(result.table())
    assert bool(result.plots()) == (job not in ("fdr", "bounds"))
    for plot in result.plots():
        plot.save(tmp_path / "plot.svg")
        assert ElementTree.parse(tmp_path / "plot.svg").getroot().tag.endswith("svg")
        assert plot._repr_svg_() == (tmp_path / "plot.svg").read_text("utf-8")
    result.save_report(tmp_path / "report.html")
    assert (tmp_path / "report.html").read_text("utf-8").startswith("<!DOCTYPE html>")


def test_names_stay_text_in_a_notebook(xy):
    best = sb.BestSubset().fit(pd.DataFrame(xy[0]).add_prefix("<script>"), xy[1])
    for html in (best.result_._repr_html_(), best.models_._repr_html_(), best.plot().svg):
        assert "&lt;script&gt;1" in html
        assert "<script>" not in html


def test_tables_may_be_empty_or_long():
    assert list(sb.denoise(Z, sigma=9).table().to_pandas().columns) == ["index", "estimate"]
    lines = repr(sb.Table({"row": row} for row in range(1000))).split()
    assert (len(lines), lines[61], lines[-1]) == (122, "...", "999")


def test_a_slice_of_a_table_is_a_table():
    table = sb.Table({"size": size} for size in range(5))
    assert table[1:3].to_pandas()["size"].tolist() == [1, 2]
    assert table[:0].columns == ["size"]


def test_a_plot_is_not_saved_under_another_formats_name(tmp_path, xy):
    with pytest.raises(ValueError, match="this is JSON"):
        sb.BestSubset().fit(*xy).save(tmp_path / "model.NPZ")
    with pytest.raises(ValueError, match="this is SVG"):
        sb.denoise(Z).plot().save(tmp_path / "plot.png")
    with pytest.raises(FileNotFoundError, match="absent"):
        sb.denoise(Z).plot().save(tmp_path / "absent" / "plot.svg")


def test_only_an_estimator_brings_in_scikit_learn():
    script = """
import sys, sparsebound as sb
assert "numpy" not in sys.modules
sb.denoise([1, 2, 9]), sb.fdr([0.1]), sb.bounds.t_star(9, 1), sb.plan, sb.simulate, sb.Model
assert not {"sklearn", "scipy", "pandas", "polars"} & set(sys.modules)
sb.BestSubset
assert "sklearn" in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_the_wheel_provides_the_command():
    command = os.path.join(sysconfig.get_path("scripts"), "sparsebound")
    assert sb.__version__ in subprocess.check_output([command, "--version"], text=True)
    refused = subprocess.run(
        [command, "bounds", "--p=1", "--s=2"], check=False, capture_output=True, text=True
    )
    assert (refused.returncode, refused.stdout, refused.stderr[:6]) == (2, "", "error:")


ROOT = Path(__file__).parents[3]
PAGES = [ROOT / "README.md", ROOT / "crates/python/README.md", *sorted(ROOT.glob("docs/**/*.md"))]


@pytest.mark.parametrize(
    "page", [str(page.relative_to(ROOT)) for page in PAGES if b"```python" in page.read_bytes()]
)
def test_the_examples_in_the_docs_run(page, tmp_path, monkeypatch, capsys):
    code = "\n".join(
        re.findall(r"```python\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)
    )
    assert code
    monkeypatch.chdir(tmp_path)
    (tmp_path / "examples.py").write_text(code, "utf-8")
    runpy.run_path("examples.py")
    assert set(re.findall(r"# prints (.*)", code)) <= set(capsys.readouterr().out.splitlines())
