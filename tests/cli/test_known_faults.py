"""Inputs on which users report that other packages go wrong, each with its right result."""
import h5py
import numpy as np
import pytest
from scipy import signal, stats

NOISE = np.random.default_rng(6).standard_normal(20_000)
SCALING = {"dfa": "dfa_hurst", "mfdfa": "mfdfa_h", "whittle": "whittle_hurst", "psd": "psd_slope"}


def analyse(longtau, values, analyses, model="", status=0):
    """Every dataset at the root of the result."""
    np.savetxt(longtau.folder / "x.txt", values, fmt="%.17g")
    experiment = f"model: {{type: data, file: x.txt, {model}}}\nanalyses: {{{analyses}}}\n"
    with h5py.File(longtau.run(experiment, "--overwrite", status=status)) as file:
        return {name: item.asstr()[()] if item.dtype == object else item[()]
                for name, item in file.items() if isinstance(item, h5py.Dataset)}


def every(names, settings="{}"):
    return ", ".join(f"{name}: {settings}" for name in names)


def test_a_flat_run_does_not_blow_up_negative_moments(longtau):
    values = NOISE.copy()
    values[10_000:10_300] = values[10_000]
    clean, flat = (analyse(longtau, x, "mfdfa: {q: [-5, 2]}") for x in (NOISE, values))
    assert flat["mfdfa_h"] == pytest.approx([0.5, 0.5], abs=0.08)
    assert flat["mfdfa_h"] == pytest.approx(clean["mfdfa_h"], abs=0.02)
    assert "flat" in flat["mfdfa_notes"] or "equal" in flat["mfdfa_notes"]


def test_q_zero_lies_between_its_neighbours(longtau):
    weights = np.ones(1)
    for _ in range(14):
        weights = np.outer(weights, [0.7, 0.3]).ravel()
    h = analyse(longtau, np.sqrt(weights) * NOISE[:2**14], "mfdfa: {q: [-0.5, 0, 0.5]}")["mfdfa_h"]
    assert h[0] > h[1] > h[2]
    assert h[1] == pytest.approx((h[0] + h[2]) / 2, abs=0.1 * (h[0] - h[2]))


@pytest.mark.parametrize("values, names, settings, causes", [
    (np.full(5000, 0.1), ["dfa", "mfdfa", "adfa", "whittle"], "{}", ["constant"]),
    (NOISE[:5], ["dfa", "mfdfa", "adfa", "whittle"], "{}", ["short", "5 "]),
    (NOISE, ["dfa", "mfdfa", "adfa"], "{scales: [10, 100, 1000], fit: [50, 200]}", ["fit"]),
])
def test_a_series_that_cannot_give_an_exponent_gives_the_cause(longtau, values, names, settings, causes):
    np.savetxt(longtau.folder / "x.txt", values)
    for name in names:
        longtau.write(f"{name}.yaml", f"model: {{type: data, file: x.txt}}\nanalyses: {{{name}: {settings}}}\n")
        done = longtau("run", f"{name}.yaml", status=None)
        assert done.returncode in (1, 2), name
        assert any(cause in done.stdout + done.stderr for cause in causes), done
        assert "+/-" not in done.stdout


def test_offset_unit_and_repetition_change_no_exponent(longtau):
    plain, again, offset, tiny = (analyse(longtau, values, every(SCALING))
                                  for values in (NOISE, NOISE, NOISE + 1e8, NOISE * 1e-100))
    np.testing.assert_equal(again, plain)
    for name in SCALING.values():
        assert offset[name] == pytest.approx(plain[name], abs=1e-6), name
        assert tiny[name] == pytest.approx(plain[name], abs=1e-9), name


def test_drift_and_diffusion_come_in_the_users_units(longtau):
    dt = 0.001
    kicks = np.sqrt(2 * dt) * np.random.default_rng(1).standard_normal(500_000)
    y = signal.lfilter([1], [1, dt - 1], kicks)
    result = analyse(longtau, y, "drift_diffusion: {bins: 8, range: [-2, 2]}", model=f"dt: {dt}")
    means = stats.binned_statistic(y[:-1], y[:-1], bins=8, range=(-2, 2)).statistic
    count = result["drift_diffusion_count"]
    np.testing.assert_allclose(result["drift_diffusion_y"], means, atol=1e-9)
    assert np.all(np.abs(result["drift_diffusion_drift"] + means) < 4 * np.sqrt(2 / (dt * count)))
    assert np.all(np.abs(result["drift_diffusion_diffusion"] - 2) < 4 * 2 * np.sqrt(2 / count))


@pytest.mark.parametrize("discrete", [False, True])
def test_a_truncated_power_law_gives_its_exponent(longtau, discrete):
    random = np.random.default_rng(2)
    if discrete:
        weights = np.arange(1, 1001) ** -1.5
        values = random.choice(np.arange(1, 1001), size=50_000, p=weights / weights.sum())
    else:
        values = (1 - random.uniform(size=50_000) * (1 - 1000**-0.5)) ** -2
    result = analyse(longtau, values, "pdf: {scale: log, fit: [1, 1000]}")
    assert 0 < result["pdf_slope_mle_err"] < 0.01
    assert result["pdf_slope_mle"] == pytest.approx(-1.5, abs=4 * result["pdf_slope_mle_err"])


def test_ties_are_counted_and_leave_a_symmetric_series_symmetric(longtau):
    values = np.round(np.cumsum(np.random.default_rng(3).standard_normal(100_000)) / 0.2)
    assert np.mean(np.diff(values) == 0) == pytest.approx(0.08, abs=0.005)
    result = analyse(longtau, values, "patterns: {order: 3}", model="kind: walk")
    assert result["patterns_ties"] > 0.075 * len(values)
    assert result["patterns_symmetry_pvalue"] > 0.001
    for name in ("patterns_p", "patterns_q"):
        assert result[name] == pytest.approx([0.5] * 4, abs=4 * 0.5 / np.sqrt(100_000 * 0.92**4 / 8))


def test_long_memory_does_not_pass_for_asymmetry(longtau):
    rows = longtau.rows(longtau.run("""
        replicas: 16
        model: {type: fbm, hurst: 0.8, length: 2^13, method: streaming}
        sweep: {seed: {from: 1, to: 500, step: 1}}
        analyses: {patterns: {order: 5}}
        """))
    rejected = sum(float(row["patterns_symmetry_pvalue"]) < 0.01 for row in rows)
    assert rejected <= 5 + 3 * 5**0.5
