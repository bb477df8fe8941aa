"""Fitting by simulation. The series are made here, by NumPy; scripts/calibrate_fit.py measures coverage."""
import numpy as np
import pytest
import scipy.signal
import xarray

SIZE = 4000
DT = 0.05
FIT = """
    model: {type: langevin, drift: -r*y, diffusion: b}
    fit:
      data: {file: x.txt, kind: walk, dt: 0.05}
      free: {r: [0.2, 6], b: [0.1, 4]}
    """


def relaxation(seed=1, rate=2.0):
    kicks = np.random.default_rng(seed).normal(size=SIZE + 500)
    return scipy.signal.lfilter([np.sqrt(DT)], [1, rate * DT - 1], kicks)[500:]


def fitted(longtau, x, text, *arguments, **options):
    np.savetxt(longtau.folder / "x.txt", x)
    with xarray.open_dataset(longtau.run(text, *arguments, **options)) as result:
        return result.load()


@pytest.mark.parametrize("missing", [0, 200])
def test_it_finds_a_relaxation_with_the_errors_of_likelihood(longtau, missing):
    x = relaxation()
    x[np.random.default_rng(2).choice(np.arange(1, SIZE - 1), missing, replace=False)] = np.nan
    result = fitted(longtau, x, FIT)
    for name, truth, bound in [("r", 2, np.sqrt(2 * 2 / (SIZE * DT))), ("b", 1, np.sqrt(2 / SIZE))]:
        assert abs(result[f"fit_{name}"] - truth) < 4 * bound
        assert 0.8 * bound < result[f"fit_{name}_err"] < 1.6 * bound
    assert result.fit_pvalue > 0.001
    assert result.fit_correlation.shape == (2, 2) and result.fit_correlation[0, 0] == pytest.approx(1)
    spectrum = result.fit_data_spectrum
    inside = (result.fit_data_spectrum_low < spectrum) & (spectrum < result.fit_data_spectrum_high)
    assert inside.mean() > 0.7
    assert "parameter_r" not in result and result.parameter_dt == DT


@pytest.mark.parametrize("model", ["type: langevin, drift: r*(1000 - y)",
                                   "type: sde, step: 0.05, variables: {x: {drift: r*(1000 - x), diffusion: 1}}"])
def test_the_approach_to_a_distant_well_does_not_pass_for_precision(longtau, model):
    result = fitted(longtau, 1000 + relaxation(rate=0.1), f"""
        model: {{{model}}}
        fit: {{data: {{file: x.txt, kind: walk, dt: 0.05}}, free: {{r: [0.02, 1]}}}}
        """)
    bound = np.sqrt(2 * 0.1 / (SIZE * DT))
    assert result.fit_r_err > 0.7 * bound and abs(result.fit_r - 0.1) < 4 * result.fit_r_err


def test_a_given_start_is_kept(longtau):
    x = relaxation(rate=0.5)[:500] + 100 * (1 - 0.5 * DT) ** np.arange(500)
    result = fitted(longtau, x, """
        model: {type: sde, step: 0.05, variables: {x: {drift: -r*x, diffusion: 1, start: 100}}}
        fit: {data: {file: x.txt, kind: walk, dt: 0.05}, free: {r: [0.1, 2]}}
        """)
    # The decay from 100 fixes the rate to 0.01.
    assert result.fit_r == pytest.approx(0.5, abs=0.05)


def test_ranks_and_stops_change_no_bit(longtau):
    x = relaxation()
    whole = fitted(longtau, x, FIT, "--threads", 1, name="whole")
    longtau.write("stopped.yaml", FIT)
    longtau("run", "stopped.yaml", "--threads", 1, "--time-limit", "1ms", status=75)
    for other in fitted(longtau, x, FIT, name="stopped"), fitted(longtau, x, FIT, ranks=3, name="ranks"):
        for name in "fit_r", "fit_b_err", "fit_pvalue":
            assert other[name] == whole[name]


def test_what_the_data_do_not_settle_has_no_small_error(longtau):
    result = fitted(longtau, relaxation(), """
        model: {type: langevin, drift: -r*y + 1e-6*push, diffusion: b}
        fit:
          data: {file: x.txt, kind: walk, dt: 0.05}
          free: {r: [0.2, 1], b: [0.1, 4], push: [0, 1], spare: [0, 1]}
        """)
    states = result.fit_r_state, result.fit_push_state, result.fit_spare_state
    assert states == ("at a bound", "undetermined", "unused")
    assert result.fit_r == 1 and result.fit_r_err > 0.4 and result.fit_push_err > 0.25


def test_rivals_are_ranked_and_a_wrong_one_rejected(longtau):
    x = relaxation() + 0.2 * np.random.default_rng(3).normal(size=SIZE)
    result = fitted(longtau, x, FIT.replace("b: [", "s: [0, 1], b: [") + """
    sweep:
      prepare: {clean: [], noisy: [{noise: s}]}
    """)
    assert list(result.fit_rank) == [2, 1]
    assert result.fit_pvalue[0] < 0.01 < result.fit_pvalue[1]
    assert "does not fit" in result.fit_notes[0].item()


def test_named_analyses_are_matched_through_a_slower_sampling(longtau):
    finer = FIT.replace("dt: 0.05", "dt: 0.2").replace("b}", "b, dt: 0.05}", 1)
    result = fitted(longtau, relaxation()[::4], finer + """
    analyses: {moments: {}, acf: {lags: 6}}
    """)
    # The estimate from the first lag has a deviation of 0.18.
    assert abs(result.fit_r - 2) < 4 * 0.18
    assert result.fit_acf_rho_low.size == 7


@pytest.mark.parametrize("old, new, said", [
    ("-r*y", "-rr*y", "experiment.yaml:1:"), ("[0.2, 6]", "[6, 0.2]", "fit.free.r"),
    ("kind:", "knid:", "did you mean 'kind'"), ("drift: -r*y, diffusion: b", "drift: -y", "uses any of fit.free"),
    ("diffusion: b", "diffusion: b, dt: 0.03", "0.03 apart"),
])
def test_mistakes_are_named_before_any_job(longtau, old, new, said):
    np.savetxt(longtau.folder / "x.txt", relaxation())
    longtau.write("experiment.yaml", FIT.replace(old, new))
    assert said in longtau("check", "experiment.yaml", status=2).stderr


def test_noise_in_the_slopes_does_not_pass_for_information(longtau):
    """Steps that follow the parameters break the common noise. No estimate of g can beat Cramér and Rao's bound."""
    seeds = list(range(1, 9))
    rng = np.random.default_rng(1)
    x, v, path = 0.0, 0.0, []
    for kick in rng.normal(0, 0.1, 20 * 1200):
        v += (-x - 0.6 * v) * 0.01 + kick
        x += v * 0.01
        path.append(x)
    result = fitted(longtau, path[20 * 176::20], f"""
        model: {{type: sde, variables: {{x: {{drift: v}}, v: {{drift: -k*x - g*v, diffusion: 1}}}}}}
        fit: {{data: {{file: x.txt, kind: walk, dt: 0.2}}, free: {{k: [0.3, 3], g: [0.35, 2]}}}}
        sweep: {{seed: {seeds}}}
        """)
    ratios = (result.fit_g_err / np.sqrt(2 * result.fit_g / (1024 * 0.2))).values
    assert 1 < ratios.mean() < 1.3
