"""The batch script on a real SLURM: one node, on loopback, with all its state in a scratch folder."""
import contextlib
import getpass
import os
import re
import socket
import subprocess
import tempfile
from pathlib import Path

import h5py
import pytest
from conftest import ENVIRONMENT, PROGRAM, ROOT
from sweeps import MEDIUM, contents, status, wait_until

SETTINGS = """
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
SlurmUser={user}
SlurmdUser={user}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthType=auth/munge
AuthInfo=socket={folder}/munge.sock,cred_expire=5
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
SchedulerParameters=sched_interval=1,batch_sched_delay=0
MailProg=/bin/true
ReturnToService=2
StateSaveLocation={folder}
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
SlurmctldLogFile={folder}/slurmctld.log
SlurmdLogFile={folder}/slurmd.log
NodeName={host} NodeAddr=127.0.0.1 CPUs=32
PartitionName=p Nodes=ALL Default=YES State=UP
"""
LAUNCHERS = {"mpirun": "mpirun", "srun": "srun --mpi=pmix"}


class Cluster:
    def __init__(self, folder):
        # Inside a job, mpirun is to learn its slots from SLURM.
        self.environment = {key: value for key, value in ENVIRONMENT.items()
                            if not key.startswith(("SLURM_", "SBATCH_", "OMPI_MCA_plm"))}
        self.environment.update(SLURM_CONF=f"{folder}/slurm.conf", LONGTAU=str(PROGRAM),
                                PATH=os.environ["PATH"] + ":/usr/sbin")

    def __call__(self, *command, check=True, cwd=None, **variables):
        done = subprocess.run(list(map(str, command)), env={**self.environment, **variables}, cwd=cwd, text=True,
                              capture_output=True, timeout=120)
        assert done.returncode == 0 or not check, done.stderr
        return done

    @contextlib.contextmanager
    def daemon(self, *command):
        process = subprocess.Popen(command, env=self.environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        try:
            yield
        finally:
            process.terminate()
            process.wait(60)

    def submit(self, longtau, name, *arguments, **variables):
        return self("sbatch", "--parsable", "--ntasks=2", f"--output={name}.log", ROOT / "slurm" / "longtau.sbatch",
                    "experiment.yaml", "-o", f"{name}.h5", *arguments, cwd=longtau.folder, **variables).stdout.strip()

    def ending(self, job):
        """Waits for a job to leave the queue, and returns its exit status and its restarts."""
        wait_until(lambda: job not in self("squeue", "-h", "-o", "%i").stdout.split(), seconds=180, pause=0.2)
        facts = self("scontrol", "show", "job", job).stdout
        return tuple(int(re.search(key + r"=(\d+)", facts)[1]) for key in (" ExitCode", "Restarts"))


def free_ports():
    with socket.create_server(("127.0.0.1", 0)) as first, socket.create_server(("127.0.0.1", 0)) as second:
        return first.getsockname()[1], second.getsockname()[1]


@pytest.fixture(scope="module")
def slurm():
    # Not pytest's folder: the path of a socket must be short, and munged wants it open to all.
    with tempfile.TemporaryDirectory() as folder, contextlib.ExitStack() as daemons:
        os.chmod(folder, 0o755)
        cluster = Cluster(folder)
        Path(folder, "slurm.conf").write_text(SETTINGS.format(
            host=socket.gethostname().split(".")[0], ports=free_ports(), user=getpass.getuser(), folder=folder))
        cluster("mungekey", "--create", f"--keyfile={folder}/munge.key")
        files = [f"--{kind}-file={folder}/munge.{kind}" for kind in ("key", "pid", "log", "seed")]
        daemons.enter_context(cluster.daemon("munged", "--foreground", f"--socket={folder}/munge.sock", *files))
        wait_until(Path(folder, "munge.sock").exists)
        daemons.enter_context(cluster.daemon("slurmctld", "-D"))
        daemons.enter_context(cluster.daemon("slurmd", "-D"))
        wait_until(lambda: cluster("sinfo", "-h", "-o", "%t", check=False).stdout.strip() == "idle", pause=0.1)
        yield cluster
        cluster("scancel", "--partition=p")
        wait_until(lambda: not cluster("squeue", "-h").stdout, pause=0.2)


def test_the_script_requeues_until_done_or_stalled(longtau, slurm):
    """The jobs run side by side, since SLURM holds each one back for some seconds after a requeue."""
    longtau.write("experiment.yaml", MEDIUM.replace("3e5", "1e6"))
    longtau("run", "experiment.yaml", "-o", "undisturbed.h5")
    stalled = slurm.submit(longtau, "stalled", "--time-limit", "1e-12", LONGTAU_STALLS="2")
    jobs = {}
    for name, launcher in LAUNCHERS.items():
        jobs[name] = slurm.submit(longtau, name, LONGTAU_LAUNCHER=launcher)
        wait_until(lambda: status(longtau, f"{name}.h5")["points_done"] > 0)
        slurm("scancel", "--batch", "--signal=USR1", jobs[name])

    for name, job in jobs.items():
        ending, log = slurm.ending(job), (longtau.folder / f"{name}.log").read_text()
        assert ending == (0, 1) and "carries on" in log and "already stored" in log, log
        assert contents(longtau.folder / f"{name}.h5") == contents(longtau.folder / "undisturbed.h5")
        with h5py.File(longtau.folder / f"{name}.h5") as file:
            assert file["state"].attrs["workers"] == "2"
        assert [path.name for path in longtau.folder.glob(f"{name}.h5*")] == [f"{name}.h5"]
    assert slurm.ending(stalled) == (1, 1)
    assert "giving up after 2 runs" in (longtau.folder / "stalled.log").read_text()


def test_plain_srun_is_refused(longtau, slurm):
    longtau.write("experiment.yaml", MEDIUM)
    done = slurm("srun", "-n", 2, PROGRAM, "run", "experiment.yaml", cwd=longtau.folder, check=False)
    assert done.returncode == 2 and "srun --mpi=pmix" in done.stderr
    assert not list(longtau.folder.glob("experiment.h5*"))
