import array
import collections
import concurrent.futures
import dataclasses
import datetime
import enum
import functools
import queue
import re
import threading
import time
import types
import weakref

import pytest

from scriptdbg.languages.python.values import (
    children,
    describe_exception,
    preview,
    to_text,
)
from tests.support.wire import until

Point = collections.namedtuple("Point", "x y")


@dataclasses.dataclass
class Player:
    name: str
    bag: list
    password: str = dataclasses.field(default="", repr=False)


class Colour(enum.Enum):
    RED = 1


class Access(enum.IntFlag):
    READ = 1
    WRITE = 2


class Slotted:
    __slots__ = ("__private", "empty", "full")

    def __init__(self):
        self.full, self.__private = 1, 2


class Account:
    count = 3

    def __init__(self):
        self.balance = 10

    @property
    def interest(self):
        raise AssertionError("a getter ran")

    @functools.cached_property
    def history(self):
        raise AssertionError("a getter ran")

    def pay(self):
        pass


class Row(list):
    pass


def shown(value):
    return preview(value).text


def by_name(value):
    return {each.name: each.value for each in children(value, 0, 9)}


def listed(value, start=0, count=100):
    return {name: shown(held) for name, held, _ in children(value, start, count)}


@pytest.mark.parametrize(
    "value",
    [
        *(None, True, -7, 10**500, 2.5, 1j, "it's\n", "\udc80", b"\0", bytearray(b"a"), ..., len),
        *([], [1, [2]], (), (1,), (1, 2), {}, {"a": {1: None}}, set(), {1}, frozenset({1})),
        *(range(3), range(0, 9, 2), slice(1, None), {1: 2}.keys(), {1: 2}.values(), {1: 2}.items()),
        *(Point(1, [2]), Colour.RED, Access.READ | Access.WRITE, Access(0), int, Point, re),
        *(collections.deque([1]), collections.Counter("a"), collections.ChainMap({1: 2}, {})),
        *(ValueError("no", 2), datetime.date(2020, 1, 2), re.compile("a"), Player("a", [1])),
    ],
    ids=lambda value: type(value).__name__,
)
def test_a_small_value_is_shown_as_python_shows_it(value):
    assert shown(value) == (repr(value) if len(repr(value)) <= 200 else repr(value)[:200] + "…")


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (Row([1]), "Row([1])"),
        (Slotted(), "<Slotted _Slotted__private=2, full=1>"),
        (Account(), "<Account balance=10>"),
        (collections.defaultdict(list, a=[]), "defaultdict({'a': []})"),
        (collections.UserDict(a=1), "UserDict({'a': 1})"),
        (types.MappingProxyType({1: 2}), "mappingproxy({1: 2})"),
        (types.SimpleNamespace(a=1), "SimpleNamespace(a=1)"),
        (array.array("i", [1, 2]), "array([1, 2])"),
        (functools.partial(int, "7", base=8), "partial(<class 'int'>, '7', base=8)"),
        (Account().pay, "<bound method Account.pay of <Account balance=10>>"),
        (shown, f"<function shown at test_previews.py:{shown.__code__.co_firstlineno}>"),
        (-(10**5000), "<int of 16610 bits, about -1.0000e+5000>"),
    ],
    ids=lambda value: type(value).__name__,
)
def test_the_rest_are_shown_by_their_state(value, text):
    assert shown(value) == text


@pytest.mark.parametrize(
    "make", [list, tuple, set, frozenset, collections.deque, dict.fromkeys, Row]
)
def test_a_large_container_is_cut_and_paged(make):
    value = make(range(50_000))
    result = preview(value)
    assert (result.size, len(result.text), result.text[-1]) == (50_000, 201, "…")
    for start in 0, 20_000, 40_000, 49_998:
        names = [name for name, _, _ in children(value, start, 3)]
        assert names == [str(n) for n in range(start, min(start + 3, 50_000))]
    if not isinstance(value, dict):
        assert [held for _, held, _ in children(value, 40_000, 2)] == list(value)[40_000:40_002]
    assert children(value, 50_000, 5) == children(value, 10**30, 5) == children(value, 5, 0) == []


@pytest.mark.parametrize("value", ["é" * 100_000, b"\xff" * 100_000], ids=["str", "bytes"])
def test_a_long_string_is_cut_and_has_its_true_size(value):
    result = preview(value)
    assert (result.size, result.has_children) == (100_000, False)
    assert result.text == repr(value)[:1000] + "…"


def test_cycles_are_found_by_identity():
    ring, shared = [], [1]
    ring += [ring, shared, shared, {"ring": ring}]
    assert shown(ring) == "[[...], [1], [1], {'ring': [...]}]"
    player = Player("a", [])
    player.bag.append(player)
    assert shown(player) == "Player(name='a', bag=[...])"


