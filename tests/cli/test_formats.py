"""Input other than UTF-8 tables: netCDF, HDF5, .npy, UTF-16, and the formats that are only named."""
import bz2
import gzip
import io
import lzma
import re
import sqlite3
import subprocess
import zipfile
from types import SimpleNamespace

import h5py
import netCDF4
import numpy as np
import pytest
import scipy.io
import xarray as xr
import yaml
from conftest import PROGRAM

N = 200
RANDOM = np.random.default_rng(11)
NOISE = RANDOM.standard_normal(N)
STATIONS = RANDOM.standard_normal((3, N))
WHOLE = np.rint(20 * NOISE + 60).clip(0, 120)
GAP = np.arange(50, 70)
VERSIONS = ["NETCDF3_CLASSIC", "NETCDF3_64BIT_OFFSET", "NETCDF3_64BIT_DATA", "NETCDF4_CLASSIC", "NETCDF4"]


@pytest.fixture(autouse=True)
def in_scratch_folder(longtau, monkeypatch):
    monkeypatch.chdir(longtau.folder)


def experiment(file, settings):
    series = {"length": 100_000, **({"of": "intervals"} if settings.get("kind") == "times" else {})}
    return yaml.safe_dump({"model": {"type": "data", "file": file, **settings}, "analyses": {"series": series}},
                          allow_unicode=True)


@pytest.fixture
def read(longtau):
    """What the model `data` makes of a file."""
    def run(file, **settings):
        with h5py.File(longtau.run(experiment(file, settings), "--overwrite")) as result:
            notes = result["model_notes"].asstr()[()] if "model_notes" in result else ""
            seconds = {"day": 86400, "year": 365.2425 * 86400}.get(result["model_dt"].attrs.get("unit"), 1)
            return SimpleNamespace(values=result["series_value"][()], dt=result["model_dt"][()] * seconds, notes=notes)
    return run


@pytest.fixture
def refusal(longtau):
    def run(file, **settings):
        longtau.write("refused.yaml", experiment(file, settings))
        return longtau("run", "refused.yaml", status=2).stderr
    return run


def same(series, expected, dt=1):
    np.testing.assert_allclose(series.values, np.asarray(expected, float), rtol=1e-6, atol=1e-12)
    assert series.dt == pytest.approx(dt)


def with_gap(values, gap=GAP):
    values = np.array(values, float)
    values[gap] = np.nan
    return values


def add(group, name, dimensions, values, dtype="f8", fill=None, **attributes):
    """Stores the values as they are. An unknown value stays unwritten."""
    values = np.asarray(values)
    for dimension, size in zip(dimensions.split(), values.shape):
        if dimension not in group.dimensions and (group.parent is None or dimension not in group.parent.dimensions):
            group.createDimension(dimension, size)
    variable = group.createVariable(name, dtype, dimensions.split(), fill_value=fill)
    variable.set_auto_maskandscale(False)
    variable.setncatts(attributes)
    if values.dtype.kind == "f" and np.isnan(values).any():
        values = np.where(np.isnan(values), netCDF4.default_fillvals[dtype] if fill is None else fill, values)
    variable[:] = values.astype(object if dtype is str else dtype)


def advised_place(message):
    return yaml.safe_load(re.search(r"where: (\{.*\})", message)[1])


@pytest.mark.parametrize("version", VERSIONS)
def test_every_version_of_netcdf_and_its_truncation(longtau, read, refusal, version):
    with netCDF4.Dataset("a.nc", "w", format=version) as file:
        file.createDimension("record", None)
        file.history = "made " * 1000
        add(file, "record", "record", np.delete(np.arange(N), GAP), "i4", units="hours since 1900-1-1 0:0:0")
        add(file, "x", "record", np.delete(WHOLE, GAP), "i2", scale_factor=0.5, add_offset=3.0)
    same(read("a.nc"), with_gap(WHOLE / 2 + 3), dt=3600)
    if version.startswith("NETCDF3"):
        data = (longtau.folder / "a.nc").read_bytes()
        for damaged in [data.rstrip(b"\0")[:-3], data[:100], data[:12] + b"\x04" + data[13:]]:
            (longtau.folder / "bad.nc").write_bytes(damaged)
            assert re.search("cut short or damaged|cannot be read as netCDF", refusal("bad.nc"))


