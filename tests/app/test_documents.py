"""`sayso say --file`."""

import pytest
from PySide6.QtGui import QImage, QPainter, QPdfWriter, QTextDocument

from sayso.text_files import decoded

PROSE = (
    "The committee met on a wet afternoon to decide whether the old bridge should be repaired or "
    "replaced, and after three hours nobody in the room had changed their mind about anything."
)
PAGE = f"""<!DOCTYPE html><html><head><title>Tab</title><style>p {{ color: red }}</style>
<script>let a = "<p>never</p>";</script></head><body><nav><a href="/">Home</a></nav>
<h1>Caf&eacute; *notes*</h1><p>Run <code>make_all</code>, not
<b>this</b><p>Then:<ol><li>Rest<li>Eat</ol><pre><code class="language-python">a
b</code></pre><table><tr><th>Name<th>Age<tr><td>Ann<td>7</table><div hidden>never</div><p>{PROSE}"""


def read(sayso, path, **options):
    return sayso.run("say", "--dry-run", "--file", path, **options)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_web_page_reads_as_it_shows(sayso, tmp_path, encoding):
    (tmp_path / "saved page").write_text(PAGE, encoding)
    assert read(sayso, tmp_path / "saved page").stdout.splitlines() == [
        *("Café notes.", "Run make all, not this.", "Then:", "1: Rest.", "2: Eat."),
        *("Python code, 2 lines.", "Name: Ann, Age: 7.", PROSE),
    ]


def test_a_pdf_reads_in_paragraphs_without_its_page_numbers(sayso, tmp_path, qapp):
    document = QTextDocument()
    pages = [f"Part {number}. {PROSE} {PROSE} So ends part {number}." for number in range(4)]
    breaking = '<p style="page-break-before: always">'
    document.setHtml(f"<h1>Minutes</h1><p>{breaking.join(pages)}")
    document.print_(QPdfWriter(str(tmp_path / "a.pdf")))

    reading = read(sayso, tmp_path / "a.pdf").stdout

    assert reading.startswith("Minutes.\n")
    assert reading.split()[1:] == " ".join(pages).split()


def test_what_cannot_be_read_says_why(sayso, tmp_path, qapp):
    with QPainter(writer := QPdfWriter(str(tmp_path / "scan.pdf"))) as painter:
        painter.drawImage(0, 0, QImage(40, 40, QImage.Format.Format_RGB32))
    del writer
    scan = (tmp_path / "scan.pdf").read_bytes()
    key = b"<%s>" % (b"ab" * 32)
    lock = b"/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O %s /U %s >> /Root" % (key, key)
    files = {
        "scan.pdf": (scan, "scanned"),
        "locked.pdf": (scan.replace(b"/Root", lock), "locked with a password"),
        "cut.pdf": (scan[:40], "damaged"),
        "a.docx": (b"PK\3\4...", "Save it as text"),
        "long.txt": (b"word " * 50_000, "200,000"),
    }
    for name, (content, reason) in files.items():
        (tmp_path / name).write_bytes(content)
        refused = read(sayso, tmp_path / name, check=False)
        assert (refused.returncode, reason in refused.stderr) == (2, True), refused.stderr


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *(
            (text, "utf-8")
            for text in ("✅ ok", "a → b ≠ c", "├── a", "\x1b[31mFAILED\x1b[0m ✗", "~{ab~}")
        ),
        *(("Hi é", "utf-8-sig"), ("Hi", "utf-16"), ("It costs £5.", "cp1252")),
        ("Le café est déjà prêt, à côté de la fenêtre.", "cp1252"),
        ("Все тесты прошли успешно.", "cp1251"),
        ("测试已经全部通过了。", "gbk"),
    ],
)
def test_short_text_is_decoded_as_it_was_saved(text, encoding):
    assert decoded(text.encode(encoding), "a") == text
