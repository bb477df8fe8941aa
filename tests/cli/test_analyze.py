"""What `analyze` chooses for a series, and how it says so."""
import re

import numpy as np
import pandas as pd
import xarray
import yaml


def noise(size, hurst, random):
    """Exact fractional noise, by circulant embedding."""
    k = np.arange(size + 1.0)
    covariance = ((k + 1) ** (2 * hurst) - 2 * k ** (2 * hurst) + abs(k - 1) ** (2 * hurst)) / 2
    root = np.sqrt(np.fft.fft(np.concatenate([covariance, covariance[-2:0:-1]])).real / (2 * size))
    return np.fft.fft(root * (random.normal(size=2 * size) + 1j * random.normal(size=2 * size))).real[:size]


def save(longtau, x, name="x.csv", frequency="D"):
    dates = pd.date_range("1980-01-01", periods=len(x), freq=frequency)
    pd.Series(x, dates, name="x").to_csv(longtau.folder / name, index_label="date")
    return name


def chosen(longtau, *arguments):
    return yaml.safe_load(longtau("analyze", *arguments, "--experiment").stdout)


def test_it_leads_with_h_and_says_what_it_took_out(longtau):
    size = 12000
    x = noise(size, 0.7, np.random.default_rng(1)) + 3 * np.cos(2 * np.pi * np.arange(size) / 365.25)
    x[5000] = 400
    first, second = longtau("analyze", save(longtau, x)).stdout.splitlines()[:2]
    # The Cramer-Rao bound is 0.65 / sqrt(size).
    assert abs(float(re.match(r"H = (\S+) \+/- ", first)[1]) - 0.7) < 4 * 1.5 * 0.65 / np.sqrt(size)
    assert "yearly cycle" in first and "took out 1 of" in first
    assert float(re.match(r"Raw, DFA gives (\S+)", second)[1]) > 0.85
    assert chosen(longtau, "x.csv")["prepare"] == ["outliers", {"deseason": "year"}]
    assert "prepare" not in chosen(longtau, "x.csv", "--raw")
    own = chosen(longtau, "x.csv", "--prepare", "formula=max(x, 0)", "--prepare", "{range: [1990-01-01, 1999-12-31]}")
    assert [list(step) for step in own["prepare"]] == [["formula"], ["range"]]


def test_it_takes_nothing_out_of_fractional_noise(longtau):
    random = np.random.default_rng(2)
    untouched = 0
    for i in range(200):
        experiment = chosen(longtau, save(longtau, noise(1500, 0.1 + 0.8 * i / 199, random)))
        untouched += "prepare" not in experiment and "kind" not in experiment["model"]
    assert untouched >= 190


def test_it_knows_a_walk_a_price_and_other_cycles(longtau):
    random = np.random.default_rng(3)
    steps = random.normal(size=6000)
    walk = chosen(longtau, save(longtau, 1000 + np.cumsum(steps)))
    assert walk["model"]["kind"] == "walk" and "prepare" not in walk
    price = chosen(longtau, save(longtau, 10 * np.exp(np.cumsum(0.001 + 0.02 * steps)), frequency="B"))
    assert price["model"]["kind"] == "walk" and price["prepare"] == [{"formula": "log(x)"}]
    assert "kind" not in chosen(longtau, save(longtau, np.convolve(steps, 0.9 ** np.arange(200), "valid")))["model"]
    hours = np.arange(6000)
    assert chosen(longtau, save(longtau, steps + (hours % 24 < 8), frequency="H"))["prepare"] == [{"deseason": "day"}]
    np.savetxt(longtau.folder / "bare.txt", steps + np.sin(2 * np.pi * hours / 37.3))
    assert abs(chosen(longtau, "bare.txt")["prepare"][0]["deseason"] - 37.3) < 0.02


def test_the_seasons_of_a_walk_leave_no_jump(longtau):
    days = np.arange(8000)
    walk = np.cumsum(0.5 + np.random.default_rng(4).normal(size=8000))
    save(longtau, walk + 200 * np.sin(2 * np.pi * days / 365.2425))
    longtau("analyze", "x.csv", "--kind", "walk")
    with xarray.open_dataset(longtau.folder / "x.h5") as result:
        assert "yearly" in result.series_prepared.item()
        assert abs(np.diff(result.series_value.values.ravel()) - 0.5).max() < 5


def test_several_files_windows_and_a_range(longtau):
    random = np.random.default_rng(5)
    names = [save(longtau, noise(size, hurst, random), f"{hurst}.csv")
             for size, hurst in [(4000, 0.3), (4000, 0.8), (5, 0.5)]]
    longtau("analyze", *names, "--order", 2, "--fit", "10,300", "--threads", 1, "-o", "all.h5")
    with xarray.open_dataset(longtau.folder / "all.h5") as result:
        assert list(result.file) == names and list(result.status) == [1, 1, 3]
        assert abs(result.likelihood_hurst[:2] - [0.3, 0.8]).max() < 4 * 1.5 * 0.65 / np.sqrt(4000)
        assert list(result.dfa_fit_from[:2]) == [10, 10]
    longtau("analyze", names[1], "--sliding", "4y,1y", "-o", "windows.h5")
    with xarray.open_dataset(longtau.folder / "windows.h5") as result:
        assert result.likelihood_hurst.dims == ("window_start",) and result.window_start.dt.year[0] == 1980
        assert result.window_start.size == 7


def test_long_text_does_not_widen_the_table_of_a_lone_point(longtau):
    steps = ", ".join(["{noise: 0.1}"] * 6)
    output = longtau.run(f"model: {{type: fbm, length: 1000}}\nprepare: [{steps}]\nanalyses: {{moments: {{}}}}")
    rows = {line.split()[0]: line for line in longtau("show", output).stdout.splitlines() if line}
    assert rows["moments_prepared"].count("added noise") == 6
    assert "how the series was prepared" in rows["moments_prepared"]
    assert len(rows["moments_mean"]) < 80