@pytest.mark.parametrize("dtype", ["i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f4", "f8"])
def test_default_fills_are_gaps(read, dtype):
    with netCDF4.Dataset("a.nc", "w") as file:
        file.createDimension("time", N)
        variable = file.createVariable("x", dtype, ["time"])
        variable[:GAP[0]], variable[GAP[-1] + 1:] = WHOLE[:GAP[0]], WHOLE[GAP[-1] + 1:]
    same(read("a.nc"), with_gap(WHOLE))


@pytest.mark.parametrize("dtype, mark, attributes", [
    ("i2", -5, {"fill": -5}),
    ("f4", 1e20, {"missing_value": 1e20}),
    ("f4", -9.99, {"missing_value": "-9.99"}),
    ("i2", -2, {"missing_value": np.int16([-1, -2])}),
    ("i2", 121, {"valid_range": np.int16([0, 120])}),
    ("f8", -0.5, {"valid_min": 0.0}),
    ("i2", 121, {"valid_max": np.int16(120), "scale_factor": 10.0}),
    ("i2", 121, {"valid_range": np.float32([0, 1200]), "scale_factor": 10.0}),  # in unpacked units
], ids=str)
@pytest.mark.filterwarnings("ignore")
def test_marks_and_valid_ranges_apply_before_unpacking(read, dtype, mark, attributes):
    with netCDF4.Dataset("a.nc", "w", format="NETCDF3_CLASSIC") as file:
        add(file, "x", "time", np.where(np.isnan(with_gap(WHOLE)), mark, WHOLE), dtype, **attributes)
    same(read("a.nc"), with_gap(WHOLE) * attributes.get("scale_factor", 1))


@pytest.mark.parametrize("bits", [8, 16])
def test_unsigned_values_and_their_marks(read, bits):
    middle = 2 ** (bits - 1)
    values = WHOLE + middle - 60
    values[7] = middle + 1  # the bits of the default fill
    with netCDF4.Dataset("a.nc", "w", format="NETCDF3_CLASSIC") as file:
        signed = f"i{bits // 8}"
        add(file, "x", "time", values.astype(f"u{bits // 8}").view(signed), signed, _Unsigned="true")
        values[GAP] = 2 * middle - 1
        add(file, "y", "time", values.astype(f"u{bits // 8}").view(signed), signed, _Unsigned="true",
            valid_range=np.array([0, -2], signed))
    assert read("a.nc", column="x").values[7] == middle + 1
    same(read("a.nc", column="y"), with_gap(values))


@pytest.mark.parametrize("units, calendar, step, dtype, dt", [
    ("days since 0001-01-01", "noleap", 1, "f8", 86400),
    ("months since 1960-01-01", "360_day", 1, "f4", 30 * 86400),
    ("Minutes since 2020-03-01T12:00:00Z", "standard", 15, "i4", 900),
    ("nanoseconds since 1970-01-01", "proleptic_gregorian", 100, "i8", 1e-7),
    ("fortnights since 2000-01-01", "standard", 2, "i4", 2),
])
def test_units_of_time(read, units, calendar, step, dtype, dt):
    start = 1_700_000_000_000_000_001 if dtype == "i8" else 0
    with netCDF4.Dataset("a.nc", "w") as file:
        add(file, "valid", "valid", start + step * np.delete(np.arange(N), GAP), dtype, units=units, calendar=calendar)
        add(file, "x", "valid", np.delete(NOISE, GAP))
    same(read("a.nc"), with_gap(NOISE), dt=dt)


@pytest.mark.parametrize("engine", ["netcdf4", "h5netcdf", "scipy"])
def test_working_days_from_xarray(read, engine):
    days = np.busday_offset("2001-01-01", np.arange(N)).astype("M8[ns]")
    xr.Dataset({"x": ("date", NOISE)}, {"date": days}).to_netcdf("a.nc", engine=engine)
    same(read("a.nc"), NOISE, dt=86400)


def test_times_in_groups_and_beside_a_dimension(read):
    hours = np.delete(np.arange(N), GAP)
    with netCDF4.Dataset("a.nc", "w") as file:
        add(file, "time", "time", np.arange(len(hours)), units="seconds since 2000-01-01")
        add(file.createGroup("above"), "x", "time", NOISE[:len(hours)])
        own = file.createGroup("own")
        add(own, "epoch", "obs", hours, units="hours since 2000-01-01")
        add(own, "x", "obs", NOISE[hours])
    same(read("a.nc", column="above/x"), NOISE[:len(hours)])
    same(read("a.nc", column="/own/x"), with_gap(NOISE), dt=3600)
    same(read("a.nc", column="own/x", time="none"), NOISE[hours])


