"""What a `console` block says was typed and shown, and whether real output agrees with it."""

import re
from dataclasses import dataclass, field

_PROMPT = re.compile(r"^\(scriptdbg[^)]*\)", re.MULTILINE)
_PROGRESS = re.compile(r"^scriptdbg: [\d,]+ of [\d,]+ runs$", re.MULTILINE)
"""`explore` prints these only if the machine is slow."""


@dataclass
class Command:
    place: str
    line: str
    exit_code: int = 0
    shown: list[str] = field(default_factory=list)
    varying: list[str] = field(default_factory=list)

    @property
    def typed(self):
        return typed_at_prompts(self.shown)


def typed_at_prompts(lines):
    return [line[prompt.end() :].strip() for line in lines if (prompt := _PROMPT.match(line))]


def read_commands(block, dialogue):
    """The commands that a block starts. Lines before the first of them are added to `dialogue`."""
    commands, current = [], dialogue
    unseen = block.markers.get("unseen", "").splitlines()
    for line in filter(str.strip, unseen + block.text.splitlines()):
        if line.startswith("$ "):
            current = Command(block.place, line[2:])
            commands.append(current)
        else:
            assert current, f"{block.place}: no command comes before {line!r}"
            current.shown.append(line)
        if "varies" in block.markers and block.markers["varies"] not in current.varying:
            current.varying.append(block.markers["varies"])
    codes = block.markers.get("exit", "").split()
    for command, code in zip((commands or [dialogue])[: len(codes)], codes, strict=True):
        command.exit_code = int(code)
    return commands


def agrees(shown, actual, varying=()):
    pattern = "".join(
        r"(?:.*\n)*?" if line == "..." else ".*".join(map(re.escape, line.split("..."))) + r"\n"
        for line in _comparable(shown, varying)
    )
    return bool(re.fullmatch(pattern, "".join(f"{it}\n" for it in _comparable(actual, varying))))


def _comparable(text, varying):
    text = _PROMPT.sub("(scriptdbg)", text)  # Only an interactive prompt names the thread.
    text = _PROGRESS.sub("", text)
    for pattern in varying:
        text = re.sub(pattern, "\0", text)
    return [" ".join(line.split()) for line in text.splitlines() if line.strip()]
