"""The keyboard on Wayland: portals on GNOME and KDE, and wtype on sway and its relatives."""

import shutil
import subprocess
import threading
import time
from collections.abc import Mapping
from contextlib import closing

from sayso import places
from sayso.desktop.chords import Chord
from sayso.desktop.keyboard import CANCEL, Keyboard, OnKey, OnProblem
from sayso.desktop.portal import FAILURES, PortalSession
from sayso_engines.errors import Code, SaysoError

NO_HOTKEYS = (
    "This desktop gives Sayso no hotkeys. In its keyboard settings, bind a key to the command: "
    "sayso dictate toggle"
)
_PURPOSES = {"dictate": "Dictate", "stop": "Stop speaking", "read": "Read the selection aloud"}
_KEYBOARD, _UNTIL_REVOKED = 1, 2
_SHIFT, _INSERT = 0xFFE1, 0xFF63
# Wayland does not say which keys are down.
_RELEASE_SECONDS = 0.15


class WaylandKeyboard(Keyboard):
    has_primary_selection = True

    def __init__(self, on_key: OnKey, on_problem: OnProblem) -> None:
        super().__init__(on_key, on_problem)
        self._bound: Mapping[str, Chord] = {}

    def bind(self, hotkeys: Mapping[str, Chord]) -> None:
        # A portal's shortcuts last, so Escape cannot be borrowed for a moment.
        wanted = {name: chord for name, chord in hotkeys.items() if name != CANCEL}
        if wanted != self._bound:
            self._bound = wanted
            if wanted:
                threading.Thread(
                    target=self._run, args=[wanted], name="hotkeys", daemon=True
                ).start()

    def wait_for_release(self) -> None:
        time.sleep(_RELEASE_SECONDS)

    def type_text(self, text: str) -> bool:
        """wtype brings a keymap of its own. The text goes by pipe, where others cannot see it."""
        if not (wtype := shutil.which("wtype")):
            return False
        # The pause lets the focused program take up the new keymap before the first key.
        typed = subprocess.run(
            [wtype, "-s", "60", "-"], input=text.encode(), capture_output=True, check=False
        )
        return typed.returncode == 0

    def press_paste(self) -> None:
        permission = places.state_file("portal-permission")
        earlier = {"restore_token": ("s", permission.read_text())} if permission.exists() else {}
        try:
            with closing(PortalSession("RemoteDesktop")) as portal:
                wanted = {"types": ("u", _KEYBOARD), "persist_mode": ("u", _UNTIL_REVOKED)}
                portal.request("SelectDevices", "o", portal.handle, **wanted, **earlier)
                if token := portal.request("Start", "os", portal.handle, "").get("restore_token"):
                    places.write_whole(permission, token)
                # A dialog may have had the focus.
                time.sleep(0.1 if earlier else 0.5)
                for key, down in ((_SHIFT, 1), (_INSERT, 1), (_INSERT, 0), (_SHIFT, 0)):
                    portal.call("NotifyKeyboardKeysym", "oa{sv}iu", portal.handle, {}, key, down)
                time.sleep(0.1)
        except FAILURES:
            raise SaysoError(
                Code.FAILED,
                "Sayso may not type here. On GNOME or KDE allow remote interaction when asked; "
                "elsewhere install wtype.",
            ) from None

    def _run(self, hotkeys: Mapping[str, Chord]) -> None:
        shortcuts = [
            (
                name,
                {
                    "description": ("s", _PURPOSES[name]),
                    "preferred_trigger": ("s", _trigger(chord)),
                },
            )
            for name, chord in hotkeys.items()
        ]
        try:
            with closing(PortalSession("GlobalShortcuts")) as portal:
                bound = portal.request("BindShortcuts", "oa(sa{sv})s", portal.handle, shortcuts, "")
                self._on_problem(None if bound.get("shortcuts") else NO_HOTKEYS)
                for signal in portal.signals():
                    if self._bound is not hotkeys:
                        return
                    if (
                        signal
                        and signal[0] in ("Activated", "Deactivated")
                        and signal[1][0] == portal.handle
                    ):
                        self._on_key(signal[1][1], signal[0] == "Activated")
        except FAILURES:
            self._on_problem(NO_HOTKEYS)


def _trigger(chord: Chord) -> str:
    modifiers = sorted("LOGO" if name == "super" else name.upper() for name in chord.modifiers)
    is_function_key = chord.key[0] == "f" and len(chord.key) > 1
    return "+".join([*modifiers, chord.key.upper() if is_function_key else chord.key])
