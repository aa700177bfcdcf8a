"""The manual's links, and its examples of the language and the API."""

import re

import pytest

import olddog
from olddog.cli import COMMANDS
from olddog.runtime.playback import play
from tests.support import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def text_of(page):
    return (ROOT / "docs" / page).read_text(encoding="utf-8")


def blocks(page, kind):
    found = re.findall(rf"^```{kind}\n(.*?)^```", text_of(page), re.DOTALL | re.MULTILINE)
    assert found
    return found


def anchors(page):
    headings = re.findall(r"^#+ (.*)", text_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", text_of(page)):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_every_page_and_command_is_listed():
    assert [page for page in PAGES[1:] if f"docs/{page.name}" not in text_of(PAGES[0])] == []
    assert [name for name in COMMANDS if f"`{name}`" not in text_of("commands.md")] == []


def test_the_languages_examples():
    for text in blocks("language.md", "text"):
        options = {"live": {0: "121.0.0.0"}, "microcode": True, "ascii": text.isascii()}
        with olddog.Socket("tutorial", **options) as socket:
            assert b"".join(piece.text for piece in play(socket, text)).decode() == text


def test_the_apis_examples():
    for code in blocks("python.md", "python"):
        exec(code, {})
