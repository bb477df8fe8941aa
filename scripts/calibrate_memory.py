#!/usr/bin/python3
"""Measures the verdicts of `memory` on systems that no model of longtau makes, and prints them as a table."""
import argparse
import csv
import io
import json
import os
import subprocess
import tempfile
import zlib
from pathlib import Path
from typing import Callable

import h5py
import numpy as np
from numpy.typing import NDArray
from scipy.signal import fftconvolve, lfilter

Series = NDArray[np.float64]
Random = np.random.Generator
LENGTH = 2**16
SHARES = ["true", "spurious", "none", "undecided", "dfa", "qu"]


def white(rng: Random) -> Series:
    return rng.standard_normal(LENGTH)


def relaxing(noise: Series, time: float) -> Series:
    """An autoregression that forgets in `time` steps, with the variance of `noise` if that is white."""
    keep = np.exp(-1 / time)
    return np.asarray(lfilter([np.sqrt(1 - keep**2)], [1, -keep], noise[1:], zi=keep * noise[:1])[0])


def noisy_sine(rng: Random) -> Series:
    """Periods from 4 samples to half the length, and amplitudes from 0.1 to 10."""
    phase = np.arange(LENGTH) / 2 ** rng.uniform(2, 15) + rng.random()
    return np.asarray(white(rng) + 10 ** rng.uniform(-1, 1) * np.sin(2 * np.pi * phase))


def level_shifts(rng: Random) -> Series:
    """From 10 to 100 levels, with 0.3 to 3 times the spread of the noise."""
    regime = np.cumsum(rng.random(LENGTH) < 10 ** rng.uniform(1, 2) / LENGTH)
    return np.asarray(white(rng) + 0.3 * 10 ** rng.random() * white(rng)[regime])


def two_relaxations(rng: Random) -> Series:
    return np.asarray(white(rng)[1:] + 0.35 * relaxing(white(rng), 10) + 0.2 * relaxing(white(rng), 200))


def counted(times: Series) -> Series:
    return np.bincount(times[times < LENGTH].astype(int), minlength=LENGTH).astype(float)


def hawkes(rng: Random) -> Series:
    """Each event has 0.9 offspring on average, after exponential delays of mean 5."""
    generations = [rng.uniform(-1000, LENGTH, rng.poisson(0.2 * (LENGTH + 1000)))]
    while generations[-1].size:
        parents = np.repeat(generations[-1], rng.poisson(0.9, generations[-1].size))
        generations.append(parents + rng.exponential(5, parents.size))
    times = np.concatenate(generations)
    return counted(times[times >= 0])


def fractional(rng: Random, hurst: float) -> Series:
    """Fractional Gaussian noise by circulant embedding, which needs no care for cancellation at this length."""
    lags = np.minimum(np.arange(2 * LENGTH), np.arange(2 * LENGTH, 0, -1))
    covariance = (abs(lags - 1) ** (2 * hurst) + (lags + 1) ** (2 * hurst)) / 2 - lags ** (2 * hurst)
    gain = np.sqrt(np.fft.rfft(covariance).real)
    return np.fft.irfft(gain * np.fft.rfft(rng.standard_normal(2 * LENGTH)))[:LENGTH]


def arfima(rng: Random, d: float) -> Series:
    lags = np.arange(1, 2 * LENGTH)
    weights = np.cumprod(np.append(1, (lags - 1 + d) / lags))
    return np.asarray(fftconvolve(rng.standard_normal(2 * LENGTH), weights)[LENGTH:2 * LENGTH])


