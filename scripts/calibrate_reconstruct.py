#!/usr/bin/python3
"""Measures the errors of `reconstruct`, and writes them into docs/methods/reconstruct.md."""
import argparse
import os
import re
import resource
import subprocess
import tempfile
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Callable, Iterator

import numpy as np
import xarray
from numpy.typing import NDArray

ROOT = Path(__file__).resolve().parents[1]
PROGRAM = os.environ.get("LONGTAU", str(ROOT / "build" / "longtau"))
PAGE = ROOT / "docs" / "methods" / "reconstruct.md"
Array = NDArray[np.float64]
# The chance of an upward kick after each pattern of signs, with the latest in bit 0.
EQ15 = (0.4, 0.9 - 1.6e-6, 0.4 + 4e-7, 0.9)
THIRD_ORDER = (0.3, 0.5, 0.6, 0.65, 0.5, 0.8, 0.4, 0.9)


@dataclass
class Case:
    """A model of unit diffusion and its instrument, simulated here so that the check is independent of longtau."""
    name: str
    runs: int
    length: int = 100_000
    double_well: bool = False
    dt: float = 0.01
    substeps: int = 0  # of Heun's scheme, in continuous time
    up: tuple[float, ...] = (0.5,)
    degrees: float = 0
    noise: float = 0
    rounding: float = 0
    missing: float = 0

    def drift(self, y: Array) -> Array:
        return y - y * y * y if self.double_well else -y

    def simulate(self, rng: np.random.Generator) -> Array:
        every = max(self.substeps, 1)
        h = self.dt / every
        burn_in = round(10 / self.dt)
        samples = np.empty((burn_in + self.length, self.runs))
        y, pattern, up = np.zeros(self.runs), np.zeros(self.runs, int), np.array(self.up)
        for block in np.array_split(samples, len(samples) // 1000):
            shape = (len(block), every, self.runs)
            kicks = rng.standard_t(self.degrees, shape) * (1 - 2 / self.degrees) ** 0.5 if self.degrees else \
                rng.standard_normal(shape)
            for sample, row, chances in zip(block, kicks * h**0.5, rng.random((len(block), self.runs))):
                for kick in row:
                    if len(up) > 1:
                        kick = np.copysign(kick, up[pattern] - chances)
                    step = self.drift(y) * h + kick
                    if self.substeps:
                        step = (step + self.drift(y + step) * h + kick) / 2
                    if len(up) > 1:
                        pattern = (2 * pattern + (step > 0)) % len(up)
                    y = y + step
                sample[:] = y
        seen = samples[burn_in:].T + rng.normal(0, self.noise, (self.runs, self.length))
        seen = np.round(seen / self.rounding) * self.rounding if self.rounding else seen
        return np.where(rng.random(seen.shape) < self.missing, np.nan, seen)


CASES = [
    Case("double well, noise 0.1", 100, double_well=True, noise=0.1),
    Case("double well, dt = 0.2", 30, double_well=True, dt=0.2, substeps=8),
    Case("double well, dt = 0.2, noise 0.2", 30, double_well=True, dt=0.2, substeps=8, noise=0.2),
    Case("Eqs. 15-16, noise 0.03", 10, 1_000_000, up=EQ15, noise=0.03),
    Case("Eqs. 15-16, noise 0.03", 100, 30_000, up=EQ15, noise=0.03),
    Case("Eqs. 15-16, Student kicks", 150, up=EQ15, degrees=5),
    Case("Eqs. 15-16, normal kicks", 50, up=EQ15),
    Case("Eqs. 15-16, rounded to 0.1", 30, 40_000, up=EQ15, rounding=0.1),
    Case("third order, noise 0.02", 30, 40_000, up=THIRD_ORDER, noise=0.02),
    Case("Student kicks, noise 0.05", 30, 30_000, degrees=5, noise=0.05),
    Case("tracks of 6 samples on average, noise 0.1", 30, 50_000, noise=0.1, missing=1 / 7),
]


@dataclass
class Landscape:
    """A series as long and as noisy as the ice core's, with the drift and the kick of one step."""
    name: str
    wells: tuple[int, int]  # of the drift and of the effective potential
    drift: Callable[[Array], Array]
    kick: Callable[[Array], Any] = lambda y: 0.14
    spells: float = 0  # the deviation of the logarithm of the kicks' scale, which lasts for about 30 steps
    noise: float = 0.155

    def simulate(self, rng: np.random.Generator, runs: int) -> Array:
        samples, y, loudness = np.empty((7000, runs)), np.zeros(runs), np.zeros(runs)
        for sample in samples:
            loudness = 0.97 * loudness + (1 - 0.97**2) ** 0.5 * self.spells * rng.standard_normal(runs)
            y = y + self.drift(y) + self.kick(y) * np.exp(loudness - self.spells**2) * rng.standard_normal(runs)
            sample[:] = y
        return samples[2000:] + rng.normal(0, self.noise, (5000, runs))


LANDSCAPES = [
    Landscape("the ice core's twin", (1, 2), lambda y: -0.008 * y, lambda y: 0.08 + 0.19 * np.exp(-4 * y * y)),
    Landscape("double well", (2, 2), lambda y: 0.05 * (y - y**3)),
    Landscape("one well", (1, 1), lambda y: -0.02 * y),
    Landscape("one well with a flat bottom", (1, 1), lambda y: -0.04 * y**3),
    Landscape("one well, kicks that grow with y", (1, 1), lambda y: -0.02 * y, lambda y: 0.14 + 0.06 * np.tanh(y)),
    Landscape("one well, clustered sizes", (1, 1), lambda y: -0.02 * y, spells=0.5),
    Landscape("one well, milder clusters, no noise", (1, 1), lambda y: -0.02 * y, spells=0.25, noise=0),
    Landscape("free walk", (0, 0), lambda y: 0 * y),
]


def run(experiment: Path, result: Path) -> tuple[xarray.Dataset, float]:
    """Returns the result and the CPU seconds that it took."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
    subprocess.run([PROGRAM, "run", str(experiment), "-o", str(result), "--threads", "1"], check=True,
                   capture_output=True)
    seconds = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - before
    loaded = xarray.load_dataset(result)
    result.unlink()
    return loaded, seconds


def score(case: Case, series: Array, folder: Path) -> dict[str, float]:
    np.save(folder / "series.npy", series)
    (folder / "case.yaml").write_text(f"model: {{type: data, file: series.npy, kind: walk, dt: {case.dt}}}\n"
                                      "analyses: {reconstruct: {level: 0}}\n")
    result, seconds = run(folder / "case.yaml", folder / "case.h5")
    found = {str(name).removeprefix("reconstruct_"): value.values for name, value in result.variables.items()}
    truth = case.drift(found["y"])
    miss = found["drift"] - truth
    noise = np.hypot(case.noise, case.rounding / 12**0.5)
    return {"standard": np.mean((found["standard_drift"] - truth) ** 2), "drift": np.mean(miss**2),
            "relative": np.mean(miss**2) / np.mean(truth**2), "diffusion": np.mean((found["diffusion"] - 1) ** 2),
            "noise": (found["observation_noise"] / noise - 1) ** 2 if noise else np.nan,
            "drift covered": np.mean(abs(miss) < 1.96 * found["drift_err"]),
            "diffusion covered": np.mean(abs(found["diffusion"] - 1) < 1.96 * found["diffusion_err"]),
            "rejected": float(found["fit_pvalue"] < 0.05), "seconds": seconds}


def rms(squares: Any) -> str:
    mean = float(np.mean(squares))
    return "-" if np.isnan(mean) else f"{mean**0.5:.2g}"


def percent(shares: Any) -> str:
    mean = float(np.mean(shares))
    return "-" if np.isnan(mean) else f"{100 * mean:.1f}"


def measure(case: Case, folder: Path) -> list[str]:
    rng = np.random.default_rng(zlib.crc32(f"{case.name} {case.length}".encode()))
    scores = [score(case, series, folder) for series in case.simulate(rng)]
    of = {key: [one[key] for one in scores] for key in scores[0]}
    return [case.name, f"{case.length:,}", str(case.runs), rms(of["standard"]), rms(of["drift"]),
            f"{np.mean(of['relative']):.2g}", rms(of["diffusion"]), rms(of["noise"]),
            *[percent(of[key]) for key in ("drift covered", "diffusion covered", "rejected")],
            f"{np.mean(of['seconds']):.2f}"]


def instrument_table(folder: Path, chosen: list[int]) -> Iterator[list[str]]:
    """Cases that are not `chosen`, by their number from 1, keep the row that the page has."""
    yield ["Case", "Samples", "Runs", "Standard drift", "Drift", "Drift, relative square", "Diffusion", "Noise",
           "a covered (%)", "b covered (%)", "Rejected (%)", "CPU (s)"]
    written = [line.strip("| ").split(" | ") for line in PAGE.read_text().splitlines()]
    rows = []
    for number, case in enumerate(CASES, 1):
        kept = [row for row in written if row[:2] == [case.name, f"{case.length:,}"]]
        for row in [measure(case, folder)] if number in chosen else kept:
            rows.append(row)
            yield row
    runs = [int(row[2]) for row in rows]
    shares = np.average([[float(cell) for cell in row[8:11]] for row in rows], axis=0, weights=runs)
    yield ["all", "", str(sum(runs)), *[""] * 5, *[f"{share:.1f}" for share in shares], ""]


def wells_table(folder: Path, runs: int, seed: int) -> Iterator[list[str]]:
    yield ["Case", "Drift: true wells", "found", "too many", "Potential: true wells", "found", "too many"]
    for number, case in enumerate(LANDSCAPES):
        np.save(folder / "series.npy", case.simulate(np.random.default_rng([seed, number]), runs))
        (folder / "case.yaml").write_text("model: {type: data, file: series.npy, kind: walk}\n"
                                          f"sweep: {{model.column: {list(range(1, runs + 1))}}}\n"
                                          "analyses: {reconstruct: {}}\n")
        result, _ = run(folder / "case.yaml", folder / "case.h5")
        row = [case.name]
        for truth, counts in zip(case.wells, (result.reconstruct_well_count, result.reconstruct_potential_well_count)):
            row += [str(truth), percent(counts == truth), percent(counts > truth)]
        yield row


def experiment_table(name: str, axes: list[str], folder: Path) -> Iterator[list[str]]:
    """One row for each value of `axes`, pooled over any other axis of the sweep."""
    result, _ = run(ROOT / "experiments" / "calibration" / f"reconstruct-{name}.yaml", folder / f"{name}.h5")
    errors = {"Standard drift": "standard_drift_rms", "Drift": "drift_rms", "Diffusion": "diffusion_rms",
              "p and q": "persistence_rms"}
    shares = {"a covered": "drift_coverage", "b covered": "diffusion_coverage", "Order right": "order_right"}
    if name in ("fbm", "misfit"):
        errors, shares = {}, {}
    shares["Rejected"] = "fit_rejected"
    yield [*axes, *errors, *[f"{label} (%)" for label in shares]]
    for index in np.ndindex(*[result.sizes[axis] for axis in axes]):
        point = result.isel(dict(zip(axes, index)))
        labels = [point[axis].item() for axis in axes]
        yield [*[label if isinstance(label, str) else f"{label:,.10g}" for label in labels],
               *[rms(point[f"reconstruct_{key}"].values ** 2) for key in errors.values()],
               *[percent(point[f"reconstruct_{key}"].values) for key in shares.values()]]


def main() -> None:
    experiments = {"paper": ["form"], "systems": ["system"], "length": ["system", "length"], "fbm": ["hurst"],
                   "misfit": ["form"]}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", help=f"instrument, wells, {', '.join(experiments)}; by default all")
    parser.add_argument("--cases", type=int, nargs="+", default=list(range(1, len(CASES) + 1)),
                        help="the rows of the table instrument that are measured, from 1; by default all")
    parser.add_argument("--runs", type=int, default=100, help="series for each row of the table wells")
    parser.add_argument("--seed", type=int, default=2, help="of the table wells")
    options = parser.parse_args()
    for name in options.tables or ["instrument", "wells", *experiments]:
        lines = []
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            rows = instrument_table(folder, options.cases) if name == "instrument" else \
                wells_table(folder, options.runs, options.seed) if name == "wells" else \
                experiment_table(name, experiments[name], folder)
            for row in rows:
                lines.append("| " + " | ".join(row) + " |")
                print(lines[-1], flush=True)
        lines.insert(1, "|---" * (lines[0].count("|") - 1) + "|")
        table = "\n".join([f"<!-- {name} -->", *lines, "<!-- end -->"])
        PAGE.write_text(re.sub(f"<!-- {name} -->.*?<!-- end -->", table, PAGE.read_text(), flags=re.DOTALL))


if __name__ == "__main__":
    main()
