#!/usr/bin/python3
"""Counts how often the errors of default analyses hold the truth, and writes docs/methods/calibration.md."""
import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Callable, Iterable, Sequence

import h5py
import numpy as np
from numpy.typing import NDArray
from scipy.signal import lfilter

Array = NDArray[np.float64]
Random = np.random.Generator
ROOT = Path(__file__).resolve().parents[1]
HURSTS = (0.1, 0.3, 0.5, 0.7, 0.9)
QUICK = ("moments", "acf", "dfa", "mfdfa", "psd")
SLOW = ("whittle", "likelihood", "memory")
SETTINGS = {"mfdfa": {"q": [-2, 2, 4], "surrogates": 0}}


@dataclass(frozen=True)
class Quantity:
    title: str
    analysis: str
    name: str
    truth: Callable[[float], float] = lambda hurst: hurst
    column: int | None = None
    exponent: bool = True


QUANTITIES = (
    Quantity("mean", "moments", "mean", lambda hurst: 0, exponent=False),
    Quantity("std", "moments", "std", lambda hurst: 1, exponent=False),
    Quantity("acf lag 1", "acf", "lag1", lambda hurst: 2 ** (2 * hurst - 1) - 1, exponent=False),
    Quantity("dfa", "dfa", "hurst"),
    Quantity("h(-2)", "mfdfa", "h", column=0),
    Quantity("h(2)", "mfdfa", "h", column=1),
    Quantity("h(4)", "mfdfa", "h", column=2),
    Quantity("psd", "psd", "slope", lambda hurst: 1 - 2 * hurst),
    Quantity("whittle", "whittle", "hurst"),
    Quantity("likelihood", "likelihood", "hurst"),
    Quantity("memory", "memory", "hurst"),
)


@dataclass(frozen=True)
class Cell:
    """One quantity at one H, in all the runs that gave it."""
    length: int
    replicas: int
    missing: float
    hurst: float
    quantity: Quantity
    misses: Array
    errors: Array

    @property
    def given(self) -> NDArray[np.bool_]:
        return np.isfinite(self.misses)

    @property
    def coverage(self) -> float:
        given = self.given
        return float(np.mean(np.abs(self.misses[given]) <= 1.96 * self.errors[given])) if given.any() else np.nan

    @property
    def limits(self) -> tuple[float, float]:
        """90-98%, or 85% and more for the moments of a lone series. Below 1,000 runs, two standard errors wider."""
        low, high = (0.85, 1.0) if self.quantity.analysis == "moments" and self.replicas == 1 else (0.90, 0.98)
        runs = max(int(self.given.sum()), 1)
        slack = 2 / np.sqrt(runs) if runs < 1000 else 0
        return low - slack * np.sqrt(low * (1 - low)), high + slack * np.sqrt(high * (1 - high))

    @property
    def holds(self) -> bool:
        return self.limits[0] <= self.coverage <= self.limits[1]

    @property
    def rms(self) -> float:
        return float(np.sqrt(np.mean(self.misses[self.given] ** 2))) if self.given.any() else np.nan


def run(experiment: dict[str, Any], folder: Path) -> h5py.File:
    """Points whose analysis fails stay in the result, as NaN."""
    (folder / "run.yaml").write_text(json.dumps(experiment))
    (folder / "run.h5").unlink(missing_ok=True)
    program = os.environ.get("LONGTAU", str(ROOT / "build" / "longtau"))
    done = subprocess.run([program, "run", "run.yaml", "-o", "run.h5", "--threads", os.environ.get("THREADS", "1")],
                          cwd=folder, capture_output=True, text=True)
    if not (folder / "run.h5").exists():
        sys.exit(done.stderr)
    return h5py.File(folder / "run.h5")


def kept(folder: Path | None, function: Callable[..., Array], *arguments: object) -> Array:
    """What the function returns, from `folder` if an earlier call left it there."""
    name = re.sub(r"[^\w.]+", "-", f"{function.__name__} {arguments}")
    print(name, file=sys.stderr)
    if folder is None:
        return function(*arguments)
    folder.mkdir(parents=True, exist_ok=True)
    if not (path := folder / f"{name}.npy").exists():
        np.save(path, function(*arguments))
    return np.asarray(np.load(path))


def quantities_of(analyses: Sequence[str]) -> list[Quantity]:
    return [quantity for quantity in QUANTITIES if quantity.analysis in analyses]


def estimates(length: int, replicas: int, missing: float, seeds: range, analyses: Sequence[str],
              hursts: Sequence[float]) -> Array:
    """For each quantity its values and its errors, by H and seed."""
    source = {"of": "increments", "prepare": [{"drop": missing}] if missing else []}
    experiment = {
        "replicas": replicas,
        "model": {"type": "fbm", "length": length},
        "sweep": {"model.hurst": list(hursts), "seed": {"from": seeds[0], "to": seeds[-1], "step": 1}},
        "analyses": {name: {**SETTINGS.get(name, {}), **source} for name in analyses},
    }
    with tempfile.TemporaryDirectory() as folder, run(experiment, Path(folder)) as result:
        def read(quantity: Quantity, suffix: str) -> Array:
            values: Array = result[f"{quantity.analysis}_{quantity.name}{suffix}"][...]
            return values if quantity.column is None else values[..., quantity.column]
        return np.array([[read(quantity, ""), read(quantity, "_err")] for quantity in quantities_of(analyses)])


