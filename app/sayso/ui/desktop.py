"""The Qt application: it puts the tray, the dock and the window together and runs them."""

import os
import signal
import socket
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from PySide6.QtCore import QObject, QSocketNotifier, Qt, QtMsgType, Signal, qInstallMessageHandler
from PySide6.QtWidgets import QApplication, QSystemTrayIcon

from sayso import runtime
from sayso.ui.commands import Commands
from sayso.ui.dock import Dock
from sayso.ui.feed import Feed
from sayso.ui.mood import IDLE
from sayso.ui.tray import Tray
from sayso.ui.window import Window
from sayso_server.service import Service

_QUEUED = Qt.ConnectionType.QueuedConnection


class Desktop(QObject):
    _window_requested = Signal()

    def __init__(self) -> None:
        self._application = _application()
        super().__init__()
        self._window: Window | None = None
        self._window_requested.connect(self._open_window, _QUEUED)

    def request_window(self) -> None:
        """From any thread."""
        self._window_requested.emit()

    def run(self, service: Service, notice: str | None, *, quietly: bool) -> None:
        """Returns when the person quits."""
        commands, feed = Commands(service), Feed(service.engines)
        self._window = Window(commands, f"{runtime.address(service)}/mcp", notice)
        dock, tray = Dock(commands), Tray(commands, self._open_window)
        for part in (commands, tray, dock, self._window):
            feed.snapshot.connect(part.show_snapshot)
        commands.notice.connect(dock.show_notice)
        feed.speech_failed.connect(dock.show_notice, _QUEUED)
        with feed.flowing(), _quitting_on_signals():
            # Shown even with no tray, since a panel that starts later will pick it up.
            tray.show()
            if not (quietly or QSystemTrayIcon.isSystemTrayAvailable()):
                self._open_window()
            if notice:
                dock.show_notice("Sayso has moved", notice)
            self._application.exec()
        tray.hide()
        self._application.closeAllWindows()

    def _open_window(self) -> None:
        if self._window:
            self._window.bring_up()


def _application() -> QApplication:
    if sys.platform == "linux" and os.environ.get("DISPLAY"):
        # Only through X11 can a window stay on top, choose its place and refuse the focus.
        os.environ.setdefault("QT_QPA_PLATFORM", "xcb;wayland")
    usual_handler = qInstallMessageHandler(_explain_failure_to_start)
    application = QApplication(["sayso"])
    qInstallMessageHandler(usual_handler)
    application.setApplicationName("Sayso")
    application.setWindowIcon(IDLE.icon)
    application.setQuitOnLastWindowClosed(False)
    return application


def _explain_failure_to_start(kind: QtMsgType, _context: object, message: str) -> None:
    if kind != QtMsgType.QtFatalMsg:
        print(message, file=sys.stderr)
        return
    print(
        "sayso: Qt cannot open the display, or lacks the libraries that packaging/start "
        "installs. To run without a display, use: sayso serve",
        file=sys.stderr,
        flush=True,
    )
    # Qt would abort, and dump core, on return.
    os._exit(1)


@contextmanager
def _quitting_on_signals() -> Iterator[None]:
    """Python runs signal handlers only when it has control, so a socket wakes Qt's loop."""
    reader, writer = socket.socketpair()
    with reader, writer:
        writer.setblocking(False)
        notifier = QSocketNotifier(reader.fileno(), QSocketNotifier.Type.Read)
        notifier.activated.connect(lambda: QApplication.exit())
        signal.set_wakeup_fd(writer.fileno())
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: None)
        try:
            yield
        finally:
            signal.set_wakeup_fd(-1)
            notifier.setEnabled(False)
