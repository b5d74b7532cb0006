"""Retakes docs/screenshot.png from the running app."""

import tempfile
from pathlib import Path

from tests.rig import until
from tests.rig.product import MODEL, OTHER_VOICE, ROOT, VOICE, Sayso, model_library
from tests.rig.screen import SIZE, desktop
from tests.rig.sound import recorded_speakers

REPORT = (
    "I have finished the refactor of the payment module. All 214 tests pass, and the pull "
    "request is ready whenever you want to look at it."
)


def main():
    library = model_library([MODEL], [VOICE, OTHER_VOICE])
    with (
        tempfile.TemporaryDirectory() as home,
        recorded_speakers() as speakers,
        desktop(tray=True) as screen,
        Sayso(Path(home), library, speakers.variables | screen.variables).started() as app,
    ):
        screen.run("xsetroot", "-solid", "#39404f")
        app.http.headers["X-Sayso-Caller"] = "Claude Code"
        said = app.post("speak", text=REPORT)
        app.post("speak", text="Shall I go on to the next task?")
        x, y, _, _ = screen.geometry(until(lambda: screen.window("Sayso dock")))
        screen.drag((x + 200, y + 20), (SIZE[0] - 540, 70))
        screen.open_tray_menu()
        until(lambda: app.utterance(said)["progress"] > 0.6)
        screen.screenshot(ROOT / "docs/screenshot.png", (SIZE[0] - 780, 0, 780, 215))


if __name__ == "__main__":
    main()
