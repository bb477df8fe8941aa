"""Threads and real MPI ranks give the same bits, and the same exit status."""
import h5py
import pytest
from sweeps import contents, files_in

MIXED = """
    seed: 3
    replicas: 37
    sweep:
      case:
        walk: {model: {type: langevin, preset: M2, dt: 0.01, length: 3e4, persistence: {order: 4, p: 0.7, q: 0.6}}}
        fbm: {model: {type: fbm, hurst: 0.7, length: 2^14}}
        fractional: {model: {type: fractional_events, hurst: 0.7, sigma: 1e-2, length: 2^13}}
        markov: {model: {type: markov_events, hurst: 0.7, sigma: 1e-2, length: 2^13}}
        nonlinear: {model: {type: nonlinear_events, hurst: 0.6, sigma: 1e-2, length: 2^13}}
        diverges: {model: {type: langevin, drift: y^3 - 4*y, diffusion: 1.8, dt: 0.01, length: 3e4}}
    analyses: {moments: {}, series: {length: 100}, dfa: {}, pdf: {}, psd: {}, patterns: {order: 3}}
"""
TINY = """
    model: {type: fbm, hurst: 0.7, length: 1024}
    analyses: {moments: {}}
"""


@pytest.mark.parametrize("threads, ranks", [(2, None), (1, 2), (1, 5), (2, 2), (1, 64)])
def test_same_bits_as_one_thread(longtau, threads, ranks):
    alone = longtau.run(MIXED, "--threads", 1, name="alone", status=1)
    spread = longtau.run(MIXED, "--threads", threads, name="spread", ranks=ranks, status=1)
    assert contents(spread) == contents(alone)
    with h5py.File(spread) as file:
        assert file["status"][...].tolist() == [1, 1, 1, 1, 1, 2]
        assert file["state"].attrs["workers"] == str(threads * (ranks or 1))
        assert len(file["state/job_instruction_set"]) == len(file["state/job_seconds"]) >= 6
        assert file["state"].attrs["instruction_sets"] == file.attrs["instruction_set"] != ""
    assert files_in(longtau) == ["alone.h5", "spread.h5"]


def test_bad_input_is_told_once_under_mpirun(longtau):
    longtau.write("bad.yaml", TINY.replace("hurst", "hurts"))
    assert longtau("run", "bad.yaml", ranks=3, status=2).stderr.count("did you mean 'hurst'") == 1


def test_only_rank_0_reads_the_experiment(longtau):
    longtau.write("tiny.yaml", TINY + "    sweep: {seed: [1, 2, 3, 4]}\n")
    (longtau.folder / "elsewhere").mkdir()
    worker = [":", "-n", 1, "--wdir", "elsewhere", *longtau.command("run", "tiny.yaml")]
    longtau("run", "tiny.yaml", *worker, ranks=1)
    with h5py.File(longtau.folder / "tiny.h5") as file:
        assert file["state"].attrs["workers"] == "2"
    assert not list((longtau.folder / "elsewhere").iterdir())


def test_a_missed_expectation_gives_3(longtau):
    longtau.run(TINY + "    expect: {moments_mean: {value: 1e6, within: 1}}\n", ranks=2, status=3)


def test_experiment_and_output_problems_come_together(longtau):
    longtau.write("bad.yaml", TINY.replace("0.7", "1.7"))
    message = longtau("run", "bad.yaml", "-o", "nowhere/out.h5", status=2).stderr
    assert "model.hurst" in message and "cannot write nowhere/out.h5" in message


@pytest.mark.parametrize("limit, code", [("90", 0), ("1h 30m", 0), ("1.5H", 0), ("1-12:00:00", 0), ("10:00", 0),
                                         ("soon", 2), ("0", 2), ("5x", 2), ("1-12", 2)])
def test_time_limits_as_people_type_them(longtau, limit, code):
    longtau.run(TINY, "--time-limit", limit, status=code)
