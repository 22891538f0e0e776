"""The manual's Python runs, its commands are ones that the product takes, and its links lead on."""

import re
import shlex
from pathlib import Path

import pytest
from typer.main import get_command

from gumption.cli import app

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    fenced = re.findall(r"^```(\w*)\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)
    return [code for own, code in fenced if own == language]


def commands(page):
    """Without synopses, which have their options in brackets."""
    lines = "".join(blocks(page, "")).replace("\\\n", " ").splitlines()
    shown = (line for line in lines if line.startswith("gumption ") and " [--" not in line)
    return [shlex.split(line, comments=True)[1:] for line in shown]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}


def each_page(has):
    return pytest.mark.parametrize("page", list(filter(has, PAGES)), ids=lambda page: page.stem)


@each_page(lambda page: blocks(page, "python"))
def test_the_python_runs_from_top_to_bottom(page):
    names = {"__name__": "__main__"}
    for code in blocks(page, "python"):
        exec(compile(code, str(page), "exec"), names)
    assert names.keys() > {"__name__", "__builtins__"}


@each_page(commands)
def test_each_command_and_flag_exists(page):
    for words in commands(page):
        command = get_command(app)
        while hasattr(command, "commands"):
            command = command.commands[words.pop(0)]
        assert command.make_context("gumption", words).args == []


@each_page(Path.exists)
def test_each_link_has_its_page_and_heading(page):
    links = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8"))
    for file, anchor in links:
        target = page.parent / file if file else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)
