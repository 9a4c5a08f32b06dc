from scriptdbg.core import source_files
from scriptdbg.core.sources import Sources
from scriptdbg.languages.gdscript.language import GDScript


def test_a_search_that_is_cut_short_has_found_the_nearest(tmp_path, monkeypatch):
    names = ["z.gd", "a/x.gd", "a/y.gd", "a/b/deep.gd"]
    (tmp_path / "a/b").mkdir(parents=True)
    for name in names:
        (tmp_path / name).write_text("")

    def found_with(bound, value):
        with monkeypatch.context() as patch:
            patch.setattr(source_files, bound, value)
            root, paths = source_files.list_own(Sources([GDScript(tmp_path)]))
        return {each.removeprefix(f"{root}/") for each in paths}

    assert found_with("MAX_SCRIPTS", 4) == set(names)
    assert found_with("MAX_SCRIPTS", 2) == set(names[:2])
    assert found_with("MAX_ENTRIES", 5) == set(names[:3])
    assert found_with("MAX_SECONDS", 0) == set()
