"""The flame graph's layout, with no browser."""

from scriptdbg_editor.web.flame import ROOT, Flame
from scriptdbg_protocol.profiling import Profile, Profiled, ThreadProfile


def profile_of(*threads):
    """Each thread is a list of nodes: the parent's index, a name, and own and waiting time."""
    names = list(dict.fromkeys(name for nodes in threads for _, name, _, _ in nodes))

    def thread(number, nodes):
        parents, called, own, waiting = zip(*nodes, strict=True)
        what, calls = tuple(map(names.index, called)), (1,) * len(nodes)
        lists = {"parents": parents, "what": what, "calls": calls, "own": own, "waiting": waiting}
        return ThreadProfile(thread=number, name="", **lists)

    return Profile(
        seconds=1.0,
        profiled=tuple(Profiled(kind="section", name=each) for each in names),
        threads=tuple(thread(*each) for each in enumerate(threads, 1)),
    )


def blocks(flame, zoom=ROOT, rows=range(50)):
    picture = flame.draw(zoom, 1000, rows, lambda what: {"name": what.name})
    names = {None: "all", **{at: each["name"] for at, each in enumerate(picture["what"])}}
    return [each | {"name": names[each["what"]]} for each in picture["blocks"]]


def shapes(flame, zoom=ROOT):
    fields = "depth", "kind", "name", "left", "width"
    return [tuple(each[field] for field in fields) for each in blocks(flame, zoom)]


MAIN = [(-1, "run", 100, 0), (0, "think", 200, 0), (0, "save", 100, 300)]
WORKER = [(-1, "run", 0, 0), (0, "save", 300, 0)]


def test_threads_are_summed_by_path_and_a_wait_is_a_block_of_its_own():
    profile = profile_of(MAIN, WORKER)
    assert shapes(Flame(profile, None)) == [
        (0, "call", "all", 0, 1),
        (1, "call", "run", 0, 1),
        (2, "call", "save", 0, 0.7),
        (2, "call", "think", 0.7, 0.2),
        (3, "wait", "save", 0, 0.3),
    ]
    assert shapes(Flame(profile, 2))[2:] == [(2, "call", "save", 0, 1)]


def test_a_zoom_outlasts_a_profile_whose_indexes_have_moved():
    earlier, later = Flame(profile_of(WORKER), None), Flame(profile_of(MAIN), None)
    save = blocks(earlier)[-1]["key"]
    assert shapes(later, save) == [
        (0, "caller", "all", 0, 1),
        (1, "caller", "run", 0, 1),
        (2, "call", "save", 0, 1),
        (3, "wait", "save", 0, 0.75),
    ]
    assert later.caller_of(save) == blocks(later)[1]["key"]
    assert shapes(Flame(profile_of(MAIN[:1]), None), save)[0] == (0, "call", "all", 0, 1)


def test_what_is_sent_is_bounded_by_the_screen_however_wide_or_deep_the_tree():
    wide = [(-1, "run", 0, 0), (0, "big", 3000, 0), *((0, f"f{n}", 1, 0) for n in range(3000))]
    *_, big, rest = found = blocks(Flame(profile_of(wide), None))
    assert (len(found), big["name"]) == (4, "big")
    assert (rest["kind"], rest["calls"], rest["left"], rest["width"]) == ("rest", 3000, 0.5, 0.5)

    deep = Flame(profile_of([(n - 1, "again", 1, 0) for n in range(3000)]), None)
    assert [each["depth"] for each in blocks(deep, rows=range(2000, 2003))] == [2000, 2001, 2002]