def test_deep_and_doubling_nests_are_bounded():
    deep = wide = []
    for _ in range(5000):
        deep, wide = [deep], [wide, wide]
    assert shown(deep) == "[" * 9 + "…" + "]" * 9
    assert len(shown(wide)) == 201
    assert len(shown(Player("a", [wide] * 100_000))) == 201


def test_attributes_come_with_class_data_and_properties_that_are_not_run():
    account = Account()
    expected = {"balance": "10", "count": "3", "interest": "<not run>", "history": "<not run>"}
    assert listed(account) == expected
    assert preview(by_name(account)["interest"]).type == "property"
    account.history, account.count = [], 4
    assert listed(account) == {**expected, "history": "[]", "count": "4"}
    assert preview(account).size == 4


def test_a_page_runs_on_from_attributes_to_items():
    row = Row("abc")
    row.title = "t"
    assert preview(row).size == 4
    assert listed(row, 0, 2) == {"title": "'t'", "0": "'a'"}
    assert listed(row, 2, 9) == {"1": "'b'", "2": "'c'"}


def test_children_of_other_kinds():
    def count(limit):
        n = 0
        yield lambda: n + limit

    counting = count(5)
    assert listed(next(counting)) == {"limit": "5", "n": "0"}
    assert listed(counting) == {"limit": "5", "n": "0"}
    assert re.search(r"count, suspended at test_previews.py:\d+>", shown(counting))
    counting.close()
    assert shown(counting).endswith("count, finished>")
    assert listed(Point(1, 2)) == {"x": "1", "y": "2"}
    assert preview(time.gmtime(0)).size == len(listed(time.gmtime(0)))
    assert listed(Slotted()) == {"_Slotted__private": "2", "full": "1"}
    assert listed({"a": 1, (2,): 3}) == {"'a'": "1", "(2,)": "3"}
    assert listed(Colour.RED) == {"name": "'RED'", "value": "1"}
    assert listed(Account).keys() == {"count", "interest", "history", "pay"}
    assert listed(queue).keys() >= {"Queue", "Empty"}
    assert not any(preview(each).has_children for each in (1, 2.5, None, True, len, range(9)))


def test_an_exception_leads_to_its_cause_and_frames():
    def fail(reason):
        raise KeyError(reason) from OSError(2, "gone")

    with pytest.raises(KeyError) as caught:
        fail("k")
    parts = by_name(caught.value)
    assert parts.keys() == {"args", "__cause__", "__traceback__"}
    assert listed(parts["__cause__"])["errno"] == "2"
    inner = by_name(parts["__traceback__"])["tb_next"]
    assert ".fail at test_previews.py:" in listed(inner)["tb_frame"]


def test_a_weak_reference_is_followed_and_not_kept():
    account = Account()
    reference, proxy = weakref.ref(account), weakref.proxy(account)
    assert shown(reference) == "<weakref to <Account balance=10>>"
    assert listed(reference) == {"target": "<Account balance=10>"}
    del account
    assert (shown(reference), listed(reference)) == ("<weakref, dead>", {})
    assert shown(proxy) == repr(proxy)


@pytest.mark.parametrize("keys", ["abc", [1, 2, 3]])
def test_an_ordered_dict_keeps_its_own_order(keys):
    ordered = collections.OrderedDict(zip(keys, keys, strict=True))
    ordered.move_to_end(keys[0])
    assert [held for _, held, _ in children(ordered, 0, 9)] == list(ordered)
    assert [held for _, held, _ in children(ordered.keys(), 0, 9)] == list(ordered)


def test_no_hook_of_the_programs_runs():
    ran = []

    def spy(name, base):
        def hook(*arguments):
            ran.append(name)
            return getattr(base, name)(*arguments)

        return hook

    hooks = ["__getattribute__", "__getattr__", "__len__", "__iter__", "__reversed__", "__eq__"]
    hooks += ["__getitem__", "__bool__", "__dir__", "__index__", "keys", "items", "__contains__"]
    meta_hooks = [*hooks, "__hash__", "__repr__", "__instancecheck__", "__subclasscheck__"]
    meta = type("Meta", (type,), {name: spy(name, type) for name in meta_hooks})
    lies = {name: property(spy(name, object)) for name in ("__class__", "__dict__")}
    samples = []
    for base, *arguments in [
        *((object,), (list, [1]), (tuple, [1]), (dict, {1: 2}), (set, [1]), (str, "a"), (int, 1)),
        *((collections.deque, [1]), (collections.OrderedDict,), (ValueError, "a"), (bytes, b"a")),
        (types.ModuleType, "m"),
    ]:
        spies = {name: spy(name, base) for name in hooks}
        cls = meta("Spy", (base,), {**spies, **lies, "__hash__": spy("__hash__", object)})
        samples += [cls, cls(*arguments)]
    key = samples[1]
    samples += [{key: 1}, {key}, collections.OrderedDict({key: 1}), weakref.ref(key), [*samples]]
    ran.clear()
    for sample in samples:
        result = preview(sample)
        page = children(sample, 0, 100)
        assert len(page) == (result.size if result.has_children else 0)
        assert "Spy" in result.text or result.text in ("'a'", "1", "b'a'", "<module 'm'>")
        to_text(sample)
    assert ran == []


