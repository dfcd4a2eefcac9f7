"""The Slurm profile against a real one-node cluster on 127.0.0.1.

Opt in with NEARKIN_SLURM=1, as root, with Debian's slurmctld, slurmd and slurm-client. The executor
drops SLURM_CONF, so the test writes /etc/slurm/slurm.conf, and skips if there already is one.
"""

import os
import socket
import subprocess
import time
from pathlib import Path

import pytest
from project import DATA, Project, differing
from real_data import ROOT

CONF = Path("/etc/slurm/slurm.conf")
SETTINGS = """\
ClusterName=nearkin
SlurmctldHost={host}(127.0.0.1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthType=auth/none
CredType=cred/none
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SlurmUser=root
StateSaveLocation={folder}
SlurmdSpoolDir={folder}
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
SlurmctldLogFile={folder}/slurmctld.log
SlurmdLogFile={folder}/slurmd.log
JobCompType=jobcomp/filetxt
JobCompLoc={folder}/jobs.txt
SelectType=select/cons_tres
SlurmdParameters=config_overrides
NodeName={host} NodeAddr=127.0.0.1 CPUs=8 RealMemory=16000
PartitionName=all Nodes=ALL Default=YES State=UP
"""


@pytest.fixture
def slurm(tmp_path):
    if not os.environ.get("NEARKIN_SLURM") or CONF.exists():
        pytest.skip("needs NEARKIN_SLURM=1, on a machine with no slurm.conf")
    folder = tmp_path / "slurm"
    folder.mkdir()
    CONF.write_text(SETTINGS.format(host=socket.gethostname().partition(".")[0], folder=folder))
    daemons = []
    try:
        daemons += (subprocess.Popen([name, "-D"]) for name in ("slurmctld", "slurmd"))
        deadline = time.monotonic() + 60
        while subprocess.run(["sinfo", "-h", "-o", "%t"], capture_output=True).stdout != b"idle\n":
            assert time.monotonic() < deadline, "the node did not come up"
            time.sleep(0.5)
        yield folder
    finally:
        for daemon in daemons:
            daemon.terminate()
            daemon.wait()
        CONF.unlink()


def test_sharded_studies_on_slurm_equal_local_ones(slurm, tmp_path):
    wine = {"data": str(DATA / "wine.csv"), "target": "cultivar"}
    studies = {
        "knn": wine | {"task": "classify", "distances": "euclidean"},
        "kmeans": wine | {"task": "cluster"},
    }
    local, remote = Project(tmp_path / "local"), Project(tmp_path / "remote")
    local.run(studies)
    remote.run(
        {name: study | {"shards": 2} for name, study in studies.items()},
        *("--profile", ROOT / "workflow" / "profiles" / "slurm"),
        *("--slurm-status-command", "squeue", "--slurm-init-seconds-before-status-checks", "2"),
    )
    submitted = (slurm / "jobs.txt").read_text()
    assert submitted.count("JobState=COMPLETED") == submitted.count("JobId=") >= 6
    assert not differing(
        *(
            p.files("settings", "neighbours", "test", "trials_1.npz", "trials_2.npz")
            for p in (local, remote)
        )
    )
