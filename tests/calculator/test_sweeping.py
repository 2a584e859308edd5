import numpy as np
import pytest

import bounds
from tests.calculator.oracle import REFERENCE


@pytest.mark.parametrize(
    "own", [{}, {"lr": 1e-7, "beta1": 0.9, "beta2": 0.99, "eps": 1e-4, "weight_decay": 0.01}]
)
def test_a_sweep_broadcasts_and_agrees_with_the_rigorous_scalars(own):
    steps, noise = np.array([1, 700, 5e4, 1e9])[:, None], [0, "1/9", 30.0]
    sweep = bounds.compute(**REFERENCE | own | {"K": steps, "noise_variance": noise})
    for i, j in np.ndindex(4, 3):
        point = bounds.compute(**REFERENCE | own | {"K": steps[i, 0], "noise_variance": noise[j]})
        assert sweep.regime[i, j] == point.regime
        assert [x[i, j] for x in sweep.parameters] == pytest.approx(point.parameters, rel=1e-12, abs=0)
        for name, bound in point.bounds.items():
            assert sweep.bounds[name].covered[i, j] == bound.covered, name
            expected = np.nan if bound.value is None else bound.value
            assert sweep.bounds[name].value[i, j] == pytest.approx(expected, rel=1e-6, nan_ok=True), name


def test_low_noise_never_rounds_theta_below_zero():
    sweep = bounds.compute(K=np.arange(1, 2000), d=7, L=np.geomspace(1, 9, 1999), gap=1.7, noise_variance=0)
    assert (sweep.parameters.one_minus_theta == 1).all()
    assert (sweep.parameters.beta_max == 0).all()
    assert np.isfinite(sweep.bounds["adamw-general"].value).all()


def test_large_integers_do_not_wrap_around():
    sweep = bounds.compute(K=np.array([10**12]), d=np.array([10**12]), L=1, gap=1, noise_variance=1)
    assert sweep.parameters.eta == pytest.approx([0.5e-12], abs=0, rel=1e-12)


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("K", [1, 2.5, 3]),
        ("L", [1, np.nan]),
        ("L", [1, 0]),
        ("noise_variance", [0, 1e-70, 1]),
        ("gap", []),
        ("d", ["x"]),
    ],
)
def test_one_bad_entry_refuses_the_array(name, values):
    with pytest.raises(bounds.InputError) as refusal:
        bounds.compute(**REFERENCE | {name: np.array(values)})
    assert refusal.value.name == name


def test_arrays_need_matching_shapes_and_no_symbols():
    with pytest.raises(bounds.InputError, match="d: shape"):
        bounds.compute(**REFERENCE | {"K": [1, 2], "d": [1, 2, 3]})
    with pytest.raises(bounds.InputError, match="gap: must be given"):
        bounds.compute(K=[1, 2], d=1, L=1)


def test_an_underflow_is_refused_and_not_returned_as_zero():
    sweep = bounds.compute(K=[1e60], d=1, L=1e-60, gap=1e-60, noise_variance=0)
    with pytest.raises(bounds.InputError, match="underflow"):
        sweep.bounds["adamw"].value  # noqa: B018
