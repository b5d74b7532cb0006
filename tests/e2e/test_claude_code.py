"""The real Claude Code CLI: a pinned copy, with a scratch HOME and only loopback."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.rig import background, until
from tests.rig.product import CACHE
from tests.rig.screen import desktop

PACKAGE = "@anthropic-ai/claude-code@2.1.358"


@pytest.fixture(scope="module")
def claude_folder():
    prefix = CACHE / "clients" / PACKAGE.replace("/", "-")
    programs = prefix / "node_modules/.bin"
    if not (programs / "claude").exists():
        quietly = ("--silent", "--no-audit", "--no-fund", "--no-package-lock")
        subprocess.run(["npm", "install", "--prefix", prefix, *quietly, PACKAGE], check=True)
    return programs


def test_the_copied_command_connects(claude_folder, sayso, tmp_path):
    home = tmp_path / "claude-home"
    home.mkdir()
    isolated = ("--map-root-user", "--net", "sh", "-ec", 'ip link set lo up; exec "$0" "$@"')
    with desktop(tray=True) as screen:
        sayso.environment.update(screen.variables)
        command = ("unshare", *isolated, sayso.program, "--model", "tiny")
        with background(*command, env=sayso.environment) as app:
            until(lambda: (sayso.home / "instance.json").exists())
            until(lambda: screen.choose_from_tray("copy") or screen.clipboard())

            def claude_shell(line):
                path = os.pathsep.join(
                    [str(claude_folder), str(Path(shutil.which("node")).parent), os.defpath]
                )
                beside_app = ("nsenter", "-t", str(app.pid), "-U", "-n", "--preserve-credentials")
                command = [
                    *beside_app,
                    "env",
                    "-i",
                    f"HOME={home}",
                    f"PATH={path}",
                    "sh",
                    "-c",
                    line,
                ]
                return subprocess.check_output(
                    command, cwd=home, text=True, stdin=subprocess.DEVNULL
                )

            assert claude_shell("command -v claude").strip() == str(claude_folder / "claude")
            claude_shell(screen.clipboard())
            assert "sayso: http://127.0.0.1:5111/mcp (HTTP) - ✔ Connected" in claude_shell(
                "claude mcp list"
            ).replace("✓", "✔")
