#!/usr/bin/python3
"""Fits models to series that they made themselves, and writes the tables of docs/methods/fit.md."""
import argparse
import json
import re
import subprocess
import tempfile
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import scipy.interpolate

ROOT = Path(__file__).resolve().parents[1]
LENGTH = 4096
Settings = dict[str, Any]


@dataclass
class Case:
    model: Settings
    truth: dict[str, float]
    free: dict[str, list[float]]
    kind: str = "walk"
    dt: float = 1
    prepare: Any = None


CASES = {
    "fBm": Case({"type": "fbm", "hurst": "h"}, {"h": 0.7}, {"h": [0.1, 0.95]}),
    "Ornstein-Uhlenbeck": Case({"type": "langevin", "drift": "-r*y", "diffusion": "b"}, {"r": 1, "b": 1},
                               {"r": [0.2, 4], "b": [0.2, 5]}, dt=0.05),
    "persistent Langevin under noise": Case(
        {"type": "langevin", "drift": "-r*y", "persistence": {"p": "rise", "q": 0.5}}, {"r": 1, "rise": 0.7, "s": 0.1},
        {"r": [0.2, 5], "rise": [0.3, 0.9], "s": [0, 0.3]}, dt=0.05, prepare=[{"noise": "s"}]),
    "fractional Ornstein-Uhlenbeck": Case(
        {"type": "sde", "variables": {"x": {"drift": "-r*x", "noise": {"w": 1}}},
         "noises": {"w": {"type": "fractional", "hurst": "h"}}}, {"r": 1, "h": 0.7}, {"r": [0.2, 4], "h": [0.2, 0.9]},
        dt=0.1),
    "oscillator seen through x": Case(
        {"type": "sde", "variables": {"x": {"drift": "v"}, "v": {"drift": "-k*x - g*v", "diffusion": 1}}},
        {"k": 1, "g": 0.6}, {"k": [0.3, 3], "g": [0.35, 2]}, dt=0.2),
    "fractional events from counts": Case(
        {"type": "fractional_events", "hurst": "h", "sigma": "s"}, {"h": 0.65, "s": 0.02},
        {"h": [0.45, 0.85], "s": [0.008, 0.05]}, kind="counts", dt=2),
}
FRACTIONAL = CASES["fractional events from counts"]
RIVALS = {
    "fractional": FRACTIONAL,
    "nonlinear": Case({**FRACTIONAL.model, "type": "nonlinear_events"}, FRACTIONAL.truth, FRACTIONAL.free, "counts", 2),
    "hawkes": Case({"type": "hawkes", "rate": "mu", "branching": "n", "time": "tau"}, {"mu": 0.8, "n": 0.6, "tau": 30},
                   {"mu": [0.1, 3], "n": [0.1, 0.95], "tau": [3, 300]}, "counts", 2),
}


@dataclass
class Study:
    folder: Path
    program: Path
    sets: int
    seed: int

    def run(self, experiment: Settings) -> dict[str, Any]:
        text = json.dumps({key: value for key, value in experiment.items() if value}, indent=1)
        path = self.folder / f"{zlib.crc32(text.encode()):08x}.yaml"
        path.write_text(text)
        subprocess.run([self.program, "run", path.name, "--threads", "1"], cwd=self.folder, check=True,
                       stdout=subprocess.DEVNULL)
        with h5py.File(path.with_suffix(".h5")) as result:
            return {name: data[()] for name, data in result.items() if isinstance(data, h5py.Dataset)}

    def make(self, case: Case) -> Path:
        """Returns a file with one series in each column."""
        model: Settings = {**case.model, "length": LENGTH}
        if case.dt != 1:
            model["window" if case.kind == "counts" else "dt"] = case.dt
        if case.model["type"] not in ("fbm", "hawkes"):  # which are stationary from the start
            model["burn_in"] = 2000
        made = self.run({"parameters": case.truth, "model": model, "prepare": case.prepare,
                         "sweep": {"seed": list(range(self.seed, self.seed + self.sets))},
                         "analyses": {"series": {"length": LENGTH}}})
        series = made["series_value"].reshape(self.sets, -1)
        path = self.folder / f"{zlib.crc32(series.tobytes()):08x}.npy"
        np.save(path, series.T)
        return path

    def fit(self, case: Case, data: Path, rivals: list[Case]) -> dict[str, Any]:
        """The results have a row for `case`, and one for each rival."""
        models = {f"model_{i}": {"model": one.model, "fit.free": one.free} for i, one in enumerate([case, *rivals])}
        # With one seed for all, every fit would share the chance errors of one set of simulations.
        sets = {f"set_{i}": {"fit.data.column": i + 1, "seed": self.seed + i} for i in range(self.sets)}
        return self.run({"prepare": case.prepare, "sweep": {"rival": models, "set": sets},
                         "fit": {"data": {"file": data.name, "kind": case.kind, "dt": case.dt}}})


