"""The shipped vector icons, in any colour."""

from functools import cache

from PySide6.QtCore import Qt
from PySide6.QtGui import QIcon, QPainter, QPixmap
from PySide6.QtSvg import QSvgRenderer

import sayso_resources

_SIZES = (16, 20, 24, 32, 40, 48, 64, 128)


@cache
def icon(name: str, colour: str) -> QIcon:
    drawing = sayso_resources.read(f"icons/{name}.svg").replace(b"currentColor", colour.encode())
    renderer, result = QSvgRenderer(drawing), QIcon()
    for size in _SIZES:
        pixmap = QPixmap(size, size)
        pixmap.fill(Qt.GlobalColor.transparent)
        with QPainter(pixmap) as painter:
            renderer.render(painter)
        result.addPixmap(pixmap)
    return result
