"""The manual's tests notice an example that is wrong."""

import textwrap

import pytest

from tests.manual.checks import check, check_dialogue
from tests.manual.pages import Block, anchors
from tests.manual.reader import follow
from tests.manual.transcripts import agrees


def page_of(text, folder):
    page = folder / "page.md"
    page.write_text(textwrap.dedent(text))
    return page


@pytest.mark.parametrize(
    ("language", "text", "cause"),
    [
        ("sh", "scriptdbg run --race main.gd", "No such option"),
        ("sh", "echo bt | scriptdbg atach", "no such command"),
        ("console", "$ scriptdbg tape info", "Missing"),
        ("sh", "make tea", "tea"),
        ("python", "def f(:", "example"),
        ("gdscript", "func f():\n\tmissing()", "missing"),
        ("json", '{"type": "scriptdbg", "request": "launch", "programme": "a"}', "programme"),
        ("text", "anything", "nothing checks it"),
    ],
)
def test_a_faulty_block_is_refused(language, text, cause, tmp_path):
    with pytest.raises(Exception, match=f"(?i){cause}"):
        check(Block("page.md:1", language, text), tmp_path)


def test_a_dialogue_with_no_such_command_is_refused():
    with pytest.raises(Exception, match="there is no command 'jump'"):
        check_dialogue("(scriptdbg 1) jump 3")


@pytest.mark.parametrize(
    ("shown", "expected"),
    [
        ("one\ntook 5 ms\nthree", True),
        ("o...\n...", True),
        ("...\none\n...\nthree", True),
        ("one\ntook 5 ms", False),
        ("one\ntook 5 s\nthree", False),
        ("one...three", False),
        ("", False),
    ],
)
def test_output_agrees_only_as_far_as_the_page_allows(shown, expected):
    assert agrees(shown, "one\n\ntook   71 ms\nthree\n", [r"\d+ ms"]) is expected


def test_wrong_output_and_wrong_exit_codes_are_reported(tmp_path):
    text = """
        Save `a.txt`:

        ```text
        old
        ```

        Change `a.txt`:

        ```diff
        -old
        +new
        ```

        <!-- exit: 0 0 1 -->
        ```console
        $ cat a.txt
        new
        $ cat a.txt
        old
        $ false
        $ exit 4
        $ sed 's/^/(scriptdbg) /'
        (scriptdbg) first
        ```

        ```console
        (scriptdbg 2) second
        ```
    """
    assert follow(page_of(text, tmp_path), tmp_path) == [
        "page.md:16: `cat a.txt` prints something else:\nnew\n",
        "page.md:16: `exit 4` exits with 4, not 0:\n",
    ]


def test_anchors_are_those_of_github(tmp_path):
    page = page_of("# `res://` and Live\n## Limits\n```\n# code\n```\n## Limits", tmp_path)
    assert anchors(page) == ["res-and-live", "limits", "limits-1"]
