"""Text as people's editors save it."""

import chardet

from sayso_engines.errors import Code, SaysoError


def decoded(content: bytes, source: object) -> str:
    found = chardet.detect(
        content, encoding_era=chardet.EncodingEra.MODERN_WEB, max_bytes=len(content) + 1
    )
    try:
        # It names no encoding for text with colour codes in it.
        return content.decode(found["encoding"] or "utf-8")
    except UnicodeDecodeError:
        raise SaysoError(Code.INVALID_ARGUMENT, f"{source} is not text.") from None
