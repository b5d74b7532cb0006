"""Downloads that go wrong, a full disk, and processes that collide or are killed."""

import json
import random
import subprocess
import sys
import time

import pytest

from sayso import places, settings, tokens
from sayso.history import History
from sayso.problems import Problems
from tests.rig.hub import mock_hub
from tests.rig.product import VOICE, Sayso

WRITER = """
from sayso import settings, tokens
from sayso.history import History
from sayso.problems import Problems
history = History(settings.Settings, Problems())
print(flush=True)
for number in range(10**6):
    settings.save(("vocabulary",), [str(number)] * 50)
    tokens.agent_token(f"agent {number % 20}")
    tokens.rotate()
    history.add("speech", "a", "text " * 2000)
"""


@pytest.fixture
def hub(library):
    with mock_hub() as hub:
        hub.offer(
            "someone/ready", {path.name: path for path in (library / "models/tiny").iterdir()}
        )
        yield hub


@pytest.fixture
def sayso(hub, tmp_path):
    return Sayso(
        tmp_path / "home", tmp_path / "models", hub.variables | {"HF_HUB_DOWNLOAD_TIMEOUT": "1"}
    )


def installed(sayso):
    return [
        line.split()[0] for line in sayso.run("models").stdout.splitlines() if "installed" in line
    ]


@pytest.mark.parametrize("fault", ["truncated", "stalled", "refused"])
def test_a_bad_download_is_never_taken_for_a_model_and_retries_cleanly(sayso, hub, tmp_path, fault):
    """Field fault 28. tests/app/test_library.py has the corrupt and the killed download."""
    hub.faults["model.bin"] = fault
    refused = sayso.run("models", "get", "someone/ready", check=False)
    assert (refused.returncode, "Could not download" in refused.stderr, installed(sayso)) == (
        4,
        True,
        [],
    )

    hub.faults.clear()
    sayso.run("models", "get", "someone/ready")
    assert (installed(sayso), list(tmp_path.rglob("*.work"))) == (["someone/ready"], [])


def test_two_installs_at_once_download_it_once(sayso, hub):
    with (
        sayso.spawn("models", "get", "someone/ready") as first,
        sayso.spawn("models", "get", "someone/ready") as second,
    ):
        assert (first.wait(90), second.wait(90)) == (0, 0)
    assert (
        sum(method == "GET" and path.endswith("model.bin") for method, path, _ in hub.requests) == 1
    )


def test_damage_that_keeps_the_size_is_named_and_repaired(sayso, tmp_path):
    sayso.run("models", "get", "someone/ready")
    with (tmp_path / "models/models/someone%2Fready/model.bin").open("r+b") as file:
        file.write(b"\xff" * 64)
    sound = tmp_path / "a.au"
    sound.write_bytes(b".snd\0\0\0\x18\0\0\x10\0\0\0\0\1\0\0\x1f\x40\0\0\0\1" + bytes(4096))

    refused = sayso.run("transcribe", sound, "--model", "someone/ready", check=False)
    assert "damaged. Repair it with: sayso models get someone/ready" in refused.stderr
    sayso.run("models", "get", "someone/ready")
    sayso.run("transcribe", sound, "--model", "someone/ready")


def test_a_full_disk_loses_nothing(sayso, tmp_path):
    (disk := tmp_path / "disk").mkdir()
    script = f"""
        mount -t tmpfs -o size=2m tmpfs {disk}
        export SAYSO_HOME={disk}/home SAYSO_MODELS={disk}/models
        $0 token; echo 'speed = 2' > $SAYSO_HOME/settings.toml
        $0 models get someone/ready; find {disk} -name '*.work'
        cat /dev/zero > {disk}/filler 2>/dev/null; $0 token --rotate; $0 token; ls -A $SAYSO_HOME
    """
    command = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, sayso.program]
    done = subprocess.run(command, env=sayso.environment, capture_output=True, text=True)

    before, after, *files = done.stdout.split()
    assert (before, done.stderr.count("No space left")) == (after, 2), done.stderr
    assert "Traceback" not in done.stderr
    assert set(files) <= {"settings.toml", "tokens.json", "tokens.lock"}


def test_a_kill_at_any_moment_leaves_every_file_whole():
    chance, problems = random.Random(0), Problems()
    for _ in range(12):
        with subprocess.Popen([sys.executable, "-c", WRITER], stdout=subprocess.PIPE) as writer:
            writer.stdout.readline()
            time.sleep(chance.uniform(0.05, 0.25))
            writer.kill()
        settings.save(("speed",), 2)
        assert len(settings.load().vocabulary) in (0, 50)
        assert tokens.rotate() == tokens.owner_token()
        History(settings.Settings, problems).search("text")
        assert problems.current() == {}
    assert History(settings.Settings, problems).search("text")


def test_old_history_goes(monkeypatch):
    history = History(settings.Settings, Problems())
    history.add("speech", "a", "ancient")
    assert history.search("ancient")
    later = time.time() + 31 * 86400
    monkeypatch.setattr(time, "time", lambda: later)
    assert history.search("") == []
    assert b"ancient" not in places.state_file("history.db").read_bytes()


def test_the_doctor_passes_a_good_install_and_names_each_fix(library, sound_card, screen, tmp_path):
    sayso = Sayso(
        tmp_path / "home", library, screen.variables | {"HOME": str(tmp_path), "PATH": ""}
    )
    for name in [
        name for name in sayso.environment if name.startswith(("XDG_", "CLAUDE", "CODEX", "GEMINI"))
    ]:
        del sayso.environment[name]
    (sayso.home / "settings.toml").write_text(
        'model = "base"\nport = 0\n[hotkeys]\ndictate = "f7"\nstop = ""\nread = ""'
    )
    sayso.run("connect", "cursor", "--yes", "--no-bridge")
    report = sayso.run("doctor").stdout
    assert all(
        each in report
        for each in ("heard its own phrase", "there is one", "they are free", "Cursor")
    )

    sayso.run("token", "--agent", "cursor", "--rotate")
    (sayso.home / "settings.toml").write_text('model = "medium"')
    sayso.environment["PULSE_SERVER"] = "unix:"
    report = sayso.run("doctor", check=False).stdout
    for fix in ("sayso models get medium", "sayso connect cursor", "start the sound server", VOICE):
        assert fix in report
    secrets = json.loads((sayso.home / "tokens.json").read_text())
    assert not any(
        each in report for each in (secrets["owner"], secrets["agents"]["cursor"], str(tmp_path))
    )