@pytest.mark.parametrize("cls", [queue.Queue, threading.Thread, concurrent.futures.Future])
def test_a_half_built_object_is_shown_plainly(cls):
    value = object.__new__(cls)
    assert shown(value) == f"<{cls.__name__} at {id(value):#x}>"


def test_threads_and_locks_show_their_state():
    lock, event, jobs = threading.RLock(), threading.Event(), queue.Queue(5)

    def work():
        with lock, lock:
            event.wait()
        jobs.get()

    thread = threading.Thread(target=work, name="worker", daemon=True)
    assert shown(thread) == "<Thread 'worker', not started, daemon>"
    thread.start()
    until(lambda: shown(event) == "<Event unset, 1 waiting>")
    assert shown(thread) == "<Thread 'worker', alive, daemon>"
    assert shown(lock) == "<RLock locked by 'worker', 2 times>"
    event.set()
    until(lambda: shown(jobs) == "<Queue 0 of 5 queued, 0 unfinished, 1 waiting to get>")
    jobs.put(1)
    jobs.put(2)
    thread.join()
    with jobs.mutex:
        assert shown(jobs) == "<Queue 1 of 5 queued, 2 unfinished: 2>"
        assert shown(jobs.not_empty) == "<Condition <Lock locked>>"
    assert shown(thread) == "<Thread 'worker', finished, daemon>"
    assert shown(lock) == "<RLock unlocked>"
    assert shown(threading.BoundedSemaphore(2)) == "<BoundedSemaphore 2 free>"
    assert shown(threading.Barrier(3)) == "<Barrier 0 of 3 waiting>"
    assert shown(queue.SimpleQueue()) == "<SimpleQueue 0 queued>"


def test_a_future_is_shown_while_its_lock_is_held():
    with concurrent.futures.ThreadPoolExecutor(1) as pool:
        good, bad = pool.submit(int, "1"), pool.submit({}.pop, "k")
        concurrent.futures.wait([good, bad])
        assert shown(pool) == "<ThreadPoolExecutor 1 of 1 threads, 0 queued>"
    with good._condition:
        assert shown(good) == "<Future returned 1>"
    assert shown(bad) == "<Future raised KeyError('k')>"
    assert shown(concurrent.futures.Future()) == "<Future pending>"


@pytest.mark.parametrize(
    ("value", "add", "remove"),
    [
        ([], list.append, list.remove),
        (set(), set.add, set.remove),
        ({}, dict.setdefault, dict.pop),
        (
            collections.OrderedDict(),
            collections.OrderedDict.setdefault,
            collections.OrderedDict.pop,
        ),
        (collections.deque(), collections.deque.append, collections.deque.remove),
    ],
    ids=["list", "set", "dict", "ordered", "deque"],
)
def test_a_container_is_read_while_a_thread_changes_it(value, add, remove, quick_switches):
    done = threading.Event()

    def churn():
        while not done.is_set():
            add(value, 1000)
            remove(value, 1000)

    for n in range(50):
        add(value, n)
    thread = threading.Thread(target=churn)
    thread.start()
    try:
        for _ in range(40):
            assert len(children(value, 0, 100)) in (50, 51)
            assert "0, " in shown(value) or "0: None" in shown(value)
    finally:
        done.set()
        thread.join()


def test_an_array_shows_its_shape_and_pages_by_row():
    numpy = pytest.importorskip("numpy")
    grid = numpy.arange(6).reshape(3, 2)
    assert shown(grid) == "shape (3, 2): array([[0, 1], [2, 3], [4, 5]])"
    assert preview(grid).size == 3
    assert listed(grid, 2, 5) == {"2": "shape (2,): array([4, 5])"}


class Custom(Exception):
    def __str__(self):
        return "in its own words"


@pytest.mark.parametrize(
    ("error", "text"),
    [
        (ValueError(), "ValueError"),
        (KeyError("k"), "KeyError: 'k'"),
        (ValueError(1, 2), "ValueError: (1, 2)"),
        (OSError(2, "gone", "a"), "FileNotFoundError: [Errno 2] gone: 'a'"),
        (queue.Full("now"), "queue.Full: now"),
        (Custom(), f"{__name__}.Custom: in its own words"),
        (ValueError("x" * 5000), "ValueError: " + "x" * 1000 + "…"),
        (ValueError("\udc80"), r"ValueError: \udc80"),
    ],
    ids=lambda value: type(value).__name__,
)
def test_an_exception_is_described_as_a_traceback_ends(error, text):
    assert describe_exception(error) == text


@pytest.mark.parametrize("value", ["a\nb", 1, [1, "a"], b"a", Colour.RED, datetime.date.min])
def test_log_text_is_what_str_gives(value):
    assert to_text(value) == str(value)
