#!/usr/bin/python3
"""How fast text tables are read, through the command line: bench/reading.py [PROGRAM] [--megabytes N].

Each rate is a file's size over the CPU time of a whole `longtau run` on one thread that takes the moments of its
column, start-up and the writing of the result included. The best of three runs counts.
"""
import argparse
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
from timed import BUILD, timed

ROWS_AT_ONCE = 100_000
Row = Callable[[int, str, float], str]
LAYOUTS: dict[str, Row] = {
    "one column, 17 digits": lambda index, time, x: f"{x!r}\n",
    "one column, 6 decimals": lambda index, time, x: f"{x:.6f}\n",
    "one column, counts below 100": lambda index, time, x: f"{int(abs(x) * 20)}\n",
    "index and value": lambda index, time, x: f"{index},{x:.6f}\n",
    "quoted, semicolons, decimal commas": lambda index, time, x: f'"{index}";"{x:.6f}"\r\n'.replace(".", ","),
    "ISO time and value": lambda index, time, x: f"{time},{x:.6f}\n",
}


def write_table(path: Path, row: Row, megabytes: float) -> int:
    """Returns the number of rows."""
    values = np.random.default_rng(0).standard_normal(ROWS_AT_ONCE).tolist()
    rows = 0
    text = ""
    with path.open("w", newline="") as file:
        while file.tell() < megabytes * 1e6:
            # A single column can repeat itself, which saves most of the time that writing takes.
            if not text or row(0, "", 0.0) != row(1, "T", 0.0):
                indices = np.arange(rows, rows + ROWS_AT_ONCE)
                times = np.datetime_as_string(np.datetime64("2020-01-01") + indices * np.timedelta64(250, "ms"))
                text = "".join(map(row, indices.tolist(), times.tolist(), values))
            file.write(text)
            rows += ROWS_AT_ONCE
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", nargs="?", type=Path, default=BUILD / "longtau")
    parser.add_argument("--megabytes", type=float, default=200, help="size of each table")
    arguments = parser.parse_args()
    command = [str(arguments.program.resolve()), "run", "read.yaml", "--threads", "1", "--overwrite"]
    print(f"{'table':36}{'MB/s':>6}{'ns a row':>10}")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "read.yaml").write_text("model: {type: data, file: table.csv}\nanalyses: {moments: {}}\n")
        for title, row in LAYOUTS.items():
            rows = write_table(folder / "table.csv", row, arguments.megabytes)
            seconds = min(timed(command, folder).cpu_seconds for _ in range(3))
            rate = (folder / "table.csv").stat().st_size / seconds / 1e6
            print(f"{title:36}{rate:6.0f}{seconds / rows * 1e9:10.1f}", flush=True)


if __name__ == "__main__":
    main()
