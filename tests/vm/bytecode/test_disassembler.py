from pathlib import Path

from scriptdbg_vm.bytecode.opcode import OPCODES
from scriptdbg_vm.engine.catalog import CLASSES
from scriptdbg_vm.project.tools import check, disassemble
from scriptdbg_vm.runtime.machine import Machine

SCRIPTS = Path(__file__).parent.parent / "scripts"


def test_listing(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path = Path("a.gd")
    path.write_text("var total := 0\nfunc add(n: int):\n\tif n > 0:\n\t\ttotal *= n\n")
    assert [" ".join(line.split()) for line in disassemble(Machine(path), path).splitlines()] == [
        "func @implicit_new() # a.gd:1, 3 registers",
        "1 | var total := 0",
        "0* set_member total, 0",
        "1 return <null>",
        "",
        "func add(n) # a.gd:2, 6 registers",
        "3 | if n > 0:",
        "0* if_less_typed 0, n, -> 1, -> 5",
        "4 | total *= n",
        "1* get_member r3, total",
        "2 multiply_ints r4, r3, n",
        "3 set_member total, r4",
        "4 jump -> 5",
        "5 return <null>",
    ]


def test_every_opcode_has_a_meaning():
    assert [name for name, opcode in OPCODES.items() if not opcode.meaning] == []


def test_the_whole_language_suite_can_be_listed():
    for path in SCRIPTS.glob("*/*.gd"):
        machine = Machine(path, classes=CLASSES)
        if not check(machine, path):
            assert " at 0x" not in disassemble(machine, path), path
