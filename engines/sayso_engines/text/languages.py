"""Language codes as people and systems write them."""

import re


def language_family(code: str) -> str:
    """`de` for `de`, `DE`, `de-AT` or `de_DE.UTF-8`."""
    return re.split("[_.@-]", code.strip().lower())[0]
