"""scripts/install-packages, with stand-ins for the system's tools."""
import shutil
import subprocess

import pytest
from conftest import ROOT


def install(folder, user, tools, absent="libhwy-dev"):
    stand_ins = {
        "id": f"echo {user}",
        "dpkg-query": f'[ "$4" != {absent} ] && echo installed',
        "apt-get": f'echo "$*" >>{folder}/calls',
        **tools,
    }
    for name, body in stand_ins.items():
        (folder / name).write_text(f"#!/bin/sh\n{body}\n")
        (folder / name).chmod(0o755)
    for name in ("awk", "grep", "dirname", "env"):
        (folder / name).symlink_to(shutil.which(name))
    (folder / "calls").touch()
    done = subprocess.run([ROOT / "scripts/install-packages", "build"], env={"PATH": str(folder)}, capture_output=True,
                          text=True)
    return done, (folder / "calls").read_text().splitlines()


@pytest.mark.parametrize("user, tools", [(0, {}), (1000, {"sudo": 'exec "$@"'})])
def test_installs_only_what_is_missing(tmp_path, user, tools):
    done, calls = install(tmp_path, user, tools)
    assert done.returncode == 0
    assert calls[0].endswith("update") and calls[1].endswith("install -y --no-install-recommends libhwy-dev")


@pytest.mark.parametrize("tools", [{}, {"sudo": "exit 1"}])
def test_names_what_it_cannot_install(tmp_path, tools):
    done, calls = install(tmp_path, 1000, tools)
    assert (done.returncode, calls) == (1, []) and "apt-get install libhwy-dev\n" in done.stderr


def test_does_nothing_when_all_is_there(tmp_path):
    done, calls = install(tmp_path, 1000, {}, absent="nothing")
    assert (done.returncode, done.stderr, calls) == (0, "", [])