def measure(length: int, replicas: int, missing: float, seeds: range, analyses: Sequence[str],
            hursts: Sequence[float] = HURSTS, folder: Path | None = None) -> list[Cell]:
    found = kept(folder, estimates, length, replicas, missing, seeds, analyses, hursts)
    return [Cell(length, replicas, missing, hurst, quantity, values[i] - quantity.truth(hurst), errors[i])
            for quantity, (values, errors) in zip(quantities_of(analyses), found) for i, hurst in enumerate(hursts)]


def fractional_noise(hurst: float) -> Callable[[Random, int], Array]:
    """By circulant embedding."""
    def make(rng: Random, length: int) -> Array:
        lags = np.abs(np.arange(-length, length, dtype=float))
        covariance = ((lags + 1) ** (2 * hurst) - 2 * lags ** (2 * hurst) + np.abs(lags - 1) ** (2 * hurst)) / 2
        roots = np.sqrt(np.abs(np.fft.rfft(covariance)))
        return np.fft.irfft(roots * np.fft.rfft(rng.standard_normal(2 * length)))[:length]
    return make


def relaxation(time: float) -> Callable[[Random, int], Array]:
    memory = np.exp(-1 / time)
    return lambda rng, length: np.asarray(lfilter([1], [1, -memory], rng.standard_normal(2 * length)))[length:]


def cascade(weights: Callable[[Random, int], Array], signed: bool) -> Callable[[Random, int], Array]:
    """`weights` gives two for each of so many parents."""
    def make(rng: Random, length: int) -> Array:
        masses = np.ones(1)
        while masses.size < length:
            masses = np.repeat(masses, 2) * weights(rng, masses.size)
        return masses * rng.standard_normal(length) if signed else masses
    return make


def binomial(share: float) -> Callable[[Random, int], Array]:
    return lambda rng, parents: rng.permuted(np.tile([share, 1 - share], (parents, 1)), axis=1).ravel()


def lognormal(deviation: float) -> Callable[[Random, int], Array]:
    return lambda rng, parents: np.asarray(np.exp(deviation * rng.standard_normal(2 * parents)))


MONOFRACTALS = {
    "fractional noise, H = 0.1": fractional_noise(0.1),
    "fractional noise, H = 0.5": fractional_noise(0.5),
    "fractional noise, H = 0.9": fractional_noise(0.9),
    "Ornstein-Uhlenbeck, 10 samples": relaxation(10),
    "Ornstein-Uhlenbeck, 100 samples": relaxation(100),
    "independent Student, 3 degrees": lambda rng, length: rng.standard_t(3, length),
}
CASCADES = {
    "binomial cascade, 0.6": cascade(binomial(0.6), signed=False),
    "binomial cascade, 0.75": cascade(binomial(0.75), signed=False),
    "lognormal cascade, 0.2": cascade(lognormal(0.2), signed=False),
    "noise times a lognormal cascade, 0.15": cascade(lognormal(0.15), signed=True),
}
SERIES = MONOFRACTALS | CASCADES


def rejected(kind: str, length: int, runs: int, seed: int) -> Array:
    """The share of series that `mfdfa` calls multifractal at the 5% level."""
    rng = np.random.default_rng(seed)
    names = [f"s{i}" for i in range(runs)]
    with tempfile.TemporaryDirectory() as folder:
        with h5py.File(Path(folder) / "series.h5", "w") as file:
            for name in names:
                file[name] = SERIES[kind](rng, length)
        experiment = {"model": {"type": "data", "file": "series.h5"}, "sweep": {"model.column": names},
                      "analyses": {"mfdfa": {}}}
        with run(experiment, Path(folder)) as result:
            return np.asarray(np.mean(result["mfdfa_pvalue"][...] <= 0.05))


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines: list[Sequence[object]] = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)


def span(values: Sequence[float], form: str) -> str:
    known = [value for value in values if np.isfinite(value)]
    return "-".join(dict.fromkeys(format(pick(known), form) for pick in (min, max))) if known else ""


def pick(cells: Iterable[Cell], **wanted: object) -> list[Cell]:
    return [cell for cell in cells if all(getattr(cell, key) == value for key, value in wanted.items())]


def coverage_table(cells: Sequence[Cell]) -> str:
    quantities = list(dict.fromkeys(cell.quantity for cell in cells))
    shapes = {(cell.length, cell.replicas, cell.missing): cell.misses.size for cell in cells}
    rows = []
    for (length, replicas, missing), runs in shapes.items():
        own = pick(cells, length=length, replicas=replicas, missing=missing)
        spans = (span([100 * cell.coverage for cell in pick(own, quantity=q)], ".0f") for q in quantities)
        rows.append([length, replicas, f"{missing:.0%}", runs, *spans])
    return table(["Samples", "Replicas", "Missing", "Runs", *(quantity.title for quantity in quantities)], rows)


