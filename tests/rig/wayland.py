"""A headless sway, and a session bus with a stand-in for the desktop portals."""

import os
import subprocess
import tempfile
import threading
from contextlib import contextmanager, suppress
from pathlib import Path

from jeepney import DBusAddress, HeaderFields, MessageType, new_method_return, new_signal
from jeepney.bus_messages import message_bus
from jeepney.io.blocking import open_dbus_connection

from tests.rig import background, until

NOBODY = 65534
PORTAL_PATH = "/org/freedesktop/portal/desktop"


@contextmanager
def sway():
    """Gives the variables that point a program at it. It has no XWayland and no portals."""
    with tempfile.TemporaryDirectory(prefix="sayso-sway-") as folder:
        Path(folder, "config").write_text("xwayland disable\n")
        private = {"PATH": os.environ["PATH"], "HOME": folder, "XDG_RUNTIME_DIR": folder}
        private |= {
            "WLR_BACKENDS": "headless",
            "WLR_RENDERER": "pixman",
            "WLR_LIBINPUT_NO_DEVICES": "1",
        }
        # It does not run as root.
        user = {} if os.getuid() else {"user": NOBODY, "group": NOBODY, "extra_groups": []}
        if user:
            os.chown(folder, NOBODY, NOBODY)
        with background("sway", "-c", f"{folder}/config", env=private, **user):
            socket = until(lambda: next(Path(folder).glob("wayland-?"), None))
            yield {
                "WAYLAND_DISPLAY": str(socket),
                "QT_QPA_PLATFORM": "wayland",
                "XDG_RUNTIME_DIR": folder,
                "DBUS_SESSION_BUS_ADDRESS": "disabled:",
            }


class Portals:
    """It grants everything, and notes each call."""

    def __init__(self, address):
        self.variables, self.calls = {"DBUS_SESSION_BUS_ADDRESS": address}, []
        self._bus = open_dbus_connection(address)
        self._bus.send_and_get_reply(message_bus.RequestName("org.freedesktop.portal.Desktop"))
        threading.Thread(target=self._serve, daemon=True).start()

    def signal(self, member, shortcut):
        emitter = DBusAddress(PORTAL_PATH, interface="org.freedesktop.portal.GlobalShortcuts")
        self._bus.send(new_signal(emitter, member, "osta{sv}", ("/session", shortcut, 0, {})))

    def called(self, method):
        return [body for name, body in self.calls if name == method]

    def _serve(self):
        with suppress(OSError):
            while True:
                if (message := self._bus.receive()).header.message_type == MessageType.method_call:
                    self._answer(message)

    def _answer(self, call):
        fields = call.header.fields
        self.calls.append((method := fields[HeaderFields.member], call.body))
        self._bus.send(new_method_return(call))
        if isinstance(call.body[-1], dict) and "handle_token" in call.body[-1]:
            sender = fields[HeaderFields.sender][1:].replace(".", "_")
            path = f"{PORTAL_PATH}/request/{sender}/{call.body[-1]['handle_token'][1]}"
            results = {"session_handle": ("s", "/session"), "restore_token": ("s", "granted")}
            if method == "BindShortcuts":
                results["shortcuts"] = ("a(sa{sv})", call.body[1])
            emitter = DBusAddress(path, interface="org.freedesktop.portal.Request")
            self._bus.send(new_signal(emitter, "Response", "ua{sv}", (0, results)))


@contextmanager
def portals():
    with tempfile.TemporaryDirectory() as folder:
        config = Path(folder, "bus.conf")
        config.write_text(
            f"<busconfig><listen>unix:path={folder}/bus</listen><policy context='default'>"
            "<allow send_destination='*' eavesdrop='true'/><allow eavesdrop='true'/>"
            "<allow own='*'/></policy></busconfig>"
        )
        with background(
            "dbus-daemon",
            f"--config-file={config}",
            "--print-address",
            stdout=subprocess.PIPE,
            text=True,
        ) as bus:
            yield Portals(bus.stdout.readline().strip())
