"""Series with and without long memory that no model of longtau makes, for scripts/calibrate_memory.py."""
from dataclasses import dataclass
from typing import Any, Callable

import numpy as np
from numpy.typing import NDArray
from scipy.signal import fftconvolve, lfilter
from scipy.stats import zscore

Series = NDArray[np.float64]
Random = np.random.Generator


@dataclass(frozen=True)
class Draw:
    """Makes series of one length from one stream."""
    rng: Random
    length: int

    def white(self) -> Series:
        return self.rng.standard_normal(self.length)

    def fractional(self, hurst: float) -> Series:
        """Fractional Gaussian noise by circulant embedding, which needs no care for cancellation at these lengths."""
        lags = np.minimum(np.arange(2 * self.length), np.arange(2 * self.length, 0, -1))
        covariance = (abs(lags - 1) ** (2 * hurst) + (lags + 1) ** (2 * hurst)) / 2 - lags ** (2 * hurst)
        gain = np.sqrt(np.fft.rfft(covariance).real)
        return np.fft.irfft(gain * np.fft.rfft(self.rng.standard_normal(2 * self.length)))[:self.length]

    def arfima(self, d: float) -> Series:
        lags = np.arange(1, 2 * self.length)
        weights = np.cumprod(np.append(1, (lags - 1 + d) / lags))
        return np.asarray(fftconvolve(self.rng.standard_normal(2 * self.length), weights)[self.length:2 * self.length])

    def relaxation(self, time: float) -> Series:
        """Of unit variance."""
        keep = np.exp(-1 / time)
        start = keep * self.rng.standard_normal(1)
        return np.asarray(lfilter([np.sqrt(1 - keep**2)], [1, -keep], self.white(), zi=start)[0])

    def langevin(self, hurst: float) -> Series:
        """Fractional noise with a persistence of some six steps, confined over a hundred, much as in M1."""
        return filtered(lfilter([1, -0.64], [1, -0.85], self.fractional(hurst)), 0.99)

    def sine(self, period: float) -> Series:
        return np.asarray(np.sin(2 * np.pi * (np.arange(self.length) / period + self.rng.random())))

    def noisy_sine(self) -> Series:
        """Periods from 4 samples to half the length, and amplitudes from 0.1 to 10."""
        period = 2 ** self.rng.uniform(2, np.log2(self.length / 2))
        return np.asarray(self.white() + 10 ** self.rng.uniform(-1, 1) * self.sine(period))

    def level_shifts(self) -> Series:
        """From 10 to 100 levels, with 0.3 to 3 times the spread of the noise."""
        regime = np.cumsum(self.rng.random(self.length) < 10 ** self.rng.uniform(1, 2) / self.length)
        return np.asarray(self.white() + 0.3 * 10 ** self.rng.random() * self.white()[regime])

    def counted(self, times: Series) -> Series:
        return np.bincount(times[times < self.length].astype(int), minlength=self.length).astype(float)

    def hawkes(self) -> Series:
        """Each event has 0.9 offspring on average, after exponential delays of mean 5."""
        generations = [self.rng.uniform(-1000, self.length, self.rng.poisson(0.2 * (self.length + 1000)))]
        while generations[-1].size:
            parents = np.repeat(generations[-1], self.rng.poisson(0.9, generations[-1].size))
            generations.append(parents + self.rng.exponential(5, parents.size))
        times = np.concatenate(generations)
        return self.counted(times[times >= 0])

    def levy_walk(self) -> Series:
        """Straight runs whose durations have a tail of index 1.4."""
        ends = np.cumsum(np.ceil(self.rng.pareto(1.4, self.length)))
        return np.asarray(np.cumsum(self.white()[np.searchsorted(ends, np.arange(self.length), side="right")]))

    def without(self, share: float, series: Series, run: int = 1) -> Series:
        """Loses this share of the samples, in runs of this length."""
        return np.where(np.repeat(self.rng.random(self.length // run) < share, run), np.nan, series)


def filtered(noise: Series, *coefficients: float) -> Series:
    """Through an autoregression."""
    return np.asarray(lfilter([1], np.append(1, np.negative(coefficients)), noise))


@dataclass(frozen=True)
class System:
    name: str
    make: Callable[[Draw], Any]
    hurst: float = 0.5
    kind: str = "series"


SYSTEMS = [
    System("white noise", Draw.white),
    System("Student noise, 2 degrees", lambda d: d.rng.standard_t(2, d.length)),
    System("Brownian walk, 5% missing", lambda d: d.without(0.05, np.cumsum(d.white())), kind="walk"),
    System("Poisson process, times", lambda d: np.cumsum(d.rng.exponential(1, d.length)), kind="times"),
    System("AR(1) of 0.55", lambda d: filtered(d.white(), 0.55)),
    System("AR(2) that rings", lambda d: filtered(d.white(), 1.2, -0.6)),
    System("Ornstein-Uhlenbeck, T = 30", lambda d: d.relaxation(30)),
    System("noise plus two relaxations", lambda d: d.white() + 0.35 * d.relaxation(10) + 0.2 * d.relaxation(200)),
    System("two relaxations alone", lambda d: d.relaxation(2) + 0.5 * d.relaxation(40)),
    System("size of returns, relaxing volatility", lambda d: abs(d.white()) * np.exp(0.5 * d.relaxation(50))),
    System("noisy sine", Draw.noisy_sine),
    System("noise with level shifts", Draw.level_shifts),
    System("Hawkes process", Draw.hawkes, kind="counts"),
    System("renewal, gamma intervals", lambda d: d.counted(np.cumsum(d.rng.gamma(4, 0.25, 2 * d.length))),
           kind="counts"),
    System("renewal, tail index 1.5", lambda d: d.counted(np.cumsum(d.rng.pareto(1.5, 2 * d.length))), kind="counts"),
    System("Levy walk", Draw.levy_walk, kind="walk"),
    System("fractional noise, H = 0.35", lambda d: d.fractional(0.35), 0.35),
    System("fractional noise, H = 0.65", lambda d: d.fractional(0.65), 0.65),
    System("H = 0.65 through an AR(1) of 0.55", lambda d: filtered(d.fractional(0.65), 0.55), 0.65),
    System("H = 0.7 through an AR(1) of 0.99", lambda d: filtered(d.fractional(0.7), 0.99), 0.7, "walk"),
    System("H = 0.35 through the AR(2)", lambda d: filtered(d.fractional(0.35), 1.2, -0.6), 0.35),
    System("confined, persistent walk of H = 0.35", lambda d: d.langevin(0.35), 0.35, "walk"),
    System("confined, persistent walk of H = 0.65", lambda d: d.langevin(0.65), 0.65, "walk"),
    System("exponential of a confined walk of H = 0.65, in noise",
           lambda d: np.exp(0.6 * zscore(filtered(d.fractional(0.65), 0.99))) + 0.05 * d.white(), 0.65, "walk"),
    System("H = 0.8 with a yearly cycle", lambda d: d.fractional(0.8) + 2 * d.sine(365.25), 0.8),
    System("H = 0.9 under twice its noise", lambda d: d.fractional(0.9) + 2 * d.white(), 0.9),
    System("walk of H = 0.1, 5% missing", lambda d: d.without(0.05, np.cumsum(d.fractional(0.1))), 0.1, "walk"),
    System("walk of H = 0.35, relaxing volatility",
           lambda d: np.cumsum(d.fractional(0.35) * np.exp(0.5 * d.relaxation(d.length / 50))), 0.35, "walk"),
    System("walk of ARFIMA(1, -0.2, 0), relaxing volatility",
           lambda d: np.cumsum(filtered(d.arfima(-0.2), 0.3) * np.exp(0.25 * d.relaxation(d.length / 50))),
           0.3, "walk"),
    System("ARFIMA, d = -0.25", lambda d: d.arfima(-0.25), 0.25),
    System("ARFIMA, d = 0.25, 10% missing in runs", lambda d: d.without(0.1, d.arfima(0.25), 16), 0.75),
    System("ARFIMA, d = 0.25, plus unit noise", lambda d: d.arfima(0.25) + d.white(), 0.75),
    System("exponential of ARFIMA, d = 0.25", lambda d: np.exp(d.arfima(0.25)), 0.75),
    System("size of returns, confined volatility of H = 0.7",
           lambda d: abs(d.white()) * np.exp(0.5 * zscore(filtered(d.fractional(0.7), 1 - 50 / d.length))), 0.7),
    System("size of returns, volatility of H = 0.9", lambda d: abs(d.white()) * np.exp(0.5 * d.fractional(0.9)), 0.9),
]
