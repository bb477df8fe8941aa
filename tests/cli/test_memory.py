"""`memory`, `likelihood` and `whittle` through the command line."""
import subprocess
import sys

import numpy as np
import pytest
from conftest import ENVIRONMENT, PROGRAM, ROOT

sys.path.append(str(ROOT / "scripts"))
from memory_systems import Draw, filtered  # noqa: E402


def test_replicas_give_the_share_of_each_verdict(longtau):
    rows = longtau.rows(longtau.run("""
        replicas: 10
        model: {type: fractional_events, sigma: 1e-4, length: 2^16}
        sweep: {model.hurst: [0.5, 0.7]}
        analyses: {memory: {of: intervals, compare: true}}
        """))
    for row, verdict in zip(rows, ["spurious", "true"], strict=True):
        assert row["memory_verdict"] == verdict
        assert float(row[f"memory_{verdict}"]) >= 0.8
        shares = [float(row[f"memory_{word}"]) for word in ["true", "spurious", "none", "undecided"]]
        assert sum(shares) == pytest.approx(1)
        assert float(row["memory_hurst"]) == pytest.approx(float(row["hurst"]), abs=0.02)
        assert "of 10 replicas" in row["memory_reason"]
    assert float(rows[0]["memory_dfa"]) < 0.5 < float(rows[1]["memory_dfa"])


@pytest.mark.parametrize("name, said", [("co2", "with periods of 52.1"), ("sunspots", "Verdict undecided")])
def test_measured_records_name_their_cycles_and_rivals(longtau, name, said):
    result = longtau.run(f"""
        model: {{type: data, file: {ROOT}/experiments/measured/{name}.csv}}
        analyses: {{memory: {{}}}}
        """)
    text = " ".join(longtau("show", result).stdout.split())
    assert said in text
    assert "Rivals: one relaxation" in text


def draw(length):
    return Draw(np.random.default_rng(0), length)


def analysed(longtau, series, analysis="memory", kind="series"):
    np.savetxt(longtau.folder / "x.csv", series, header="x", comments="")
    [row] = longtau.rows(longtau.run(f"""
        model: {{type: data, file: x.csv, kind: {kind}}}
        analyses: {{{analysis}: {{}}}}
        """))
    return {key.removeprefix(f"{analysis}_"): value for key, value in row.items()}


@pytest.mark.parametrize("length, kind, make, hurst, scatter", [
    (16384, "walk", lambda d: d.without(0.05, np.cumsum(d.fractional(0.1))), 0.1, 0.004),
    (4000, "series", lambda d: d.fractional(0.9) + d.white(), 0.9, 0.035),
    (11000, "series", lambda d: filtered(d.fractional(0.65), 0.55), 0.65, 0.022),
    (11000, "series", lambda d: d.fractional(0.8) + 2 * d.sine(365.25), 0.8, 0.007),
    (16384, "series", lambda d: filtered(d.fractional(0.7), 0.99), 0.7, 0.007),
], ids=["rough walk with gaps", "in noise", "with short memory", "with a cycle", "fractional Ornstein-Uhlenbeck"])
def test_what_lies_over_long_memory_leaves_its_hurst(longtau, length, kind, make, hurst, scatter):
    row = analysed(longtau, make(draw(length)), kind=kind)
    assert row["verdict"] in (["true"] if kind == "walk" else ["true", "undecided"])
    assert float(row["hurst"]) == pytest.approx(hurst, abs=4 * scatter)


@pytest.mark.parametrize("analysis, scatter", [("whittle", 0.027), ("likelihood", 0.007), ("memory", 0.007)])
@pytest.mark.parametrize("added", [lambda d: 300 * (np.arange(d.length) == 4000), lambda d: 10 * d.sine(365.25)],
                         ids=["spike", "cycle"])
def test_a_spike_or_a_cycle_does_not_decide_the_exponent(longtau, analysis, scatter, added):
    made = draw(8192)
    row = analysed(longtau, made.fractional(0.7) + added(made), analysis)
    assert float(row["hurst"]) == pytest.approx(0.7, abs=3 * scatter)


def test_whittle_uses_every_known_sample(longtau):
    made = draw(100_000)
    series = made.without(0.01, made.fractional(0.7))
    row = analysed(longtau, series, "whittle")
    assert float(row["count"]) == np.isfinite(series).sum()
    assert float(row["hurst_err"]) < 1.1 / (2 * np.sqrt(100_000**0.65))
    assert float(row["hurst"]) == pytest.approx(0.7, abs=0.04)


def test_missing_steps_do_not_lower_the_hurst_index(longtau):
    rows = longtau.rows(longtau.run("""
        model: {type: fbm, hurst: 0.9, length: 2^16}
        sweep: {seed: {from: 500, to: 515, step: 1}}
        analyses: {memory: {of: increments, prepare: [{drop: 0.2}]}}
        """))
    # The likelihood scatters by 0.004 on such series.
    assert [float(row["memory_hurst"]) for row in rows] == pytest.approx([0.9] * 16, abs=5 * 0.004)


def test_equal_columns_get_one_verdict(longtau):
    walk = np.cumsum(draw(20_000).white())
    np.savetxt(longtau.folder / "x.csv", np.column_stack([walk, walk]), delimiter=",", header="a,b", comments="")
    [row] = longtau.rows(longtau.run("""
        model: {type: data, file: x.csv, column: a, column_2: b, kind: walk}
        analyses: {one: {type: memory, of: increments}, two: {type: memory, of: increments_2}}
        """))
    assert row["one_verdict"] == row["two_verdict"] == "none"
    assert row["one_reason"] == row["two_reason"]


def calibration(longtau, script, *arguments):
    """The cells of each row of the tables that it writes, by the first of them."""
    page = longtau.folder / "page.md"
    subprocess.run([sys.executable, ROOT / "scripts" / script, "--output", page, *arguments], check=True,
                   env={**ENVIRONMENT, "LONGTAU": str(PROGRAM)})
    rows = (line.strip("| ").split(" | ") for line in page.read_text().splitlines() if line.startswith("|"))
    return {first: rest for first, *rest in rows}


def test_the_calibration_of_memory_judges_its_systems(longtau):
    rows = calibration(longtau, "calibrate_memory.py", "--runs", "2", "--lengths", "32768", "--replicas", "0")
    assert rows["H = 0.8 with a yearly cycle"][0] == "100 / 0 / 0"
    for name in ["white noise", "Poisson process, times", "noisy sine", "noise with level shifts"]:
        assert rows[name][0].startswith("0 /")


def test_simulated_rivals_tell_a_series_that_allows_a_verdict(longtau):
    for name, length in ("short", 1024), ("long", 2**17):
        np.savetxt(longtau.folder / f"{name}.txt", draw(length).fractional(0.8))
    printed = subprocess.run([sys.executable, ROOT / "scripts" / "memory_rivals.py", "short.txt", "long.txt", "--runs",
                              "20", "--shortest-period", "8"], cwd=longtau.folder, check=True, capture_output=True,
                             text=True).stdout
    short, long = (int(line.split(" | ")[3].rstrip("%")) for line in printed.splitlines()[2:])
    assert short > 5 >= long


def test_the_calibration_of_likelihood_knows_the_bound(longtau):
    rows = calibration(longtau, "calibrate_likelihood.py", "--runs", "1000:30", "--tracks", "20", "--others", "2")
    _, hurst, bound, ratio, *_ = map(float, rows["1000"])
    assert hurst == 0.9 and bound == pytest.approx(0.64 / np.sqrt(1000), rel=0.02)
    assert ratio == pytest.approx(1.05, abs=3 / np.sqrt(2 * 30))
