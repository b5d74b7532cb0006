import pytest

from tests.rig.audio import save, spoken

PARAGRAPH = (
    "The garden was quiet in the morning. A small dog slept beside the kitchen door. "
    "Nobody knew when the letter would arrive. We walked down to the river before dinner."
)


@pytest.fixture(scope="session")
def paragraph(engines):
    return spoken(engines, PARAGRAPH)


@pytest.fixture(scope="session")
def short_file(paragraph, tmp_path_factory):
    return save(tmp_path_factory.mktemp("audio") / "a clip ü.wav", paragraph)


@pytest.fixture(scope="session")
def endless_file(paragraph, tmp_path_factory):
    """Far longer than any test waits for."""
    return save(tmp_path_factory.mktemp("audio") / "endless.wav", *[paragraph] * 400)
