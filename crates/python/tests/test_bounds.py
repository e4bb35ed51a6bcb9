import inspect
import pickle
import pydoc

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import norm

from sparsebound import bounds

SETTING = {
    "p": 10**6,
    "s": 1000,
    "a": 5.0,
    "sigma": 1.0,
    "q": 2.0,
    "f": 300.0,
    "t": 4.5,
    "x": 2.0,
    "ln_prob": -3.0,
    "eps": 1.0,
    "s_prime": 500.0,
    "w": 0.5,
    "n": 10**6,
    "c3": 10**-1.5,
    "gamma": 2.1,
    "level": 0.05,
    "norms": [1.0, 2.0],
}


def test_values_broadcast_and_agree_with_their_formulas():
    p, sigma = np.array([[10**4], [10**9]]), np.float32([1, 2, 4])
    assert_allclose(bounds.t_star(p, 100, sigma), sigma * np.sqrt(2 * np.log(p / 100 - 1)))
    x = np.linspace(-3, 60, 100)
    assert_allclose(bounds.normal_sf(x, log=True), norm.logsf(x), rtol=1e-12)
    assert type(bounds.normal_sf(np.int8(1))) is float
    assert bounds.normal_sf(np.empty((0, 3))).shape == (0, 3)


def test_every_quantity_of_the_command_is_a_function_with_its_value(command):
    given = {name: SETTING[name] for name in ("p", "s", "a", "f", "t", "n")}
    expected = command("bounds", *(f"--{name}={value}" for name, value in given.items()))
    assert bounds.survey(**given).to_dict() == expected
    names = bounds.survey(**given).table()["quantity"]
    assert len(names) > 30
    for name in names:
        function = getattr(bounds, name)
        inputs = {
            key: SETTING[key] for key in inspect.signature(function).parameters if key in SETTING
        }
        assert function(**inputs) == pytest.approx(expected[name]["value"], rel=1e-12)
        twice = {key: [value, value] for key, value in inputs.items()}
        assert_array_equal(function(**twice), [function(*inputs.values())] * 2)


def test_a_long_array_gives_what_each_of_its_numbers_does():
    x = np.random.default_rng(0).uniform(-40, 40, (400, 1000))
    tails = bounds.normal_sf(x)
    assert_allclose(tails, norm.sf(x), rtol=1e-12, atol=1e-305)
    assert tails[::57, ::91].tolist() == [[*map(bounds.normal_sf, row)] for row in x[::57, ::91]]
    assert_array_equal(bounds.normal_sf(x.T), tails.T)
    x[350, 7] = x[399, 0] = np.nan
    with pytest.raises(ValueError, match="at flat index 350007"):
        bounds.normal_sf(x)


def test_norms_are_one_vector_for_every_item():
    # With the support known, each signal costs sigma^2 over its column's squared length.
    assert_allclose(bounds.thm3_lower(3, 1, [1, 2], norms=[0.5, 1, 2]), [4, 16])


def test_the_functions_are_ordinary_ones():
    assert "fp_lower(p, s, f, *" in pydoc.render_doc(bounds.fp_lower, renderer=pydoc.plaintext)
    assert "Lower bound: worst-case expected false positives" in bounds.fp_lower.__doc__
    assert pickle.loads(pickle.dumps(bounds.fp_lower)) is bounds.fp_lower


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: bounds.t_star(10, [1, 20, 30]), ValueError, r"20.*at flat index 1"),
        (lambda: bounds.t_star(10.5, 1), ValueError, "p: expected a whole number"),
        (lambda: bounds.t_star(10**400, 1), ValueError, "p"),
        (lambda: bounds.t_star(10, 1, np.nan), ValueError, "noise level"),
        (lambda: bounds.t_star([10, 20], [1, 2, 3]), ValueError, "broadcast"),
        (lambda: bounds.t_star(np.full(2, 10.0), np.ones(3)), ValueError, "broadcast"),
        (lambda: bounds.t_star(np.array([10, 10.5]), 1), ValueError, "whole number.*index 1"),
        (lambda: bounds.normal_sf(np.ma.masked_equal([1.0, 2.0], 2)), ValueError, "x = NaN"),
        (lambda: bounds.t_star("10", 1), TypeError, "p must hold real numbers"),
        (lambda: bounds.t_star(10), TypeError, "'s'"),
        (lambda: bounds.t_star(10, 1, a=3), TypeError, "'a'"),
        (lambda: bounds.hard_risk(3), TypeError, "needs the input t"),
    ],
)
def test_bad_inputs_are_refused(call, error, message):
    with pytest.raises(error, match=message):
        call()
