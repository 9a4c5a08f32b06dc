"""A Python source is decoded as Python does it, and with no import."""

import codecs
import io
import tokenize

import pytest

from scriptdbg.languages.python.decoding import decode

SAMPLES = {
    "cp1252": "é€",
    "Windows-1251": "ж",
    "cp437": "é╬",
    "koi8_r": "ж",
    "iso-8859-15": "€",
    "latin-1": "é",
    "ISO-8859-1": "é",
    "utf8": "é",
    "shift_jis": "語",
}
HEADS = (
    "# coding: {}\n",
    "#!/bin/python\r\n# -*- coding:{} -*-\r\n",
    "\n \t# vim: set fileencoding={} :\n",
    "x = 1\n# coding: {}\n",
    "#\n#\n# coding: {}\n",
    "x = 1  # coding: {}\n",
)


@pytest.mark.parametrize("encoding", SAMPLES)
def test_a_declaration_is_read_as_python_reads_it(encoding):
    for head in HEADS:
        data = f"{head.format(encoding)}\n\nx = '{SAMPLES[encoding]}'\n".encode(encoding)
        theirs, _ = tokenize.detect_encoding(io.BytesIO(data).readline)
        assert decode(data) == data.decode(theirs, "replace").replace("\r\n", "\n"), head


@pytest.mark.parametrize("encoding", ["utf-8-unix", "nonesuch", "rot13", "hex", "idna", "aliases"])
def test_any_other_declaration_gives_utf_8(encoding):
    text = f"# coding: {encoding}\nx = 'é'\n"
    assert decode(text.encode()) == decode(codecs.BOM_UTF8 + text.encode()) == text


@pytest.mark.slow
def test_sources_are_read_while_a_parked_thread_holds_the_import_lock(debug_python):
    client = debug_python("import _imp\n_imp.acquire_lock()\n_imp.release_lock()  #@held\n")
    client.run_to("held")

    def shown(encoding, text):
        (path := client.debuggee.script.with_name("other.py")).write_text(text, encoding)
        return client.ask("get_source", path=str(path)).text

    for encoding in "cp1252", "latin-1", "iso-8859-1":
        assert shown(encoding, text := f"# coding: {encoding}\n# é\n") == text
    assert shown("utf-8-sig", "# é\n") == "# é\n"
    assert shown("shift_jis", "# coding: shift_jis\n# 語\n").startswith("# coding: shift_jis\n")
    assert client.finish() == 0
