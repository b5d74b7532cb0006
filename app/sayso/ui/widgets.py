"""Small parts that the dock and the window share."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QProgressBar

from sayso.ui.mood import ACCENT

_STEPS = 1000


class PlainLabel(QLabel):
    """Never reads its text as markup."""

    def __init__(self, text: str = "", *, bold: bool = False, wrap: bool = False) -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setWordWrap(wrap)
        self.setText(text)
        font = self.font()
        font.setBold(bold)
        self.setFont(font)


class ThinBar(QProgressBar):
    def __init__(self) -> None:
        super().__init__(textVisible=False)
        self.setAccessibleName("Progress")
        self.setFixedHeight(4)
        self.setStyleSheet(
            "QProgressBar { border: 0; border-radius: 2px; background: rgba(128, 128, 128, 60); }"
            f"QProgressBar::chunk {{ border-radius: 2px; background: {ACCENT}; }}"
        )

    def show_fraction(self, fraction: float | None) -> None:
        """None is for work of unknown length."""
        self.setMaximum(0 if fraction is None else _STEPS)
        self.setValue(round((fraction or 0) * _STEPS))
