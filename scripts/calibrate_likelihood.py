#!/usr/bin/python3
"""Measures how near `likelihood` and `whittle` come to the true H, and writes docs/methods/likelihood-precision.md."""
import argparse
import tempfile
from pathlib import Path
from typing import Sequence

import numpy as np
from calibrate_memory import ROOT, Row, analyse, column, grouped, run, table
from memory_systems import SYSTEMS, Draw, Series
from scipy.linalg import toeplitz

HURSTS = (0.1, 0.3, 0.5, 0.7, 0.9)


def bound(hurst: float, length: int) -> float:
    """The Cramer-Rao bound of H for fractional noise of unknown scale; beyond 1,000 samples, as one over their root."""
    lags = np.arange(min(length, 1000))

    def covariance(h: float) -> Series:
        return np.asarray(toeplitz((abs(lags - 1) ** (2 * h) + (lags + 1) ** (2 * h)) / 2 - lags ** (2 * h)))

    slope = np.linalg.solve(covariance(hurst), (covariance(hurst + 1e-5) - covariance(hurst - 1e-5)) / 2e-5)
    information = (np.sum(slope * slope.T) - np.trace(slope) ** 2 / lags.size) / 2
    return float(np.sqrt(lags.size / length / information))


def rms(rows: Sequence[Row], analysis: str, hurst: float) -> float:
    return float(np.sqrt(np.mean((column(rows, f"{analysis}_hurst") - hurst) ** 2)))


def precision(length: int, seeds: range) -> list[list[object]]:
    with tempfile.TemporaryDirectory() as folder:
        experiment = Path(folder) / "noise.yaml"
        experiment.write_text(f"""
model: {{type: fbm, length: {length}}}
sweep: {{model.hurst: {list(HURSTS)}, seed: {{from: {seeds[0]}, to: {seeds[-1]}, step: 1}}}}
analyses:
  told: {{type: likelihood, of: increments, family: fgn}}
  auto: {{type: likelihood, of: increments}}
  whittle: {{of: increments}}
  told_gaps: {{type: likelihood, of: increments, family: fgn, prepare: [{{drop: 0.01}}]}}
  auto_gaps: {{type: likelihood, of: increments, prepare: [{{drop: 0.01}}]}}
  whittle_gaps: {{type: whittle, of: increments, prepare: [{{drop: 0.01}}]}}
""")
        points = grouped(run(experiment, folder), "hurst").values()
    names = ("told", "auto", "whittle")
    return [[length, len(seeds), hurst, f"{(least := bound(hurst, length)):.4f}",
             *(f"{rms(rows, name, hurst) / least:.2f}" for name in names),
             *(f"{rms(rows, name + '_gaps', hurst) / rms(rows, name, hurst):.2f}" for name in names)]
            for hurst, rows in zip(HURSTS, points)]


def tracks(count: int, seed: int) -> list[list[object]]:
    rng = np.random.default_rng(seed)
    hursts = rng.uniform(0.025, 0.975, count)
    draws = [Draw(rng, int(length)) for length in rng.integers(10, 1000, count)]
    rows = analyse((np.cumsum(draw.fractional(hurst)) + rng.choice([0.1, 0.5, 1]) * draw.white()
                    for draw, hurst in zip(draws, hursts)), "walk",
                   {family: {"type": "likelihood", "family": family} for family in ("fgn_noise", "auto")})
    lines: list[list[object]] = []
    for family in "fgn_noise", "auto":
        misses = abs(column(rows, f"{family}_hurst") - hursts)
        lines.append([f"`{family}`", f"{2 * misses.mean():.3f} +/- {2 * misses.std() / np.sqrt(count):.3f}",
                      f"{np.mean(misses <= 1.96 * column(rows, f'{family}_hurst_err')):.0%}"])
    return lines


def clean_walks(count: int, seed: int) -> list[list[object]]:
    lines: list[list[object]] = []
    for hurst in HURSTS:
        draw = Draw(np.random.default_rng([seed, round(10 * hurst)]), 1000)
        rows = analyse((np.cumsum(draw.fractional(hurst)) for _ in range(count)), "walk", {"likelihood": {}})
        covered = abs(column(rows, "likelihood_hurst") - hurst) <= 1.96 * column(rows, "likelihood_hurst_err")
        lines.append([hurst, f"{rms(rows, 'likelihood', hurst) / bound(hurst, 1000):.2f}", f"{covered.mean():.0%}"])
    return lines


def others(length: int, runs: int, seed: int) -> list[list[object]]:
    lines: list[list[object]] = []
    for index, system in enumerate(SYSTEMS):
        # What is confined has another H at long periods than at short ones, and either is right.
        if "0.99" in system.name or "confined" in system.name or (system.hurst == 0.5 and "AR(" not in system.name):
            continue
        draw = Draw(np.random.default_rng([seed, index]), length)
        rows = analyse((system.make(draw) for _ in range(runs)), system.kind, {"likelihood": {}})
        misses = column(rows, "likelihood_hurst") - system.hurst
        family, own = max(grouped(rows, "likelihood_family").items(), key=lambda item: len(item[1]))
        lines.append([system.name, f"`{family}`, {len(own) / runs:.0%}", f"{misses.mean():+.3f}", f"{misses.std():.3f}",
                      f"{np.mean(abs(misses) <= 1.96 * column(rows, 'likelihood_hurst_err')):.0%}"])
    return lines


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1, help="the first")
    parser.add_argument("--runs", nargs="+", default=["200:4000", "1000:4000", "16384:1000"], metavar="SAMPLES:RUNS")
    parser.add_argument("--tracks", type=int, default=3000)
    parser.add_argument("--others", type=int, default=100, help="series of each other system")
    parser.add_argument("--output", type=Path, default=ROOT / "docs" / "methods" / "likelihood-precision.md")
    options = parser.parse_args()

    lines = [line for length, runs in (map(int, pair.split(":")) for pair in options.runs)
             for line in precision(length, range(options.seed, options.seed + runs))]
    command = (f"scripts/calibrate_likelihood.py --seed {options.seed} --runs {' '.join(options.runs)} "
               f"--tracks {options.tracks} --others {options.others}")
    options.output.write_text(f"""# How precise `likelihood` and `whittle` are

Written by `{command}`. Do not edit.

## Fractional noise

The RMS error of H over the Cramer-Rao bound, for `family: fgn`, for `auto` and for `whittle`; then what 1% of samples
missing at random multiply it by. A ratio to the bound has a standard error of 1% in 4,000 runs, and of 2% in 1,000.

{table(["Samples", "Runs", "H", "Bound", "`fgn`", "`auto`", "`whittle`", "Gaps: `fgn`", "`auto`", "`whittle`"], lines)}

## Short noisy tracks

{options.tracks:,} fractional walks, made as those of the AnDi challenge: 10 to 999 points, 2H from 0.05 to 1.95, and
white noise of 0.1, 0.5 or 1 step on the positions.

{table(["Family", "Mean absolute error of 2H", "Within 1.96 errors"], tracks(options.tracks, options.seed))}

What allowing for such noise costs `auto` on {options.tracks // 10:,} measured walks of 1,000 points that have none:

{table(["H", "RMS error over the bound", "Within 1.96 errors"], clean_walks(options.tracks // 10, options.seed))}

## Other series

`likelihood` with its defaults, on {options.others} series of 8,192 samples from `scripts/memory_systems.py`.

{table(["System", "Commonest family", "Bias of H", "Scatter", "Within 1.96 errors"],
       others(8192, options.others, options.seed))}
""")


if __name__ == "__main__":
    main()
