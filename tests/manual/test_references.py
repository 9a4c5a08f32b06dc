"""Whatever the manual points to is there: pages, headings, files and flags."""

import re
from urllib.parse import urlsplit

import click
import pytest

from scriptdbg.cli import main
from tests.manual.checks import commands_of
from tests.manual.pages import PAGES, ROOT, anchors, blocks, code_spans, links

LINKING = [*PAGES, *ROOT.glob("examples/*/README.md")]
OTHER_PROGRAMS = re.compile(r"(code|docker|git|pip|pytest|ssh|python[\d.]* -m (?!scriptdbg))\b")
FLAG = re.compile(r"(?<![\w-])--[a-z][\w-]*")


def named(page):
    return str(page.relative_to(ROOT))


def resolves(page, link):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors(target.resolve()))


@pytest.mark.parametrize("page", LINKING, ids=named)
def test_each_link_resolves(page):
    local = [link for link in links(page) if not urlsplit(link).scheme]
    assert [link for link in local if not resolves(page, link)] == []


def test_the_readme_lists_each_page():
    rows = re.findall(r"^\|.*", (ROOT / "README.md").read_text("utf-8"), re.MULTILINE)
    listed = set(re.findall(r"\]\(([^)#]+)\)", "".join(rows)))
    assert {named(page) for page in PAGES} - listed == {"README.md"}


def test_each_page_that_the_source_names_exists():
    folders = "scriptdbg", "protocol", "vm", "editor_client/scriptdbg_editor", "benchmarks"
    sources = [path for folder in folders for path in (ROOT / folder).rglob("*.py")]
    mentioned = {
        it for path in sources for it in re.findall(rb"docs/[\w-]+\.md", path.read_bytes())
    }
    assert mentioned
    assert [page for page in mentioned if not (ROOT / page.decode()).exists()] == []


@pytest.mark.parametrize("page", PAGES, ids=named)
def test_each_flag_exists(page):
    flags = {
        flag
        for _, command in commands_of(main)
        for parameter in command.get_params(click.Context(command))
        if isinstance(parameter, click.Option) and not parameter.hidden
        for flag in (*parameter.opts, *parameter.secondary_opts)
    }
    ours = [span for span in code_spans(page) if not OTHER_PROGRAMS.match(span)]
    ours += [line for block in blocks(page) for line in re.findall(r"# .*", block.text)]
    assert {flag for text in ours for flag in FLAG.findall(text)} - flags == set()
