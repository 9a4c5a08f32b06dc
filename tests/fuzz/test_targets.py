"""The fuzzer's targets work, and can find a fault. Only the last test needs atheris."""

import os
import shutil
import subprocess
import sys
from random import Random

import pytest

from scriptdbg_protocol import schema
from tools.fuzz.target import ROOT, names, prepared

MUTATIONS = 150
QUICK_SEEDS = 12


def tried(target, count):
    """The refusal of each of so many changed seeds."""
    random = Random(1)
    for _ in range(count):
        data = random.choice(target.seeds)
        yield target.check(target.mutate(data, random) if target.mutate else data[1:])


@pytest.mark.parametrize("name", names())
def test_a_target_accepts_samples(name, tmp_path):
    with prepared(name, tmp_path) as target:
        assert None in [target.check(each) for each in target.seeds[:QUICK_SEEDS]]
        assert any(any(ROOT.glob(each)) for each in target.covers)


@pytest.mark.slow
@pytest.mark.parametrize("name", sorted(set(names()) - {"dap_requests"}))
def test_a_target_takes_all_its_samples_and_refuses_some_changed_ones(name, tmp_path):
    with prepared(name, tmp_path) as target:
        for each in target.seeds:
            target.check(each)
        assert any([*tried(target, MUTATIONS)])


def test_changed_samples_find_a_check_that_was_taken_out(tmp_path, monkeypatch):
    with prepared("snapshots", tmp_path) as target:
        monkeypatch.setattr(schema, "_expect", lambda wanted, value: value)
        with pytest.raises((TypeError, AttributeError)):
            list(tried(target, MUTATIONS))


@pytest.mark.slow
def test_the_command_finds_a_planted_fault(tmp_path):
    pytest.importorskip("atheris")
    shutil.copytree(ROOT / "protocol", tmp_path / "planted")
    path = tmp_path / "planted/scriptdbg_protocol/frames.py"
    path.write_text(path.read_text().replace("channel >= len(Channel)", "channel > 255"))
    done = subprocess.run(
        [sys.executable, "-m", "tools.fuzz", "frames", "--seconds=5", f"--out={tmp_path}"],
        cwd=ROOT,
        env=os.environ | {"PYTHONPATH": str(tmp_path / "planted")},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 1
    [report] = tmp_path.glob("frames/findings/ValueError-frames-*.txt")
    assert "is not a valid Channel" in report.read_text()
    assert str(report.with_suffix("")) in done.stdout
