"""The last moments' loudness, from the speakers or the microphone, in a disc of colour."""

import math
from collections import deque

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

_SIZE, _BAR, _STEP = 44, 3, 5
_QUIETEST_DECIBELS = -50
_LOUDEST_DECIBELS = -12
# How tall each bar may be within the disc.
_HEIGHTS = (12, 20, 26, 20, 12)


class Waveform(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setFixedSize(_SIZE, _SIZE)
        self.setAccessibleName("Sound level")
        self.levels = deque([0.0] * len(_HEIGHTS), maxlen=len(_HEIGHTS))
        self._colour = QColor()

    def show_level(self, level: float | None, colour: QColor) -> None:
        """None is for no sound at all."""
        decibels = 20 * math.log10(max(level or 0, 1e-6))
        share = (decibels - _QUIETEST_DECIBELS) / (_LOUDEST_DECIBELS - _QUIETEST_DECIBELS)
        self.levels.extend([min(1, max(0, share))] * (len(_HEIGHTS) if level is None else 1))
        self._colour = colour
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(self._colour)
            painter.drawEllipse(self.rect())
            painter.setBrush(Qt.GlobalColor.white)
            left = (_SIZE - _STEP * (len(_HEIGHTS) - 1) - _BAR) / 2
            for number, (level, tallest) in enumerate(zip(self.levels, _HEIGHTS, strict=True)):
                height = _BAR + level * (tallest - _BAR)
                bar = QRectF(left + number * _STEP, (_SIZE - height) / 2, _BAR, height)
                painter.drawRoundedRect(bar, _BAR / 2, _BAR / 2)
