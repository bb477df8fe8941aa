"""The installed product, and an outside project that uses it through find_package."""
import math
import re
import subprocess

import pytest
import xarray
from conftest import ENVIRONMENT, PROGRAM, ROOT


def call(*command, cwd=None):
    done = subprocess.run(list(map(str, command)), cwd=cwd, env=ENVIRONMENT, capture_output=True, text=True,
                          timeout=900)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prefix")
    call("cmake", "--install", PROGRAM.parent, "--prefix", folder)
    return folder


@pytest.fixture(scope="module")
def examples(prefix, tmp_path_factory):
    """Built from the installed copy, with the compiler and the flags of the library, which may be sanitized."""
    folder = tmp_path_factory.mktemp("examples")
    cache = (PROGRAM.parent / "CMakeCache.txt").read_text()
    same = re.findall(r"^CMAKE_(?:CXX_COMPILER|CXX_FLAGS|EXE_LINKER_FLAGS|MAKE_PROGRAM):.*", cache, re.MULTILINE)
    generator = re.search(r"^CMAKE_GENERATOR:INTERNAL=(.*)", cache, re.MULTILINE)[1]
    call("cmake", "-S", prefix / "share/doc/longtau/docs/examples", "-B", folder, "-G", generator,
         f"-DCMAKE_PREFIX_PATH={prefix}", *(f"-D{setting}" for setting in same))
    call("cmake", "--build", folder, "--parallel", 2)
    return folder


def test_the_installed_program_runs_a_shipped_experiment(prefix, tmp_path):
    output = call("mpirun", "-n", 2, prefix / "bin/longtau", "run", prefix / "share/longtau/experiments/demo.yaml",
                  cwd=tmp_path)
    assert "12 met, 0 missed" in output


def test_everything_else_is_installed(prefix):
    assert ".SS run" in (prefix / "share/man/man1/longtau.1").read_text()
    assert "complete " in (prefix / "share/bash-completion/completions/longtau").read_text()
    assert list(prefix.glob("share/longtau/slurm/*.sbatch"))
    assert [path for path in prefix.rglob("*.cmake") if str(ROOT) + "/" in path.read_text()] == []


def test_analyse_a_span(examples):
    hurst, error = map(float, re.search(r"hurst (\S+) \+/- (\S+)", call(examples / "analyse")).groups())
    assert 0 < error < 0.02 and abs(hurst - 0.5) < 4 * error


def test_simulate_gives_the_samples_of_an_experiment(examples, longtau):
    result = longtau.run("""
        seed: 1
        model: {type: langevin, drift: -y, diffusion: 1, dt: 0.01, length: 1000, persistence: {order: 1, p: 0.8, q: p}}
        analyses: {series: {length: 1000}}
    """)
    printed = [float(line) for line in call(examples / "simulate").split()]
    assert printed == list(xarray.load_dataset(result).series_value.values)


def test_run_an_experiment(examples, tmp_path):
    rows = re.findall(r"hurst=(\S+) (\S+) \+/- (\S+)", call(examples / "sweep", cwd=tmp_path))
    assert [row[0] for row in rows] == ["0.3", "0.7"]
    assert all(abs(float(true) - float(measured)) < 4 * float(error) for true, measured, error in rows)
    assert list(tmp_path.iterdir()) == []


def test_an_outside_model_and_analysis_work_under_mpirun(examples, tmp_path):
    experiment = ROOT / "docs/examples/extend.yaml"
    call("mpirun", "-n", 2, examples / "extend", "run", experiment, "-o", "ranks.h5", cwd=tmp_path)
    call(examples / "extend", "run", experiment, "-o", "thread.h5", "--threads", 1, cwd=tmp_path)
    ranks, thread = (xarray.load_dataset(tmp_path / name) for name in ("ranks.h5", "thread.h5"))
    assert ranks.equals(thread)
    point = ranks.sel(phi=0.5)
    assert abs(point.crossings_rate - math.acos(0.5) / math.pi) < 4 * point.crossings_rate_err
    assert "phi" in call(examples / "extend", "list", "ar1")
    call(examples / "extend", "report", "ranks.h5", "-o", "page.html", cwd=tmp_path)
    assert "crossings per step" in (tmp_path / "page.html").read_text()