def test_ages_run_backwards(read, refusal):
    with netCDF4.Dataset("a.nc", "w") as file:
        add(file, "level", "level", 20 * np.arange(N), units="years BP")
        add(file, "x", "level", NOISE)
        add(file, "depth", "depth", np.arange(N), units="m")
        add(file, "y", "depth", NOISE)
    same(read("a.nc", column="x"), NOISE[::-1], dt=20)
    assert "set direction" in refusal("a.nc", column="y")


@pytest.mark.parametrize("dimensions", ["station time", "time station"])
def test_a_numbered_series_runs_along_time(read, refusal, dimensions):
    with netCDF4.Dataset("a.nc", "w") as file:
        add(file, "x", dimensions, STATIONS if dimensions.startswith("station") else STATIONS.T)
    same(read("a.nc", column="x:2"), STATIONS[1])
    assert advised_place(refusal("a.nc")) == {"station": 1}
    assert "no series number 4" in refusal("a.nc", column="x:4")


def test_times_of_two_dimensions(read):
    with netCDF4.Dataset("a.nc", "w") as file:
        add(file, "x", "lead time", STATIONS)
        add(file, "valid", "lead time", np.outer([1, 2, 3], np.arange(N)), units="hours since 2000-01-01")
    same(read("a.nc", column="x:2", time="valid"), STATIONS[1], dt=7200)


def test_times_out_of_order_are_sorted_when_named(read, refusal):
    order = np.r_[0:10, 11, 10, 12:N]
    with netCDF4.Dataset("a.nc", "w") as file:
        add(file.createGroup("run"), "time", "time", order)
        add(file["run"], "x", "time", NOISE[order])
    assert "set time to run/time" in refusal("a.nc")
    same(read("a.nc", time="run/time"), NOISE)


def test_one_time_of_many_stations_is_no_series(read, refusal):
    with netCDF4.Dataset("a.nc", "w") as file:
        add(file, "x", "time station", [NOISE])
    assert "set time to station" in refusal("a.nc")
    same(read("a.nc", time="station"), NOISE)


@pytest.mark.parametrize("version", ["NETCDF3_CLASSIC", "NETCDF4"])
@pytest.mark.parametrize("name", ["http://localhost/a.nc", "[mode=zarr]file:/a.nc#mode=bytes", "a\\b?.nc"])
def test_a_path_is_never_a_url(longtau, name, version):
    with netCDF4.Dataset("a.nc", "w", format=version) as file:
        add(file, "x", "time", NOISE)
    (longtau.folder / name).parent.mkdir(parents=True, exist_ok=True)
    (longtau.folder / "a.nc").rename(longtau.folder / name)
    assert "dfa" in longtau("analyze", name, "--experiment").stdout


def test_fill_properties_and_unwritten_storage_of_hdf5(read):
    rain = np.maximum(NOISE, 0)
    with h5py.File("a.h5", "w") as file:
        for name, options in {"marked": {"fillvalue": -1234}, "chunked": {"chunks": (10,)}}.items():
            dataset = file.create_dataset(name, (N,), "f4", **options)
            dataset[:GAP[0]], dataset[GAP[-1] + 1:] = rain[:GAP[0]], rain[GAP[-1] + 1:]
        file.create_dataset("dry", data=rain, fillvalue=0, chunks=(16,), compression="gzip")
        file["limited"] = np.where(np.isnan(with_gap(rain)), 9, rain)
        file["limited"].attrs["valid_max"] = 8
    for name in ["marked", "chunked", "limited"]:
        same(read("a.h5", column=name), with_gap(rain))
    same(read("a.h5", column="dry"), rain)


def test_times_of_plain_hdf5(read):
    rows = np.delete(np.arange(N), GAP)
    with h5py.File("a.h5", "w") as file:
        file["t"] = np.arange(len(rows))
        file["run/time"], file["run/x"] = rows[:, None] / 4, STATIONS[:, rows]
        file["text/time"], file["text/x"] = (np.datetime64("2020-01-01T00:00") + rows).astype("S"), NOISE[rows]
        file["scaled/clock"], file["scaled/x"] = 2.0 * rows, NOISE[rows]
        file["scaled/clock"].make_scale()
        file["scaled/table"] = STATIONS.T[rows]
        for name in ["scaled/x", "scaled/table"]:
            file[name].dims[0].attach_scale(file["scaled/clock"])
    same(read("a.h5", column="run/x:3"), with_gap(STATIONS[2]), dt=0.25)
    same(read("a.h5", column="text/x"), with_gap(NOISE), dt=60)
    same(read("a.h5", column="scaled/x"), with_gap(NOISE), dt=2)
    same(read("a.h5", column="scaled/table:2"), with_gap(STATIONS[1]), dt=2)