def likeliest(name: str, x: Any, dt: float) -> dict[str, Any]:
    """Exact maximum likelihood for each column of `x`, of the same parameters as the fit has."""
    steps = np.diff(x, axis=0)
    if name == "Ornstein-Uhlenbeck":
        rate = -np.sum(steps * x[:-1], axis=0) / np.sum(x[:-1] ** 2, axis=0) / dt
        return {"r": rate, "b": np.mean((steps + rate * dt * x[:-1]) ** 2, axis=0) / dt}

    # Durbin and Levinson's recursion, for all series on a grid of H at once.
    grid, k = np.linspace(0.64, 0.76, 7), np.arange(len(steps), dtype=float)
    power = 2 * grid[:, None]
    covariance = ((k + 1) ** power - 2 * k ** power + abs(k - 1) ** power) / 2
    weights, variance, loss = np.zeros((len(grid), 0)), np.ones((len(grid), 1)), np.zeros((len(grid), x.shape[1]))
    for n in range(1, len(steps)):
        last = (covariance[:, [n]] - np.sum(weights * covariance[:, 1:n], axis=1, keepdims=True)) / variance
        weights = np.hstack([last, weights - last * weights[:, ::-1]])
        variance = variance * (1 - last ** 2)
        loss += np.log(variance) + (steps[n] - weights @ steps[:n]) ** 2 / variance
    fine = np.linspace(grid[0], grid[-1], 1201)
    return {"h": fine[np.argmin(scipy.interpolate.CubicSpline(grid, loss)(fine), axis=0)]}


def recovery(study: Study, names: list[str]) -> list[str]:
    rows = ["| Model | Parameter | Truth | Bias | RMS error | Against exact likelihood | Covers | Rejected |",
            "|---" * 8 + "|"]
    covered, rejected = [], []
    for name in names:
        case = CASES[name]
        data = study.make(case)
        found = study.fit(case, data, [])
        rejected.append(np.mean(found["fit_pvalue"] < 0.05))
        best = likeliest(name, np.load(data), case.dt) if name in ("fBm", "Ornstein-Uhlenbeck") else {}
        for parameter, truth in case.truth.items():
            miss = found[f"fit_{parameter}"] - truth
            rms = np.sqrt(np.mean(miss ** 2))
            covered.append(np.mean(abs(miss) <= 1.96 * found[f"fit_{parameter}_err"]))
            ratio = f"{rms / np.sqrt(np.mean((best[parameter] - truth) ** 2)):.2f}" if best else ""
            rows.append(f"| {name} | {parameter} | {truth:g} | {miss.mean():.2g} | {rms:.2g} | {ratio} | "
                        f"{covered[-1]:.0%} | {rejected[-1]:.0%} |")
            print(rows[-1], flush=True)
    return rows + [f"| all, {study.sets} series each | | | | | | {np.mean(covered):.1%} | {np.mean(rejected):.1%} |"]


def ranking(study: Study) -> list[str]:
    rows = [f"| True model | Rival | True model first, of {study.sets} | Rival rejected |", "|---" * 4 + "|"]
    contests = {"fractional": ["nonlinear", "hawkes"], "nonlinear": ["fractional"], "hawkes": ["fractional"]}
    for true, rivals in contests.items():
        found = study.fit(RIVALS[true], study.make(RIVALS[true]), [RIVALS[rival] for rival in rivals])
        ranks, rejected = found["fit_rank"], found["fit_pvalue"] < 0.05
        for i, rival in enumerate(rivals, 1):
            rows.append(f"| {true} | {rival} | {np.sum(ranks[0] < ranks[i])} | {np.sum(rejected[i])} |")
            print(rows[-1], flush=True)
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=[*CASES, "ranking"])
    parser.add_argument("--sets", type=int, default=100, help="series for each model")
    parser.add_argument("--seed", type=int, default=7000)
    parser.add_argument("--program", type=Path, default=ROOT / "build" / "longtau")
    parser.add_argument("--folder", type=Path, help="keeps the runs, so that a study can be resumed")
    parser.add_argument("--write", action="store_true")
    options = parser.parse_args()
    tables = {}
    with tempfile.TemporaryDirectory() as scratch:
        study = Study(options.folder or Path(scratch), options.program.resolve(), options.sets, options.seed)
        if names := [name for name in options.cases if name in CASES]:
            tables["recovery"] = recovery(study, names)
        if "ranking" in options.cases:
            tables["ranking"] = ranking(study)
    page = ROOT / "docs" / "methods" / "fit.md"
    for name, rows in tables.items():
        print("\n".join(rows))
        if options.write:
            page.write_text(re.sub(f"(<!-- {name} -->\n).*?(<!-- end -->)", "\\1" + "\n".join(rows) + "\n\\2",
                                   page.read_text(), flags=re.S))


if __name__ == "__main__":
    main()
