"""A few lines of text that keep the highlighted word in view."""

import unicodedata
from typing import cast

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QTextLayout, QTextOption

from sayso.ui import theme
from sayso.ui.widgets import PlainLabel

_LEADING = 3
_MOST_CHARACTERS = 1500


class Caption(PlainLabel):
    def __init__(self) -> None:
        super().__init__(wrap=True)
        self.highlight = (0, 0)
        self._tint = QColor()
        self._laid_out: tuple[str, int, QTextLayout] | None = None

    def show_text(self, text: str, lines: int, highlight: tuple[int, int], tint: QColor) -> None:
        """An empty `highlight` only says which part to keep in view."""
        cut = max(0, highlight[1] - _MOST_CHARACTERS)
        self.setText(text[cut : cut + _MOST_CHARACTERS])
        self.setFixedHeight(lines * self._line_height())
        self.highlight, self._tint = (max(0, highlight[0] - cut), highlight[1] - cut), QColor(tint)
        self._tint.setAlpha(80)
        self.update()

    def lines_for(self, text: str) -> int:
        return self._layout_of(text[:_MOST_CHARACTERS]).lineCount()

    def paintEvent(self, event: QPaintEvent) -> None:
        text, height = self.text(), self._line_height()
        layout = self._layout_of(text)
        # Qt counts in UTF-16.
        start, end = (len(text[:at].encode("utf-16-le", "replace")) // 2 for at in self.highlight)
        line = layout.lineForTextPosition(start)
        shown = self.height() // height
        first = max(0, (line.lineNumber() if line.isValid() else layout.lineCount()) - shown + 1)
        with QPainter(self) as painter:
            painter.translate(0, -first * height)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(self._tint)
            for number in range(first, min(first + shown, layout.lineCount())):
                each = layout.lineAt(number)
                low, high = (
                    max(start, each.textStart()),
                    min(end, each.textStart() + each.textLength()),
                )
                if low < high:
                    left, right = sorted(
                        cast(tuple[float, int], each.cursorToX(at))[0] for at in (low, high)
                    )
                    painter.drawRoundedRect(
                        QRectF(left - 2, number * height, right - left + 4, height), 4, 4
                    )
            painter.setPen(theme.colour(theme.Role.Text))
            layout.draw(painter, QPointF())

    def _line_height(self) -> int:
        return self.fontMetrics().height() + _LEADING

    def _layout_of(self, text: str) -> QTextLayout:
        if self._laid_out and self._laid_out[:2] == (text, self.width()):
            return self._laid_out[2]
        layout, options = QTextLayout(text, self.font()), QTextOption(Qt.AlignmentFlag.AlignLeading)
        options.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        if _is_right_to_left(text):
            options.setTextDirection(Qt.LayoutDirection.RightToLeft)
            options.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignAbsolute)
        layout.setTextOption(options)
        layout.beginLayout()
        while (line := layout.createLine()).isValid():
            line.setLineWidth(self.width())
            # Other scripts' fonts are taller, and must share the baseline.
            top = line.lineNumber() * self._line_height() + _LEADING / 2
            line.setPosition(QPointF(0, top + self.fontMetrics().ascent() - line.ascent()))
        layout.endLayout()
        self._laid_out = text, self.width(), layout
        return layout


def _is_right_to_left(text: str) -> bool:
    directions = (unicodedata.bidirectional(char) for char in text)
    return next((each for each in directions if each in ("L", "R", "AL")), "L") != "L"
