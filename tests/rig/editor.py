"""Another program with a text field: `python editor.py FILE` keeps what the field holds in FILE."""

import sys
from pathlib import Path

from PySide6.QtWidgets import QApplication, QPlainTextEdit

application, content = QApplication([]), Path(sys.argv[1])
field = QPlainTextEdit(windowTitle="Editor")
field.textChanged.connect(lambda: content.write_text(field.toPlainText(), encoding="utf-8"))
field.show()
content.write_text("")
application.exec()
