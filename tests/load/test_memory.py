import pytest

from nearkin.common import memory
from nearkin.common.errors import InputError

GB = 2**30


@pytest.fixture
def confine(monkeypatch, write, tmp_path):
    def confine(groups, files):
        monkeypatch.delenv("SLURM_MEM_PER_NODE", raising=False)
        monkeypatch.setattr(memory, "_OWN_GROUPS", write(groups, "own"))
        monkeypatch.setattr(memory, "_ALL_GROUPS", tmp_path / "all")
        for name, limit in files.items():
            write(f"{limit}\n", f"all/{name}")

    return confine


@pytest.mark.parametrize(
    ("groups", "files"),
    [
        ("0::/\n", {"memory.max": GB}),
        ("0::/job/step\n", {"job/memory.max": GB, "job/step/memory.max": "max"}),
        ("5:cpu,cpuacct:/x\n4:memory:/docker/1f\n", {"memory/memory.limit_in_bytes": GB}),
    ],
    ids=["container", "job", "older container"],
)
def test_control_group_limits_memory(confine, groups, files):
    confine(groups, files)
    memory.require_memory(0.9 * GB, "The table")
    with pytest.raises(InputError, match=r"about 1.5 GB .* job or container may use 1.0 GB"):
        memory.require_memory(1.5 * GB, "The table")


@pytest.mark.parametrize(("granted", "limit"), [("512", "may use 0.5 GB"), ("0", "machine has")])
def test_slurm_grant_limits_memory(confine, monkeypatch, granted, limit):
    confine("0::/\n", {"memory.max": "max"})
    monkeypatch.setenv("SLURM_MEM_PER_NODE", granted)
    with pytest.raises(InputError, match=limit):
        memory.require_memory(2.0**60, "The table")