@pytest.mark.parametrize("netcdf", [False, True])
def test_a_missing_filter_is_named(refusal, netcdf):
    with h5py.File("a.h5", "w") as file:
        dataset = file.create_dataset("x", (N,), "f8", chunks=(N,), compression=40123, allow_unknown_filter=True)
        dataset.id.write_direct_chunk((0,), NOISE.tobytes())
        if netcdf:
            file.attrs["_NCProperties"] = np.bytes_("version=2")
    assert re.search(r"filter .*40123.*HDF5_PLUGIN_PATH", refusal("a.h5"))


@pytest.mark.parametrize("dtype", ["?", "i1", ">u2", "<i4", ">i8", "<u8", "<f2", ">f2", ">f4", "<f8", ">f8", "g"])
def test_every_real_dtype_of_npy(read, dtype):
    values = {"b": NOISE > 0, "u": WHOLE, "i": WHOLE - 60, "f": with_gap(NOISE)}[np.dtype(dtype).kind].astype(dtype)
    np.save("a.npy", values)
    same(read("a.npy"), values)


@pytest.mark.parametrize("order, version", [("C", (1, 0)), ("F", (2, 0)), ("F", (3, 0))])
def test_tables_of_npy(read, refusal, order, version):
    rows = np.delete(np.arange(N), GAP)
    with open("a.npy", "wb") as file:
        np.lib.format.write_array(file, np.array(np.column_stack([rows / 2, *STATIONS[:, rows]]), order=order), version)
    same(read("a.npy", column="3"), with_gap(STATIONS[1]), dt=0.5)
    same(read("a.npy", column="4", time="none"), STATIONS[2, rows])
    assert "column" in refusal("a.npy") and "numbers" in refusal("a.npy", column="x")


def test_arrays_that_hold_a_table_are_judged_as_one(read, refusal):
    track, frame = np.repeat(np.arange(3), N), np.tile(np.arange(N), 3)
    xr.Dataset({"x": ("obs", STATIONS.ravel()), "station": ("obs", track)}).to_netcdf("a.nc")
    with h5py.File("a.h5", "w") as file:
        file["x"], file["particle"], file["frame"] = STATIONS.ravel(), track, frame
    for name, label in {"a.nc": "station", "a.h5": "particle"}.items():
        assert f"--where {label}=0" in refusal(name, column="x")
        same(read(name, column="x", where={label: 1}), STATIONS[1])
    for first in (track, frame):
        np.save("a.npy", np.column_stack([first, STATIONS.ravel()]))
        assert "several series" in refusal("a.npy", column="2")
    np.save("a.npy", np.column_stack([np.arange(N), NOISE])[::-1])
    same(read("a.npy", column="2"), NOISE)
    xr.Dataset({"x": ("obs", NOISE[::-1]), "chronology": ("obs", np.arange(N), {"units": "yr B.P."})}).to_netcdf("b.nc")
    same(read("b.nc"), NOISE)


def test_events_keep_their_nanoseconds(read):
    intervals = 10 * RANDOM.integers(1, 20, N)  # all below the 256 ns between doubles of that size
    times = 1_700_000_000_000_000_000 + np.cumsum([0, *intervals])
    for values, unit in [(times, 1), (times.astype("M8[ns]"), 1e-9)]:
        np.save("a.npy", values)
        np.testing.assert_allclose(read("a.npy", kind="times").values, unit * intervals, rtol=1e-6)


@pytest.mark.parametrize("values, cause", [
    (NOISE + 1j, "a.real"), (np.zeros(N, "f8,i4"), "records"), (np.array([1, None]), "astype"),
    (np.array(3.0), "single value"), (np.zeros(0), "no values"), (STATIONS, "not clear which dimension is time")])
def test_npy_that_is_no_series(refusal, values, cause):
    np.save("a.npy", values)
    assert cause in refusal("a.npy", **({"column": "1"} if values.ndim == 2 else {}))


