import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

from sparsebound import denoise, fdr


def scores(size):
    z = np.random.default_rng(3).normal(size=size)
    z[:: size // 20] += 5
    return z


def flags(options):
    return [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]


@pytest.mark.parametrize("size", [200, 20_000])
def test_the_default_rule_minimises_its_objective(size):
    y = scores(size)
    order = np.argsort(-abs(y))
    gains = np.cumsum(y[order] ** 2 - 2.1 * np.log(size / np.arange(1, size + 1)))[: size // 10]
    kept = np.isin(np.arange(size), order[: gains.argmax() + 1])
    found = denoise(y, sigma=1, max_size=size // 10)
    assert_array_equal(found.support, kept)
    assert_array_equal(found.estimate, y * kept)
    assert denoise(y).sigma == pytest.approx(np.median(abs(y)) / stats.norm.ppf(0.75))


def test_centres_errors_and_gaps_keep_their_places():
    y = np.ma.masked_array([10.5, 19, 0, 14, 9], [0, 0, 1, 0, 0])
    found = denoise(y, "soft", se=[1, 2, 1, 4, 1], center=10, threshold=3, drop_missing=True)
    assert_array_equal(found.estimate, [10, 13, np.nan, 10, 10])
    assert found.table() == [{"index": 1, "estimate": 13}]
    with pytest.raises(ValueError, match="missing value in row 3"):
        denoise(y)


@pytest.mark.parametrize("size", [200, 20_000])
@pytest.mark.parametrize("method", ["bh", "by"])
def test_adjusted_values_are_scipys(size, method):
    z = scores(size)
    p = 2 * stats.norm.sf(abs(z))
    expected = stats.false_discovery_control(p, method=method)
    for values, kind in [(z, "z"), (p, None), (np.log(p), "log-p")]:
        found = fdr(values, kind, 0.1, method=method)
        assert_allclose(found.adjusted, expected, rtol=1e-10)
        assert_allclose(np.exp(found.log_adjusted), expected, rtol=1e-10)
        assert_array_equal(found.rejected, expected <= 0.1)


def test_values_that_change_later_never_give_a_wrong_answer():
    short, long = scores(200), scores(20_000)
    expected, found = fdr(short, "z").adjusted, fdr(short, "z")
    short[:] = 0
    assert_array_equal(found.adjusted, expected)
    for change in (lambda z: z.fill(1), lambda z: z.put(1, 9), lambda z: z.put(-2, 0.125)):
        z = long.copy()
        found = fdr(z, "z")
        change(z)
        with pytest.raises(ValueError, match="have changed"):
            _ = found.adjusted
    expected, found = denoise(long).estimate, denoise(long)
    long[:] = 0
    assert_array_equal(found.estimate, expected)
    assert "no plot" in found._repr_html_()
    z = scores(20_000)
    found = denoise(z, sigma=1)
    z[1] = 99
    assert found.plots() == []


def test_changing_one_array_of_a_result_leaves_the_others_right():
    found = denoise([0, 9, 0, 8], sigma=1)
    found.indices[:], found.estimates[:] = 0, 0
    assert found.estimate.tolist() == [0, 9, 0, 8]
    assert found.support.tolist() == [False, True, False, True]


@pytest.mark.parametrize(
    ("job", "options"),
    [
        (denoise, {"rule": "scaled", "s": 20, "a": 4, "center": "median"}),
        (denoise, {"rule": "adaptive", "s": 20, "q": 3}),
        (denoise, {"rule": "slope", "slope_weights": "log", "gamma": 3}),
        (denoise, {"rule": "mcp", "concavity": 2, "threshold": 3, "sigma": 1}),
        (denoise, {"rule": "bh", "level": 0.2}),
        (fdr, {"kind": "t", "df": 30, "side": "upper", "method": "holm", "tests": 500}),
        (fdr, {"kind": "z", "null": "empirical", "method": "storey", "level": 0.2}),
    ],
)
def test_the_result_is_the_commands(tmp_path, command, job, options):
    np.savetxt(tmp_path / "z.csv", scores(400), header="z", comments="")
    expected = command(job.__name__, tmp_path / "z.csv", *flags(options))
    assert job(scores(400), **options).to_dict() == expected


def test_results_survive_a_pickle():
    z = scores(20_000)
    estimated, tested = denoise(z), fdr(z, "z")
    again, tested_again = pickle.loads(pickle.dumps((estimated, tested)))
    assert_array_equal(again.estimate, estimated.estimate)
    assert_array_equal(tested_again.rejected, tested.rejected)
    assert_array_equal(tested_again.adjusted, tested.adjusted)
    assert (again.sigma, again.expected_false) == (estimated.sigma, estimated.expected_false)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: denoise([]), ValueError, "no values"),
        (lambda: denoise([[1, 2]]), ValueError, "1d array"),
        (lambda: denoise([1, np.inf]), ValueError, "non-finite value inf in row 2"),
        (lambda: denoise([1j]), TypeError, "real numbers"),
        (lambda: denoise([1, 2], "top"), ValueError, "the rule top needs s$"),
        (lambda: denoise([1, 2], se=[1]), ValueError, "2 values, but 1 standard"),
        (lambda: denoise([1, 2], center="mean"), ValueError, "finite number or median"),
        (lambda: fdr([0.5, 2]), ValueError, "between 0 and 1, but row 2"),
        (lambda: fdr([0.5], "q"), ValueError, "one of p, z, t, log-p"),
    ],
)
def test_bad_input_is_refused(call, error, message):
    with pytest.raises(error, match=message):
        call()
