#!/usr/bin/python3
"""Prints the comparisons of docs/reproduction.md that take more than one point or one scalar.

usage: scripts/compare.py COMMAND FILE...
  exponents EXPONENTS.h5 NONLINEAR-WALLS.h5           with the published ones, and with theory
  levels EXPONENTS.h5                                 the Markov model's densities with their exact law
  spectra EXPONENTS.h5                                both Markov models' spectra with the exact ones
  shapes EXPONENTS.h5 NONLINEAR-WALLS.h5 CURVES.csv   the curves with the authors'
  coverage COVERAGE.h5                                error bars with the scatter between seeds

CURVES.csv has the columns model, hurst, curve (interval_pdf, count_pdf or count_psd), log10_x and log10_y.
"""
import sys
from collections.abc import Callable
from typing import Any

import numpy as np
import scipy.linalg
import scipy.stats
import xarray

Array = Any


def rms(values: Array) -> float:
    return float(np.sqrt(np.mean(np.square(values))))


def exponents(path: str, walls_path: str) -> None:
    result, walls = xarray.load_dataset(path), xarray.load_dataset(walls_path)
    for suffix in "", "_measured", "_measured_err":
        name = "expect_alpha_published" + suffix
        result[name].loc["nonlinear_events", 0.35] = walls[name].item()
    for exponent, limit, sign in ("alpha", 0.12, 1), ("beta", 0.08, -1), ("lambda", 0.2, -1):
        name = f"expect_{exponent}_published"
        published, ours, error = sign * result[name], sign * result[name + "_measured"], result[name + "_measured_err"]
        difference = (ours - published).values
        print(f"{exponent}: {np.isfinite(difference).sum()} compared, RMS difference {rms(difference):.3f}, "
              f"largest {np.abs(difference).max():.3f}, RMS error of ours {rms(error):.3f}")
        for at in zip(*np.nonzero(np.abs(difference) > limit)):
            print(f"  {result.type.values[at[0]]} H={result.hurst.values[at[1]]}: "
                  f"{ours[at]:.3f} +/- {error[at]:.3f}, published {published[at]:.3f}")
    hurst = result.hurst
    for label, name, kind, law in (
            ("Markov alpha from 1/H - 2", "alpha", "markov_events", 1 / hurst - 2),
            ("fractional beta from 3/2 - H", "beta", "fractional_events", hurst - 1.5),
            ("fractional beta from (2 - H)/(1 + H)", "beta", "fractional_events", (hurst - 2) / (1 + hurst))):
        ours, published = (result[f"expect_{name}_published{end}"].sel(type=kind) for end in ("_measured", ""))
        print(f"RMS distance of {label}: ours {rms(ours - law):.3f}, published {rms(published - law):.3f}")


def stationary_law(alpha: float, sigma: float = 1e-4, cells: int = 8) -> tuple[Array, Array]:
    """The distances w from 0 and their probabilities under the Markov map itself, clipping and all.

    The map becomes a banded transition matrix on `cells` points to a step, over the half of the interval next to
    one wall; its other end reflects. Solving for the fixed point leaves out the first equation, which follows.
    """
    w = sigma + sigma / cells * np.arange(round((0.5 - sigma) * cells / sigma) + 1)
    size, reach = len(w), 7 * cells
    source = np.arange(size)
    drift = cells * sigma * alpha / 2 * (1 / w - 1 / (1 - w))
    bands = np.zeros((2 * reach + 1, size))
    for move in range(-reach, reach + 1):
        target = np.maximum(source + move, 0)
        target = np.minimum(target, 2 * (size - 1) - target)
        bands[reach + target - source, source] += scipy.stats.norm.pdf(move, drift, cells)
    bands /= bands.sum(axis=0)
    bands[reach] -= 1
    inflow = np.zeros(size - 1)
    inflow[:reach] = bands[reach + 1:, 0]
    law = np.append(1, scipy.linalg.solve_banded((reach, reach), bands[:, 1:], -inflow))
    return w, law / law.sum()


def fitted(point: xarray.Dataset, analysis: str, *names: str) -> list[Array]:
    """Curves of one point, on the range of the analysis's fit."""
    inside = np.isfinite(point[f"{analysis}_power_fit" if analysis == "psd" else f"{analysis}_density_fit"].values)
    return [point[f"{analysis}_{name}"].values[inside] for name in names]


def levels(path: str) -> None:
    result = xarray.load_dataset(path).sel(type="markov_events")
    print("H, then for intervals and counts: mean of log10(ours / exact) on the fit range, and its rough error")
    for hurst in result.hurst.values:
        w, law = stationary_law(1 / hurst - 2)
        row = f"{hurst:.2f}"
        for analysis in "walls", "counts":
            x, width, density, error = fitted(result.sel(hurst=hurst), analysis, "x", "width", "density", "density_err")
            # x is the geometric mean of a bin's ends, which for counts are its first and last whole numbers.
            span = width - (analysis == "counts")
            low = np.sqrt(x * x + span * span / 4) - span / 2
            if analysis == "walls":
                exact = np.diff(np.interp([low, low + span], w, np.cumsum(law) - law / 2), axis=0)[0]
            else:
                # The mean interval is 1/2, so a window finds the interval w with the weight w law(w); it then holds
                # 1/w events, rounded up or down at random.
                share = np.clip(1 / w - low[:, None] + 1, 0, 1) - np.clip(1 / w - (low + span)[:, None], 0, 1)
                exact = share @ (w * law)
            row += f"  {np.log10(density * width / exact).mean():+.3f} +/- {(error / density).mean() / np.log(10):.3f}"
        print(row)


