"""A rounded card that floats over other windows, fades, can be dragged and never takes focus."""

from PySide6.QtCore import QPoint, QPropertyAnimation, QRectF, Qt
from PySide6.QtGui import (
    QCursor,
    QGuiApplication,
    QMouseEvent,
    QPainter,
    QPainterPath,
    QPaintEvent,
    QPalette,
    QRegion,
    QResizeEvent,
)
from PySide6.QtWidgets import QWidget

_RADIUS = 14
_SCREEN_MARGIN = 36
_FADE_MILLISECONDS = 350


class FloatingCard(QWidget):
    def __init__(self) -> None:
        super().__init__(
            None,
            Qt.WindowType.Tool
            | Qt.WindowType.FramelessWindowHint
            | Qt.WindowType.WindowStaysOnTopHint
            | Qt.WindowType.WindowDoesNotAcceptFocus,
        )
        self.setAttribute(Qt.WidgetAttribute.WA_ShowWithoutActivating)
        self.setAttribute(Qt.WidgetAttribute.WA_TranslucentBackground)
        self.setAttribute(Qt.WidgetAttribute.WA_AlwaysShowToolTips)
        # macOS otherwise hides a tool window while another app is in front.
        self.setAttribute(Qt.WidgetAttribute.WA_MacAlwaysShowToolWindow)
        self._grip: QPoint | None = None
        self._dragged_to: QPoint | None = None
        self._fade = QPropertyAnimation(self, b"windowOpacity", self)
        self._fade.setDuration(_FADE_MILLISECONDS)
        self._fade.setEndValue(0.0)
        self._fade.finished.connect(self.hide)

    def appear(self) -> None:
        if self.isVisible() and self._fade.state() == QPropertyAnimation.State.Stopped:
            return
        self._fade.stop()
        self.setWindowOpacity(1)
        if not self.isVisible():
            self.move(self._place())
            self.show()

    def fade(self) -> None:
        self._fade.start()

    def _place(self) -> QPoint:
        dragged = self._dragged_to
        if dragged is not None and QGuiApplication.screenAt(dragged + self.rect().center()):
            return dragged
        screen = QGuiApplication.screenAt(QCursor.pos()) or QGuiApplication.primaryScreen()
        area = screen.availableGeometry()
        return QPoint(
            area.center().x() - self.width() // 2, area.bottom() - self.height() - _SCREEN_MARGIN
        )

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() != Qt.MouseButton.LeftButton:
            return
        if QGuiApplication.platformName().startswith("wayland"):
            self.windowHandle().startSystemMove()
        else:
            # A move made by the window manager would grab the keyboard.
            self._grip = event.position().toPoint()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._grip is not None:
            self._dragged_to = event.globalPosition().toPoint() - self._grip
            self.move(self._dragged_to)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._grip = None

    def resizeEvent(self, event: QResizeEvent) -> None:
        # With no compositor, the transparent corners would be drawn black.
        outline = QPainterPath()
        outline.addRoundedRect(QRectF(self.rect()), _RADIUS - 1, _RADIUS - 1)
        self.setMask(QRegion(outline.toFillPolygon().toPolygon()))

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setBrush(self.palette().brush(QPalette.ColorRole.Base))
            painter.setPen(self.palette().color(QPalette.ColorRole.Mid))
            painter.drawRoundedRect(
                QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), _RADIUS, _RADIUS
            )