def page(groups: Sequence[Sequence[Cell]], rates: Sequence[tuple[str, int, float]], command: str) -> str:
    cells = [cell for group in groups for cell in group]

    def lone(quantity: Quantity, length: int, missing: float) -> list[Cell]:
        return pick(cells, quantity=quantity, length=length, replicas=1, missing=missing)

    def ratio(quantity: Quantity, length: int) -> str:
        pairs = zip(lone(quantity, length, 0), lone(quantity, length, 0.01))
        return span([gappy.rms / whole.rms for whole, gappy in pairs if whole.hurst >= 0.3], ".2f")

    def precision(quantity: Quantity, length: int) -> str:
        return span([cell.rms for cell in lone(quantity, length, 0)], ".3f")

    def by_length(entry: Callable[[Quantity, int], str]) -> str:
        exponents = [quantity for quantity in QUANTITIES if quantity.exponent]
        return table(["Samples", *(quantity.title for quantity in exponents)],
                     ([length, *(entry(quantity, length) for quantity in exponents)]
                      for length in dict.fromkeys(cell.length for cell in cells)))

    failed = [cell for cell in cells if not cell.holds]
    failures = table(["Quantity", "Samples", "Replicas", "Missing", "H", "Covered", "Of"],
                     ([cell.quantity.title, cell.length, cell.replicas, f"{cell.missing:.0%}", cell.hurst,
                       f"{cell.coverage:.1%}", cell.given.sum()] for cell in failed))
    others = f" The others:\n\n{failures}" if failed else ""
    withheld = {quantity.title: 1 - np.concatenate([cell.given for cell in pick(cells, quantity=quantity)]).mean()
                for quantity in QUANTITIES}
    withholding = ", ".join(f"{share:.1%} for {title}" for title, share in withheld.items() if share > 0.0005)
    coverages = "\n\n".join(map(coverage_table, groups))
    return f"""# Calibration

Written by `{command}`. Do not edit.

## How often the truth lies within 1.96 errors

Per cent, for fractional noise of unit variance under default settings: the least and the greatest over H = 0.1, 0.3,
0.5, 0.7 and 0.9, each in so many runs. Samples are missing at random. `h(q)` is from `mfdfa`.

{coverages}

Runs that withhold a value are not counted: {withholding or "under 0.1% for each"}.

The aim is 90-98%, or 85% and more for the mean and the deviation of a lone series. Below 1,000 runs those limits are
widened by two standard errors: the lower one is 84% for 100 runs, and 78% for 25.
{len(cells) - len(failed)} of {len(cells)} cells are within them.{others}

## The RMS error of one complete series

{by_length(precision)}

## What 1% of missing samples cost

The RMS error over that of the same series complete, for H from 0.3 up.

{by_length(ratio)}

## How often `mfdfa` says multifractal

At the 5% level, for 8,192 samples.

{table(["Series", "Runs", "Rejected"], ([name, runs, f"{share:.1%}"] for name, runs, share in rates))}
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0, help="the first; each row of the tables takes new ones")
    sizes: dict[str, Any] = {"nargs": "+", "default": ["256:4000:4000", "4096:1000:1000", "65536:1000:200"],
                             "metavar": "SAMPLES:LONE:SEVERAL"}
    parser.add_argument("--runs", **sizes, help="the runs of one replica and of several, for " + ", ".join(QUICK))
    parser.add_argument("--slow-runs", **sizes, help="the same for " + ", ".join(SLOW))
    parser.add_argument("--tests", type=int, default=400, help="series for each rate of mfdfa; a quarter for cascades")
    parser.add_argument("--keep", type=Path, help="a folder of finished rows, from which the same build can go on")
    parser.add_argument("--output", type=Path, default=ROOT / "docs" / "methods" / "calibration.md")
    options = parser.parse_args()

    rates = [(name, runs, float(kept(options.keep, rejected, name, 8192, runs, options.seed + i)))
             for i, name in enumerate(SERIES) if (runs := options.tests // (4 if name in CASCADES else 1)) > 1]
    groups = []
    for analyses, plans in (QUICK, options.runs), (SLOW, options.slow_runs):
        cells: list[Cell] = []
        for length, lone, several in (map(int, plan.split(":")) for plan in plans):
            for replicas in 1, 2, 3, 8:
                # The same seeds for every share that is missing, so that their errors can be compared.
                first = options.seed + replicas * 100_000
                seeds = range(first, first + (lone if replicas == 1 else several))
                for missing in (0, 0.01, 0.2) if replicas == 1 else (0, 0.2):
                    cells += measure(length, replicas, missing, seeds, analyses, folder=options.keep)
        groups.append(cells)
    command = (f"scripts/calibrate_errors.py --seed {options.seed} --runs {' '.join(options.runs)} "
               f"--slow-runs {' '.join(options.slow_runs)} --tests {options.tests}")
    options.output.write_text(page(groups, rates, command))


if __name__ == "__main__":
    main()