def exact_spectrum(alpha: float, mu: float, frequencies: Array, sigma: float = 1e-4) -> Array:
    """The spectrum of the rate g = 1/tau, in the limit of small steps.

    Intervals have the density p and diffuse with D = sigma^2 tau^(2 mu) / 2 for each event. Time weights them with
    m = tau p, so S = 4 Re <g, u>, where 2 pi i f m u - (p D u')' = m g. Finite volumes make that tridiagonal.
    """
    half = np.geomspace(sigma, 0.5, 2000)
    edges = np.append(half, 1 - half[-2::-1])
    tau, inner = (edges[1:] + edges[:-1]) / 2, edges[1:-1]
    mass = tau * (tau * (1 - tau)) ** alpha * np.diff(edges)
    flow = (inner * (1 - inner)) ** alpha * sigma ** 2 * inner ** (2 * mu) / 2 / np.diff(tau)
    source = mass * (1 / tau - (mass / tau).sum() / mass.sum())
    upper, lower = np.append(0, flow), np.append(flow, 0)
    matrices = (np.array([-upper, upper + lower + 2j * np.pi * f * mass, -lower]) for f in frequencies)
    responses = np.array([scipy.linalg.solve_banded((1, 1), matrix, source + 0j) for matrix in matrices])
    return 4 * responses.real @ source / mass.sum()


def spectra(path: str) -> None:
    result = xarray.load_dataset(path)
    print("model, H, beta: exact, ours, published; mean and spread of log10(ours / exact) on the fit range")
    for kind in "markov_events", "nonlinear_events":
        scores, misses = [], []
        # At H = 0.35 the nonlinear model's steps are far from small.
        for hurst in result.hurst.values[kind == "nonlinear_events":]:
            point = result.sel(type=kind, hurst=hurst)
            mu = 0 if kind == "markov_events" else 1.5 - 0.6 / hurst - 1.2 / (5 - 2 * hurst)
            f, power = fitted(point, "psd", "f", "power")
            exact = exact_spectrum(1 / hurst - 2, mu, f)
            slope, ratio = np.polyfit(np.log(f), np.log(exact), 1)[0], np.log10(power / exact)
            scores.append((point.psd_slope - slope) / point.psd_slope_err)
            misses.append((point.psd_slope - slope, point.expect_beta_published - slope))
            print(f"{kind} {hurst:.2f}  {-slope:.3f}  {-point.psd_slope:.3f} +/- {point.psd_slope_err:.3f}  "
                  f"{-point.expect_beta_published:.3f}  {ratio.mean():+.2f} {ratio.std():.2f}")
        ours, published = map(rms, zip(*misses))
        print(f"RMS distance from exact: ours {ours:.3f} ({rms(scores):.2f} errors), published {published:.3f}")


def shapes(path: str, walls_path: str, curves_path: str) -> None:
    result, walls = xarray.load_dataset(path), xarray.load_dataset(walls_path)
    theirs: Array = np.genfromtxt(curves_path, delimiter=",", names=True, dtype=None, encoding="utf-8")
    print("RMS of log10(theirs / ours) on the fit range, with the level free")
    for curve, analysis in ("interval_pdf", "walls"), ("count_pdf", "counts"), ("count_psd", "psd"):
        names = ("f", "power") if analysis == "psd" else ("x", "density")
        spreads, offsets = {}, []
        for kind, hurst in sorted(set(zip(theirs["model"], theirs["hurst"]))):
            rows = theirs[(theirs["model"] == kind) & (theirs["hurst"] == hurst) & (theirs["curve"] == curve)]
            point = result.sel(type=kind, hurst=hurst)
            x, y = np.log10(fitted(point if np.isfinite(point[analysis + "_slope"]) else walls, analysis, *names))
            rows = rows[(rows["log10_x"] >= x[0]) & (rows["log10_x"] <= x[-1])]
            difference = rows["log10_y"] - np.interp(rows["log10_x"], x, y)
            spreads[f"{kind} H={hurst}"] = difference.std()
            offsets.append(difference.mean())
        print(f"{curve}: {len(spreads)} curves, median {np.median(list(spreads.values())):.3f}, "
              f"largest {max(spreads.values()):.3f}; levels differ by {min(offsets):+.2f} to {max(offsets):+.2f}")
        for name, spread in spreads.items():
            if spread > 0.1:
                print(f"  {name}: {spread:.3f}")


def coverage(path: str) -> None:
    """The long-run value is the one point that has more replicas than the others."""
    result = xarray.load_dataset(path)
    long_run = result.isel(seed=result.model_replicas.argmax("seed"))
    seeds = result.drop_sel(seed=long_run.seed.item())
    reach = scipy.stats.t.ppf(0.975, seeds.model_replicas.values[0] - 1)
    for name in "dfa_hurst", "psd_slope", "walls_slope":
        covered = np.abs(seeds[name] - long_run[name]) < reach * seeds[name + "_err"]
        print(f"{name}: {covered.mean():.3f} of {covered.size} intervals hold {long_run[name]:.4f}; "
              f"RMS error {rms(seeds[name + '_err']):.4f}, scatter {seeds[name].std(ddof=1):.4f}")


if __name__ == "__main__":
    commands: dict[str, Callable[..., None]] = {
        "exponents": exponents, "levels": levels, "spectra": spectra, "shapes": shapes, "coverage": coverage}
    if len(sys.argv) < 3 or sys.argv[1] not in commands:
        sys.exit(__doc__)
    commands[sys.argv[1]](*sys.argv[2:])