@pytest.mark.parametrize("damage, cause", [
    (lambda data: data[:-3], "1597 of the 1600 bytes"), (lambda data: data[:40], "within its header"),
    (lambda data: data + data, "more than once"), (lambda data: data.replace(b"200,", b"-20,"), "shape")])
def test_damaged_npy(longtau, refusal, damage, cause):
    np.save("a.npy", NOISE)
    (longtau.folder / "a.npy").write_bytes(damage((longtau.folder / "a.npy").read_bytes()))
    assert cause in refusal("a.npy")


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_utf16(longtau, read, refusal, encoding):
    # Long enough for pairs of surrogates to straddle the pieces in which the file is read.
    rows = "".join(f"{i}\t{x!r}\tx{'𝜏' * 400}\r\n" for i, x in enumerate(NOISE.tolist()))
    data = f"\ufeffZeit\tWärme °C\tNotiz\r\n{rows}".encode(encoding)
    (longtau.folder / "a.txt").write_bytes(data)
    same(read("a.txt", column="Wärme °C"), NOISE)
    (longtau.folder / "a.txt").write_bytes(data[:-1])
    assert f"a.txt:{N + 1}: this is not UTF-16" in refusal("a.txt", column="2")


def zipped(*names):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name in names:
            archive.writestr(name, "<x/>" * 50)
    return data.getvalue()


def test_other_formats_are_named_with_a_way_through(longtau, refusal):
    text = "\n".join(map(str, NOISE)).encode()
    scipy.io.savemat("mat", {"x": NOISE}, appendmat=False)
    with sqlite3.connect("db") as database:
        database.execute("create table series (x)")
    files = {"gz": gzip.compress(text), "bz2": bz2.compress(text), "xz": lzma.compress(text), "npz": zipped("x.npy"),
             "xlsx": zipped("[Content_Types].xml", "_rels/.rels", "xl/workbook.xml"), "raw": bytes(8) + NOISE.tobytes(),
             "parquet": b"PAR1\x15\x04\x15\x00" + NOISE.tobytes() + b"PAR1"}
    for name, data in files.items():
        (longtau.folder / name).write_bytes(data)
    expected = {"mat": "Matlab.*-v7.3", "db": "SQLite.*-csv", "gz": "gzip -dc", "bz2": "bzip2 -dc", "xz": "xz -dc",
                "npz": "unzip", "xlsx": "Excel.*CSV", "raw": "binary.*CSV", "parquet": "Parquet.*CSV"}
    for name, pattern in expected.items():
        assert re.search(pattern, refusal(name)), name


def test_binary_input_through_a_pipe(longtau):
    def piped(name):
        return subprocess.run([PROGRAM, "analyze", "-", "--experiment"], input=(longtau.folder / name).read_bytes(),
                              capture_output=True)

    np.save("a.npy", NOISE)
    for version in ["NETCDF3_CLASSIC", "NETCDF4"]:
        with netCDF4.Dataset(version, "w", format=version) as file:
            add(file, "x", "time", NOISE)
    assert piped("a.npy").returncode == 0 and piped("NETCDF3_CLASSIC").returncode == 0
    assert b"save the data to a file" in piped("NETCDF4").stderr


def reads_so_far():
    """The calls of read() by this process and the children that it has waited for."""
    with open("/proc/self/io") as counts:
        return int(re.search(r"syscr: (\d+)", counts.read())[1])


@pytest.mark.parametrize("version", ["HDF5", "NETCDF4", "NETCDF3_CLASSIC"])
def test_a_sweep_over_the_variables_of_a_file_does_not_list_them_at_every_point(longtau, version):
    def reads(count):
        series = {f"run{i}": NOISE + i for i in range(count)}
        if version == "HDF5":
            with h5py.File("many.dat", "w") as file:
                file.update(series)
        else:
            # Long attributes make the header of netCDF 3 take many reads.
            variables = {name: ("time", values, {"history": "x" * 8000}) for name, values in series.items()}
            xr.Dataset(variables).to_netcdf("many.dat", format=version)
        text = yaml.safe_dump({"model": {"type": "data", "file": "many.dat"}, "sweep": {"model.column": list(series)},
                               "analyses": {"moments": {}}})
        before = reads_so_far()
        output = longtau.run(text, "--overwrite")
        used = reads_so_far() - before
        with h5py.File(output) as result:
            assert result["moments_mean"][()] == pytest.approx(NOISE.mean() + np.arange(count))
        return used

    few, many = reads(25), reads(100)
    assert many < 5 * few
