"""Looks into results and journals, for the tests of running, stopping and resuming."""
import contextlib
import json
import re
import shutil
import sqlite3
import struct
import tempfile
import time
from pathlib import Path

import h5py

PROVENANCE = {"created", "command", "experiment_file"}
# About 60 jobs that take a second in all.
MEDIUM = """
    seed: 5
    replicas: 12
    model: {type: langevin, preset: M1, dt: 0.01, length: 3e5, persistence: {order: 3, p: 0.7, q: p}}
    sweep:
      model.persistence.p: {from: 0.3, to: 0.88, step: 0.01}
    analyses:
      moments: {}
      pdf: {}
"""
# One replica that takes about a second.
LONG = """
    model: {type: langevin, preset: M1, dt: 0.01, length: 6e7, persistence: {order: 3, p: 0.7, q: p}}
    analyses: {moments: {}, dfa: {}, psd: {}}
"""


def contents(path):
    """Every bit outside /state and the provenance."""
    def plain(attributes, skipped):
        return {key: repr(attributes[key]) for key in attributes if key not in skipped}

    with h5py.File(path) as file:
        found = {"/": plain(file.attrs, PROVENANCE), "order": list(file)}
        for name, item in file.items():
            if isinstance(item, h5py.Dataset):
                data = repr(item[...].tolist()) if item.dtype.kind == "O" else item[...].tobytes()
                found[name] = (item.shape, data, plain(item.attrs, {"DIMENSION_LIST", "REFERENCE_LIST"}))
        return found


def published_jobs(path):
    """The bytes of each job in a result file."""
    with h5py.File(path) as file:
        sums, sizes = file["state/sums"][...].tobytes(), file["state/job_bytes"][...].tolist()
    ends = [sum(sizes[:i + 1]) for i in range(len(sizes))]
    return [sums[end - size:end] for end, size in zip(ends, sizes)]


def committed_jobs(output):
    """The finished jobs in the journal of a run that has ended. A copy is read, so recovery is left to the program."""
    with tempfile.TemporaryDirectory() as folder:
        for suffix in (".journal", ".journal-journal"):
            with contextlib.suppress(FileNotFoundError):
                shutil.copy(f"{output}{suffix}", f"{folder}/copy{suffix}")
        with contextlib.closing(sqlite3.connect(f"{folder}/copy.journal")) as journal:
            if not journal.execute("SELECT name FROM sqlite_master").fetchall():
                return set()
            rows = journal.execute("SELECT bytes FROM entries WHERE id > 2").fetchall()
    return {entry for entry, in rows if struct.unpack_from("<II", entry)[1] == 0}


def replicas_in(jobs):
    return sum(struct.unpack_from("<IIQQQ", job)[4] for job in jobs)


def replicas_planned(log):
    """The replicas that a run said it would simulate, or None if it did not get that far."""
    line = re.search(r"jobs? to run(?: \((\d+) replicas?\))?", log)
    return line and int(line[1] or 0)


def status(longtau, output):
    done = longtau("status", output, "--format", "json", status=None)
    return json.loads(done.stdout) if done.returncode == 0 else {"state": "absent", "fraction": 0, "points_done": 0}


def wait_until(condition, seconds=60, pause=0.01):
    deadline = time.monotonic() + seconds
    while not (outcome := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(pause)
    return outcome


def ranks_of(launcher):
    """The process ids of a running mpirun's ranks, by rank."""
    ranks = {}
    with contextlib.suppress(OSError):
        for children in Path(f"/proc/{launcher.pid}/task").glob("*/children"):
            for pid in children.read_text().split():
                if rank := re.search(rb"\0OMPI_COMM_WORLD_RANK=(\d+)", Path(f"/proc/{pid}/environ").read_bytes()):
                    ranks[int(rank[1])] = int(pid)
    return ranks


def files_in(longtau):
    return sorted(path.name for path in longtau.folder.iterdir() if path.suffix != ".yaml")
