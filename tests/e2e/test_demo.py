"""The tour that the demo suggests must go the same way on every run."""

from scriptdbg.demo import tour
from tests.support.debuggee import scriptdbg
from tests.support.terminal import (
    driving,
)


def code_at(frame):
    text = tour.SCRIPT.with_name(frame["path"].replace("\\", "/").split("/")[-1]).read_text()
    return text.splitlines()[frame["line"] - 1].partition("#")[0].strip()


def test_the_tour():
    with driving("demo") as do:
        stop = do.event("stop")
        assert (stop["thread"], code_at(stop["frame"])) == (2, "land += chunk.land")

        threads = do("threads")["threads"]
        assert [code_at(thread["where"]) for thread in threads] == [
            "worker.wait_to_finish()",
            "land += chunk.land",
            "map_lock.lock()",
            "turn.wait()",
        ]
        stacks = do("bt all")["stacks"]
        assert [[frame["function"] for frame in stack["frames"]] for stack in stacks] == [
            ["_ready"],
            ["build"],
            ["build"],
            ["before_lock", "build"],
        ]
        assert [each["name"] for each in do("locals")["variables"]] == ["chunk", "rows", "top"]
        do("view 4")
        assert do.value("index") == "2"

        assert code_at(do("thread 3")["frame"]) == "map_lock.lock()"
        assert do.value("land") == "0"
        stop = do("next")
        assert (stop["thread"], code_at(stop["frame"])) == (3, "for y in rows.size():")
        assert do.value("land > 0") == "true"

        (world,) = do("scene")["root"]["children"]
        assert [chunk["name"] for chunk in world["children"]] == ["Chunk0", "Chunk1", "Chunk2"]
        assert do("continue") == {"type": "exit", "command": "continue", "code": 0}
        rows = do.event("output")["text"].split("\n")
        assert [len(row) for row in rows] == [60] * 12
        assert set("".join(rows)) == set("~.*^")
        assert do.finish() == 0


def test_each_command_that_it_suggests_works(tmp_path):
    (tmp_path / "tour").write_text("\n".join(command for command, _ in tour.SUGGESTIONS))
    finished = scriptdbg("demo", "-x", tmp_path / "tour")
    assert "\nerror: " not in finished.stdout
    assert "tiles are land" in finished.stdout
    assert (finished.returncode, finished.stderr) == (0, "")
