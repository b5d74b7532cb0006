"""Text as people's editors save it."""

from charset_normalizer import from_bytes

from sayso_engines.errors import Code, SaysoError


def decoded(content: bytes, source: object) -> str:
    best = from_bytes(content).best()
    if best is None:
        raise SaysoError(Code.INVALID_ARGUMENT, f"{source} is not text.")
    return str(best)
