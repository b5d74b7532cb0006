"""A session with one of the desktop portals, through which Wayland desktops grant things."""

import secrets
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from jeepney import DBusAddress, DBusErrorResponse, HeaderFields, MatchRule, new_method_call
from jeepney.auth import AuthenticationError
from jeepney.bus_messages import message_bus
from jeepney.io.blocking import open_dbus_connection
from jeepney.wrappers import unwrap_msg

_BUS_NAME, _PATH = "org.freedesktop.portal.Desktop", "/org/freedesktop/portal/desktop"
_ANSWER_SECONDS = 10
# The person may be reading a dialog.
_CONSENT_SECONDS = 300
# All that can go wrong, from no bus at all to a dialog that was dismissed.
FAILURES = (OSError, KeyError, ValueError, RuntimeError, AuthenticationError, DBusErrorResponse)


class PortalSession:
    def __init__(self, portal: str) -> None:
        self._interface = f"org.freedesktop.portal.{portal}"
        self._bus = open_dbus_connection()
        try:
            # Newer portals refuse a program outside a sandbox until it has given its name.
            with suppress(DBusErrorResponse):
                self._call(
                    "org.freedesktop.host.portal.Registry", "Register", "sa{sv}", "sayso", {}
                )
            created = self.request("CreateSession", "", session_handle_token=("s", "sayso"))
            self.handle: str = created["session_handle"]
        except BaseException:
            self.close()
            raise

    def request(
        self, method: str, signature: str, *arguments: Any, **options: tuple[str, Any]
    ) -> dict[str, Any]:
        """For a method whose real answer comes later. `signature` leaves out its options."""
        token, sender = f"sayso{secrets.token_hex(4)}", self._bus.unique_name[1:].replace(".", "_")
        path = f"{_PATH}/request/{sender}/{token}"
        rule = MatchRule(type="signal", interface="org.freedesktop.portal.Request", path=path)
        self._bus.send_and_get_reply(message_bus.AddMatch(rule), timeout=_ANSWER_SECONDS)
        with self._bus.filter(rule) as answers:
            self.call(
                method, f"{signature}a{{sv}}", *arguments, options | {"handle_token": ("s", token)}
            )
            refused, results = self._bus.recv_until_filtered(answers, timeout=_CONSENT_SECONDS).body
        if refused:
            raise PermissionError("it was not allowed")
        return {name: value for name, (_, value) in results.items()}

    def call(self, method: str, signature: str, *arguments: Any) -> None:
        self._call(self._interface, method, signature, *arguments)

    def signals(self) -> Iterator[tuple[str, tuple[Any, ...]] | None]:
        """The portal's own, and None every second."""
        rule = MatchRule(type="signal", sender=_BUS_NAME, interface=self._interface)
        self._bus.send_and_get_reply(message_bus.AddMatch(rule), timeout=_ANSWER_SECONDS)
        # Any program can send a signal, and these open the microphone.
        (portal,) = self._bus.send_and_get_reply(message_bus.GetNameOwner(_BUS_NAME)).body
        while True:
            try:
                message = self._bus.receive(timeout=1)
            except TimeoutError:
                yield None
                continue
            fields = message.header.fields
            if (fields.get(HeaderFields.sender), fields.get(HeaderFields.interface)) == (
                portal,
                self._interface,
            ):
                yield fields[HeaderFields.member], message.body

    def close(self) -> None:
        """The portal ends the session with the connection."""
        self._bus.close()

    def _call(self, interface: str, method: str, signature: str, *arguments: Any) -> None:
        message = new_method_call(
            DBusAddress(_PATH, _BUS_NAME, interface), method, signature, arguments
        )
        unwrap_msg(self._bus.send_and_get_reply(message, timeout=_ANSWER_SECONDS))
