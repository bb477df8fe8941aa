#!/usr/bin/python3
"""Says whether the spectrum of a series allows a verdict on long memory, by simulating the two accounts of it.

Noise plus two relaxations is fitted to the spectrum, without and with long memory under the relaxations. Each fit is
then simulated, and both are fitted again. Where neither makes the series' own likelihood ratio rare, a verdict would
be wrong too often for one of them. It shares no code with `memory`.
"""
import argparse
from dataclasses import dataclass
from pathlib import Path
from typing import Sequence

import numpy as np
from calibrate_memory import table
from memory_systems import Random, Series
from scipy.optimize import least_squares
from scipy.stats import chi2

STRONG_EXPONENTS = (0.65, 1.35)  # as DFA counts them: H from 0.65 up, or the running sum of H up to 0.35


def spectrum(x: Series, omega: Series) -> Series:
    """The logarithms of the noise, and of the strength and time of each relaxation; then the exponent, if not 1/2."""
    slow = sum(np.exp(x[k]) / (1 + (np.exp(x[k + 1]) * omega) ** 2) for k in (1, 3))
    return np.asarray(np.exp(x[0]) + slow * (omega ** (1 - 2 * x[5]) if x.size > 5 else 1))


@dataclass(frozen=True)
class Fit:
    x: Series
    deviance: float


@dataclass(frozen=True)
class Bands:
    """The mean periodogram of `counts` frequencies about each `omega`."""
    omega: Series
    counts: Series
    power: Series

    @staticmethod
    def of(series: Series, shortest_period: float) -> "Bands":
        """From the differences, since a steep spectrum would leak. Gaps are bridged."""
        known = np.flatnonzero(np.isfinite(series))
        steps = np.diff(np.interp(np.arange(known[0], known[-1] + 1), known, series[known]))
        taper = np.minimum(1, 20 * (0.5 - abs(np.linspace(-0.5, 0.5, steps.size))))
        omega = 2 * np.pi * np.fft.rfftfreq(steps.size, 1)[1:int(steps.size / shortest_period)]
        power = abs(np.fft.rfft(taper * steps)[1:omega.size + 1] / np.sin(omega / 2)) ** 2
        edges = np.unique(np.geomspace(1, omega.size + 1, 30).round().astype(int)) - 1
        counts = np.diff(edges).astype(float)
        omega, power = (np.add.reduceat(values, edges[:-1]) / counts for values in (omega, power))
        return Bands(omega, counts, power / power[-1])

    def drawn_from(self, fit: Fit, rng: Random) -> "Bands":
        return Bands(self.omega, self.counts, spectrum(fit.x, self.omega) * rng.gamma(self.counts) / self.counts)

    def fit(self, starts: Sequence[Series]) -> Fit:
        def residuals(x: Series) -> Series:
            ratio = self.power / spectrum(x, self.omega)
            return np.asarray(np.sign(ratio - 1) * np.sqrt(2 * self.counts * abs(ratio - 1 - np.log(ratio))))

        bounds = np.repeat([[-30.0], [30.0]], starts[0].size, axis=1)
        bounds[:, 5:] = np.reshape(STRONG_EXPONENTS, (2, 1))
        results = (least_squares(residuals, start, bounds=bounds, ftol=1e-4) for start in starts)
        return min((Fit(result.x, 2 * result.cost) for result in results), key=lambda fit: fit.deviance)


def row(path: Path, shortest_period: float, runs: int, rng: Random) -> list[str]:
    bands = Bands.of(np.loadtxt(path), shortest_period)
    times = np.linspace(0, -np.log(bands.omega[0]), 5)
    levels = np.log(np.interp(np.exp(-times), bands.omega, bands.power))
    pairs = [np.array([-1, levels[i], times[i], levels[j], times[j]]) for j in range(times.size) for i in range(j)]
    fits = (bands.fit(pairs), bands.fit([np.append(pair, exponent) for pair in pairs for exponent in (0.7, 1.1)]))

    def ratios(truth: Fit) -> Series:
        starts = [fits[0].x, fits[1].x[:5]], [fits[1].x, np.append(fits[0].x, 0.7)]
        drawn = (bands.drawn_from(truth, rng) for _ in range(runs))
        return np.array([one.fit(starts[0]).deviance - one.fit(starts[1]).deviance for one in drawn])

    ratio = fits[0].deviance - fits[1].deviance
    best = min(fits, key=lambda fit: fit.deviance)
    return [path.stem.replace("_", " "), f"{chi2.sf(best.deviance, bands.omega.size - best.x.size):.2f}",
            f"{ratio:.1f}", f"{np.mean(ratios(fits[0]) >= ratio):.0%}", f"{np.mean(ratios(fits[1]) <= ratio):.0%}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+", help="prepared series, one value a line, with nan for a gap")
    parser.add_argument("--shortest-period", type=float, default=32, help="in samples")
    parser.add_argument("--runs", type=int, default=200, help="of each account")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    rng = np.random.default_rng(options.seed)
    print(table(["Series", "Fit of the better", "Twice the log ratio", "As high in two relaxations",
                 "As low in long memory"],
                [row(path, options.shortest_period, options.runs, rng) for path in options.files]))


if __name__ == "__main__":
    main()