def with_gaps(rng: Random, series: Series) -> Series:
    return np.where(np.repeat(rng.random(LENGTH // 16) < 0.1, 16), np.nan, series)


def levy_walk(rng: Random) -> Series:
    """Straight runs whose durations have a tail of index 1.4."""
    run = np.searchsorted(np.cumsum(np.ceil(rng.pareto(1.4, LENGTH))), np.arange(LENGTH), side="right")
    return np.asarray(np.cumsum(white(rng)[run]))


# The name, the `kind` that it is read as, and its generator.
SYSTEMS: list[tuple[str, str, Callable[[Random], Series]]] = [
    ("white noise", "series", white),
    ("Poisson process, counts", "counts", lambda rng: counted(np.cumsum(rng.exponential(1, 2 * LENGTH)))),
    ("Poisson process, times", "times", lambda rng: np.cumsum(rng.exponential(1, LENGTH))),
    ("Ornstein-Uhlenbeck, T = 30", "series", lambda rng: relaxing(white(rng), 30)),
    ("noisy sine", "series", noisy_sine),
    ("noise with level shifts", "series", level_shifts),
    ("Hawkes process", "counts", hawkes),
    ("renewal, gamma intervals", "counts", lambda rng: counted(np.cumsum(rng.gamma(4, 0.25, 2 * LENGTH)))),
    ("renewal, tail index 1.5", "counts", lambda rng: counted(np.cumsum(rng.pareto(1.5, 2 * LENGTH)))),
    ("Levy walk", "walk", levy_walk),
    ("noise plus two relaxations", "series", two_relaxations),
    ("fractional Gaussian noise, H = 0.3", "series", lambda rng: fractional(rng, 0.3)),
    ("fractional Gaussian noise, H = 0.7", "series", lambda rng: fractional(rng, 0.7)),
    ("ARFIMA, d = 0.25", "series", lambda rng: arfima(rng, 0.25)),
    ("ARFIMA, d = -0.25", "series", lambda rng: arfima(rng, -0.25)),
    ("ARFIMA, d = 0.25, relaxing, T = 2", "series", lambda rng: relaxing(arfima(rng, 0.25), 2)),
    ("ARFIMA, d = 0.25, 10% missing", "series", lambda rng: with_gaps(rng, arfima(rng, 0.25))),
    ("ARFIMA, d = 0.25, plus unit noise", "series", lambda rng: arfima(rng, 0.25) + white(rng)),
    ("exponential of ARFIMA, d = 0.25", "series", lambda rng: np.exp(arfima(rng, 0.25))),
]


def judge(program: str, kind: str, runs: list[Series], folder: Path) -> list[dict[str, str]]:
    """One row of `longtau show` for each run."""
    columns = [f"run{index}" for index in range(len(runs))]
    with h5py.File(folder / "runs.h5", "w") as file:
        for column, series in zip(columns, runs):
            file[column] = series
    experiment = {"model": {"type": "data", "file": "runs.h5", "kind": kind}, "sweep": {"model.column": columns},
                  "analyses": {"memory": {"compare": True}}}
    (folder / "runs.yaml").write_text(json.dumps(experiment))

    def call(*arguments: str) -> str:
        done = subprocess.run([program, *arguments], cwd=folder, capture_output=True, text=True)
        if done.returncode != 0:
            raise SystemExit(done.stderr)
        return done.stdout

    call("run", "runs.yaml", "-o", "verdicts.h5")
    return list(csv.DictReader(io.StringIO(call("show", "verdicts.h5", "--format", "csv"))))


def main() -> None:
    global LENGTH
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=100, help="series of each system")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--length", type=int, default=LENGTH, help="samples in a series")
    parser.add_argument("--only", default="", help="the systems whose names hold this text")
    options = parser.parse_args()
    LENGTH = options.length
    program = os.environ.get("LONGTAU", str(Path(__file__).resolve().parents[1] / "build" / "longtau"))

    print("| System | " + " | ".join(SHARES) + " |\n" + "|---" * (1 + len(SHARES)) + "|")
    for name, kind, make in [system for system in SYSTEMS if options.only in system[0]]:
        rng = np.random.default_rng([options.seed, zlib.crc32(name.encode())])
        with tempfile.TemporaryDirectory() as folder:
            rows = judge(program, kind, [make(rng) for _ in range(options.runs)], Path(folder))
        shares = [100 * np.mean([float(row[f"memory_{share}"]) for row in rows]) for share in SHARES]
        print(f"| {name} | " + " | ".join(f"{share:.0f}" for share in shares) + " |", flush=True)


if __name__ == "__main__":
    main()
