"""Tape files. One is JSON, and nothing in it is ever run. Each function raises `TapeError`."""

from __future__ import annotations

import hashlib
import json
import os
import stat
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from scriptdbg_vm.tapes.document import FORMAT, VERSION, from_document, to_document
from scriptdbg_vm.tapes.fields import MAX_COUNT, Field, Invalid
from scriptdbg_vm.tapes.tape import Tape, TapeError, name_within, printable

MAX_BYTES = 64 << 20

_OPENING = f'{{"format": "{FORMAT}"'
_OPENING_BYTES = 4096
_NOT_A_TAPE = "it is not a tape"
_TOO_LARGE = f"it is too large: a tape has at most {MAX_BYTES >> 20} MiB"


def encode(tape: Tape, beside: Path | None = None) -> bytes:
    """`beside` is the folder that the file is for, so that it can move with its project."""
    with _refusing("cannot make a tape"):
        return _encode(tape, beside)


def decode(data: bytes) -> Tape:
    """Its project is not looked for, and its folder is the first that it names."""
    with _refusing("cannot open the tape"):
        return from_document(_parse(data))


def write(tape: Tape, path: Path) -> None:
    """Whole or not at all, over nothing but a tape, and as one that `read` takes."""
    with _refusing(f"cannot write the tape {path}"):
        path = Path(os.path.realpath(path))
        data = _encode(tape, path.parent)
        _check_replaceable(path)
        _replace(path, data)


def check_destination(path: Path) -> None:
    """Before a run, so that none of it is lost."""
    with _refusing(f"cannot write the tape {path}"):
        _check_replaceable(path)


def read(path: Path, project: Path | None = None, *, needs_project: bool = True) -> Tape:
    """`project` is where its scripts are, if not where it says."""
    with _refusing(f"cannot open the tape {path}"):
        document = _parse(_contents(path))
        tape = from_document(document)
        script = tape.setup.script
        places = [project] if project else _places(path, document["program"]["folders"])
        places = [*dict.fromkeys(Path(os.path.realpath(each)) for each in places)]
        folder = next((each for each in places if os.path.isfile(each / script)), None)
        if folder is None and needs_project:
            raise Invalid(
                f"its script {script} is not in {' or '.join(map(str, places))}. "
                "Name its project's folder with --project DIR"
            )
    return replace(tape, setup=replace(tape.setup, folder=folder or places[0]))


@contextmanager
def _refusing(what: str) -> Iterator[None]:
    try:
        yield
    except (Invalid, OSError, ValueError) as error:
        why = error.strerror if isinstance(error, OSError) else error
        raise TapeError(printable(f"{what}: {why}.")) from None


def _encode(tape: Tape, beside: Path | None) -> bytes:
    folder = tape.setup.folder
    document = to_document(tape, [*([name_within(beside, folder)] if beside else []), str(folder)])
    from_document(document)
    texts = {key: _compact(value) for key, value in document.items()}
    texts["checksum"] = f'"{_checksum(texts)}"'
    lines = ",\n".join(f'"{key}": {text}' for key, text in texts.items())
    if len(data := f"{{{lines}}}\n".encode()) > MAX_BYTES:
        raise Invalid(_TOO_LARGE)
    return data


def _check_replaceable(path: Path) -> None:
    if not path.exists():
        return
    if not path.is_file():
        raise Invalid("it is not a regular file")
    with open(path, "rb") as file:
        data = file.read(_OPENING_BYTES)
    opening = data.decode(json.detect_encoding(data), "replace").strip()
    if not (_OPENING.startswith(opening) or (opening[0] == "{" and f'"{FORMAT}"' in opening)):
        raise Invalid("it exists, and is not a tape. Choose another name, or remove it")


def _replace(path: Path, data: bytes) -> None:
    draft = path.with_name(f".scriptdbg-{os.urandom(8).hex()}")
    try:
        with open(draft, "xb") as file:
            with suppress(OSError):  # One that was private stays so.
                os.chmod(draft, stat.S_IMODE(path.stat().st_mode))
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        os.replace(draft, path)
    finally:
        with suppress(OSError):
            draft.unlink()


def _contents(path: Path) -> bytes:
    status = path.stat()  # Opening a pipe could wait for ever.
    if stat.S_ISDIR(status.st_mode):
        raise Invalid("it is a folder")
    if not stat.S_ISREG(status.st_mode):
        raise Invalid("it is a pipe or a device. Save the tape to a file first")
    if status.st_size > MAX_BYTES:
        raise Invalid(_TOO_LARGE)
    with open(path, "rb") as file:
        return file.read(status.st_size)


def _parse(data: bytes) -> dict[str, Any]:
    if len(data) > MAX_BYTES:
        raise Invalid(_TOO_LARGE)
    text = data.decode(json.detect_encoding(data), "replace").rstrip()
    try:
        document = json.loads(text)
        if not isinstance(document, dict) or document.get("format") != FORMAT:
            raise Invalid(_NOT_A_TAPE)
        _check_version(Field(document)["version"])  # A later one may be summed otherwise.
        if "checksum" in document:
            _check_sum(document)
    except json.JSONDecodeError as error:
        raise Invalid(_why_not_json(text, error)) from None
    except RecursionError:
        raise Invalid("it is nested too deeply") from None
    except ValueError:
        raise Invalid("it has a number that is out of range") from None
    return document


def _why_not_json(text: str, error: json.JSONDecodeError) -> str:
    if not text:
        return "it is empty"
    if not (_OPENING.startswith(text) or f'"{FORMAT}"' in text):
        return _NOT_A_TAPE
    is_open = error.pos >= len(text) or error.msg.startswith("Unterminated") or text[-1] != "}"
    if text[0] == "{" and is_open and error.msg != "Extra data":
        return f"it is cut short, at line {error.lineno}"
    return f"it is garbled at line {error.lineno}, column {error.colno}"


def _check_version(field: Field) -> None:
    if (version := field.number(range(1, MAX_COUNT + 1))) > VERSION:
        raise Invalid(
            f"it has format version {version}, and is newer than this scriptdbg, "
            f"which reads up to version {VERSION}. Upgrade scriptdbg"
        )


def _check_sum(document: dict[str, Any]) -> None:
    texts = {key: _compact(value) for key, value in document.items() if key != "checksum"}
    if document["checksum"] != _checksum(texts):
        raise Invalid(
            "it is garbled: its checksum does not match. "
            'If you edited it on purpose, remove its "checksum" field'
        )


def _places(path: Path, folders: Sequence[str]) -> list[Path]:
    beside = Path(os.path.realpath(path)).parent
    places = [beside / each for each in folders]
    with suppress(OSError):  # The working folder may have been removed.
        places.append(Path.cwd())
    return [*places, beside]


def _compact(value: object) -> str:
    return json.dumps(value, separators=(",", ":"), sort_keys=True, allow_nan=False)


def _checksum(texts: dict[str, str]) -> str:
    """Of the compact form of the whole, whose fields are given, so reformatting does no harm."""
    fields = ",".join(f"{_compact(key)}:{texts[key]}" for key in sorted(texts))
    return hashlib.sha256(f"{{{fields}}}".encode()).hexdigest()
