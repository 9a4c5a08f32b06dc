"""Both ends of a mailbox in one process, on real files and a fake clock."""

import errno
import itertools
import os
import random
import shutil
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from scriptdbg_protocol.mailbox import files
from scriptdbg_protocol.mailbox.end import CLIENT, SPENT_BYTES, TARGET, End
from scriptdbg_protocol.mailbox.files import File, Refusal
from scriptdbg_protocol.mailbox.pairing import CONNECTION_WINDOW, MAX_CONNECTIONS, SHARED_WINDOW
from scriptdbg_protocol.mailbox.records import MAX_PAYLOAD, Kind, Record
from scriptdbg_protocol.mailbox.writer import WATCH_SECONDS, Occupied

NAMES = "to-client", "to-target"
HALF_A_RECORD = Record(Kind.DATA, 99, 1, bytes(5000)).encode()[:100]


class World:
    def __init__(self, folder):
        folder.mkdir(mode=0o700)
        self.folder = folder
        self.now = 0.0
        self.running = []
        self.made = []

    def new(self, side):
        self.made.append(End(str(self.folder), side, lambda: self.now))
        return self.made[-1]

    def start(self, side):
        end = self.new(side)
        while not end.claim():
            self.run(0.5)
        self.running.append(end)
        return end

    def run(self, seconds=2.0, step=0.25):
        for _ in range(round(seconds / step)):
            self.now += step
            for end in self.running:
                end.poll()

    def suspend(self, end):
        self.running.remove(end)

    def kill(self, end):
        self.suspend(end)
        end.abandon()

    def pair(self):
        self.target, self.client = self.start(TARGET), self.start(CLIENT)
        return self.connect()

    def connect(self):
        """The client's end of a new connection, and the target's."""
        self.run()
        near = self.client.pairing.open()
        self.run(0.25)
        return near, self.target.pairing.arrivals.popleft()

    def check_talk(self, near, far):
        near.send(b"ping")
        far.send(b"pong")
        self.run(3)
        assert (read(far), read(near)) == (b"ping", b"pong")

    def sizes(self):
        assert sorted(os.listdir(self.folder)) == [*NAMES]
        return [(self.folder / name).stat().st_size for name in NAMES]


def read(connection):
    """All that has come, or None if the connection is open and nothing has."""
    with suppress(BlockingIOError):
        return connection.receive(CONNECTION_WINDOW)


def fill(connection):
    sent = 0
    with suppress(BlockingIOError):
        while True:
            sent += connection.send(bytes(MAX_PAYLOAD))
    return sent


@pytest.fixture
def world(tmp_path):
    world = World(tmp_path / "box")
    yield world
    for end in world.made:
        end.abandon()


@pytest.fixture
def no_locks(monkeypatch):
    """As when the sides are on different machines."""
    monkeypatch.setattr(File, "lock", lambda self: False)
    monkeypatch.setattr(File, "is_locked", lambda self: None)


@pytest.fixture(params=["locks", "no locks", "no open files"])
def anywhere(request, monkeypatch):
    if request.param == "no locks":
        request.getfixturevalue("no_locks")
    monkeypatch.setattr(files, "KEEPS_OPEN", request.param != "no open files")


@pytest.mark.parametrize("order", [(TARGET, CLIENT), (CLIENT, TARGET)])
def test_either_may_start_first(world, order):
    first = world.start(order[0])
    world.run(5)
    assert first.pairing is None
    ends = {order[0]: first, order[1]: world.start(order[1])}
    world.target, world.client = ends[TARGET], ends[CLIENT]
    world.check_talk(*world.connect())
    assert [(world.folder / name).stat().st_mode & 0o777 for name in NAMES] == [0o600, 0o600]


def test_each_direction_of_each_connection_ends_on_its_own(world):
    (near, far), other = world.pair(), world.connect()
    near.send(b"last")
    near.end_sending()
    far.send(b"still")
    world.run()
    assert [read(far), read(far), read(near), read(near)] == [b"last", b"", b"still", None]
    far.send(b"bye")
    far.close()
    world.run()
    assert [near.send(b"unheard"), read(near), read(near)] == [7, b"bye", b""]
    world.check_talk(*other)


def test_connections_are_limited(world):
    near, _ = world.pair()
    for _ in range(MAX_CONNECTIONS - 1):
        world.client.pairing.open()
    with pytest.raises(ConnectionRefusedError, match="too many clients"):
        world.client.pairing.open()
    near.close()
    refused = world.client.pairing.open()  # The target has yet to close its end of the first.
    world.run()
    assert read(refused) == b""


# Restarts


@pytest.mark.usefixtures("anywhere")
@pytest.mark.parametrize("ending", ["close", "abandon"])
def test_the_client_sees_the_end_of_a_target_and_then_its_next_run(world, ending):
    near, _ = world.pair()
    near.send(b"evaluate")
    world.suspend(world.target)
    getattr(world.target, ending)()
    world.target = world.start(TARGET)
    world.run()
    assert read(near) == b""
    assert not world.target.pairing.connections
    world.check_talk(*world.connect())


@pytest.mark.usefixtures("anywhere")
@pytest.mark.parametrize("ending", ["close", "abandon"])
def test_a_target_that_was_busy_takes_no_request_from_a_client_that_was_replaced(world, ending):
    near, far = world.pair()
    world.suspend(world.target)
    near.send(b"evaluate")
    world.client.pairing.open().send(b"evaluate")
    world.suspend(world.client)
    getattr(world.client, ending)()
    world.client = world.start(CLIENT)
    world.running.append(world.target)
    world.run()
    assert read(far) == b""
    assert not world.target.pairing.arrivals
    world.check_talk(*world.connect())


def test_an_old_file_that_comes_back_is_not_replayed(world):
    near, far = world.pair()
    path = world.folder / "to-target"
    near.send(b"evaluate")
    old = path.read_bytes()
    world.run()
    assert read(far) == b"evaluate"
    world.suspend(world.client)
    world.client.close()
    assert b"evaluate" in old and b"evaluate" not in path.read_bytes()
    world.run()
    path.unlink()
    path.touch(0o600)
    path.write_bytes(old)
    world.run()
    assert world.target.pairing is None


def test_the_last_bytes_of_a_target_outlast_it_and_the_start_of_its_next_run(world):
    near, far = world.pair()
    far.send(b"exited")
    world.suspend(world.target)
    world.target.close()
    assert world.new(TARGET).claim()
    world.run()
    assert [read(near), read(near)] == [b"exited", b""]


def test_the_file_of_a_dead_target_is_no_target(world):
    world.pair()
    world.kill(world.target)
    world.kill(world.client)
    client = world.start(CLIENT)
    for _ in range(8):
        world.run(0.25)
        assert client.pairing is None


# Silence


def test_a_lock_shows_at_once_that_a_client_was_killed(world):
    near, far = world.pair()
    near.send(b"evaluate")
    world.kill(world.client)
    world.run(0.25)
    assert read(far) == b""
    assert world.new(CLIENT).claim()


def test_a_lock_is_not_trusted_across_machines(world, monkeypatch):
    machines = itertools.count()
    monkeypatch.setattr(files, "_machine", lambda: b"%d" % next(machines))
    monkeypatch.setattr(File, "lock", lambda self: True)  # Each machine has locks of its own.
    world.check_talk(*world.pair())
    with pytest.raises(Occupied):
        world.start(TARGET)


@pytest.mark.usefixtures("no_locks")
@pytest.mark.parametrize("side", [TARGET, CLIENT])
def test_silence_shows_that_the_other_side_was_killed(world, side):
    near, far = world.pair()
    left, killed = (far, world.client) if side is TARGET else (near, world.target)
    world.kill(killed)
    world.run(side.patience - 2)
    assert read(left) is None
    world.run(3)
    assert read(left) == b""


@pytest.mark.usefixtures("anywhere")
def test_neither_a_slow_peer_nor_our_own_sleep_ends_a_connection(world):
    near, far = world.pair()
    for slow in world.target, world.client:
        world.suspend(slow)
        world.run(15)
        world.running.append(slow)
        world.check_talk(near, far)
    world.now += 86400
    world.check_talk(near, far)


def test_a_peer_whose_lock_shows_may_be_silent_for_any_time(world):
    near, far = world.pair()
    for slow in world.target, world.client:
        world.suspend(slow)
        world.run(100, step=1)
        world.running.append(slow)
        world.check_talk(near, far)


@pytest.mark.usefixtures("no_locks")
def test_a_client_that_was_given_up_learns_so_and_can_come_again(world):
    near, far = world.pair()
    world.suspend(world.client)
    world.run(TARGET.patience + 1)
    near.send(b"evaluate")
    world.running.append(world.client)
    world.run()
    assert read(near) == read(far) == b""
    world.check_talk(*world.connect())


def test_polls_are_quick_with_traffic_and_rare_without(world):
    def waits():
        return [round(end.due - world.now, 6) for end in (world.target, world.client)]

    near, far = world.pair()
    world.run(5)
    assert waits() == [0.05, 0.05]
    near.send(b"step")
    world.target.poll()
    assert waits() == [0.001, 0.001]
    near.close()
    far.close()
    world.run(5)
    assert waits() == [0.25, 0.25]


# Rivals


@pytest.mark.usefixtures("anywhere")
@pytest.mark.parametrize("side", [TARGET, CLIENT])
def test_a_second_of_either_side_is_refused_and_harms_nobody(world, side):
    near, far = world.pair()
    with pytest.raises(Occupied, match=f"{side.rival} is using the mailbox {world.folder}"):
        world.start(side)
    world.check_talk(near, far)


def test_a_lock_keeps_the_place_of_a_target_that_is_silent(world):
    world.suspend(world.start(TARGET))
    with pytest.raises(Occupied):
        world.start(TARGET)


@pytest.mark.usefixtures("no_locks")
def test_a_target_that_was_taken_for_dead_yields_until_its_rival_ends(world):
    _, far = world.pair()
    first, before = world.target, world.now
    world.suspend(first)
    world.target = world.start(TARGET)
    assert world.now - before == WATCH_SECONDS
    world.running.append(first)
    pair = world.connect()
    world.run(10)
    assert read(far) == b""
    assert "another target" in first.trouble
    world.check_talk(*pair)
    world.suspend(world.target)
    world.target.close()
    world.target = first
    world.check_talk(*world.connect())


# Damage


def flip_last_bytes(path):
    data = path.read_bytes()
    path.write_bytes(data[:-30] + bytes(each ^ 0x55 for each in data[-30:]))


def append_half_a_record(path):
    with path.open("r+b") as file:
        file.seek(0, os.SEEK_END)
        file.write(HALF_A_RECORD)


def swap_for_a_copy(path):
    os.replace(shutil.copy(path, path.with_name("copy")), path)


HARMS = {
    "flipped": flip_last_bytes,
    "half a record": append_half_a_record,
    "zeroed": lambda path: path.write_bytes(bytes(path.stat().st_size)),
    "emptied": lambda path: path.write_bytes(b""),
    "cut": lambda path: path.write_bytes(path.read_bytes()[:-30]),
    "deleted": Path.unlink,
    "copied": swap_for_a_copy,
}


@pytest.mark.usefixtures("anywhere")
@pytest.mark.parametrize("harm", HARMS)
def test_nothing_is_lost_or_repeated_when_both_files_are_harmed(world, harm):
    near, far = world.pair()
    near.send(b"request")
    far.send(b"event")
    for name in NAMES:
        HARMS[harm](world.folder / name)
    world.run(8)
    assert (read(far), read(near)) == (b"request", b"event")
    world.check_talk(near, far)
    assert world.target.trouble is world.client.trouble is None


steps = st.lists(
    st.one_of(
        st.tuples(st.just("send"), st.integers(0, 1), st.sampled_from([1, 100, MAX_PAYLOAD])),
        st.tuples(st.just("poll"), st.integers(0, 1), st.none()),
        st.tuples(st.just("harm"), st.integers(0, 1), st.sampled_from([*HARMS])),
    ),
    max_size=30,
)


@settings(max_examples=40, derandomize=True, suppress_health_check=list(HealthCheck))
@given(steps)
def test_any_mix_of_traffic_and_harm_delivers_exactly_what_was_sent(tmp_path_factory, steps):
    world = World(tmp_path_factory.mktemp("mix") / "box")
    connections, sent, chance = world.pair(), [b"", b""], random.Random(0)
    try:
        for step, side, detail in steps:
            world.now += 0.1
            with suppress(BlockingIOError, FileNotFoundError):
                if step == "send":
                    data = chance.randbytes(detail)
                    sent[side] += data[: connections[side].send(data)]
                elif step == "poll":
                    world.running[side].poll()
                else:
                    HARMS[detail](world.folder / NAMES[side])
        world.run(12)
        assert [read(each) for each in connections] == [sent[1] or None, sent[0] or None]
    finally:
        for end in world.made:
            end.abandon()


def test_half_a_record_that_its_writer_knows_nothing_of(world):
    near, far = world.pair()
    path = world.folder / "to-target"
    before = path.read_bytes()
    near.send(bytes(100))
    path.write_bytes(before + HALF_A_RECORD.ljust(path.stat().st_size - len(before)))
    world.run(8)
    assert read(far) == bytes(100)


def test_a_full_disk_only_delays(world, monkeypatch):
    def append_a_part(self, data):
        os.write(self.descriptor, data[: len(data) // 2])
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    near, far = world.pair()
    with monkeypatch.context() as full:
        full.setattr(File, "append", append_a_part)
        near.send(b"request" * 20)
        far.send(b"event")
        world.run(10)
        assert read(far) is None
        assert "No space left" in world.client.trouble
        assert max(world.sizes()) < 1000
    world.run()
    assert (read(far), read(near)) == (b"request" * 20, b"event")
    assert world.client.trouble is None


def test_a_descriptor_that_the_program_took_over_is_left_alone(world, tmp_path):
    world.pair()
    taken = [world.target._writer._file.descriptor, world.target._reader._file.descriptor]
    with open(tmp_path / "own", "wb") as own:
        for number in taken:
            os.dup2(own.fileno(), number)
    world.run(4)
    world.check_talk(*world.connect())
    world.target.close()
    for number in taken:
        assert os.fstat(number).st_size == 0
        os.close(number)


def test_another_version_is_named(world):
    client, path = world.start(CLIENT), world.folder / "to-client"
    path.touch(0o600)
    path.write_bytes(Record(Kind.HEADER, number=2).encode())
    world.run()
    assert "writes mailbox format 2, not 1" in client.trouble


def test_what_a_killed_writer_left_half_made_is_removed(world):
    (world.folder / ".to-client-0123").touch()
    world.pair()
    assert world.sizes()


# Bounds


def test_a_flood_arrives_whole_through_small_files(world):
    near, far = world.pair()
    data, received = random.Random(0).randbytes(6 * SPENT_BYTES), bytearray()
    unsent = memoryview(data)
    for _ in range(100):
        with suppress(BlockingIOError):
            while unsent:
                unsent = unsent[far.send(unsent) :]
        world.run(0.01, step=0.01)
        received += read(near) or b""
        assert max(world.sizes()) < SPENT_BYTES + SHARED_WINDOW + MAX_PAYLOAD
    assert received == data


def test_a_stalled_connection_pushes_back_and_holds_up_no_other(world):
    pairs = [world.pair(), *(world.connect() for _ in range(3))]
    sent = 0
    for _ in range(4):
        sent += sum(fill(far) for _, far in pairs[1:])
        world.run(0.5)
    assert sent == 3 * CONNECTION_WINDOW
    world.check_talk(*pairs[0])
    near, far = pairs[1]
    assert len(read(near)) == CONNECTION_WINDOW
    world.run()
    assert fill(far) == CONNECTION_WINDOW


def test_a_stalled_peer_pushes_back_and_floods_leave_room_for_a_reply(world):
    pairs = [world.pair(), *(world.connect() for _ in range(5))]
    world.suspend(world.client)
    for _ in range(5):
        for _, far in pairs[1:]:
            fill(far)
        world.run(1)
    assert max(world.sizes()) < SHARED_WINDOW + MAX_PAYLOAD
    assert pairs[0][1].send(b"reply") == 5


@pytest.mark.parametrize("is_alone", [True, False])
def test_heartbeats_do_not_pile_up(world, monkeypatch, is_alone):
    monkeypatch.setattr("scriptdbg_protocol.mailbox.end.SPENT_BYTES", 1000)
    pair = world.pair()
    if is_alone:
        world.kill(world.client)
    world.run(300, step=1)
    assert max(world.sizes()) < 1100
    if not is_alone:
        world.check_talk(*pair)


# Privacy


def make_unfit(folder, how, name):
    path, elsewhere = folder / name, folder.with_name("elsewhere")
    elsewhere.touch(0o600)
    match how:
        case "symbolic link":
            path.symlink_to(elsewhere)
        case "hard link":
            path.hardlink_to(elsewhere)
        case "not a regular file":
            os.mkfifo(path, 0o600)
        case "other users can read or write":
            path.touch()
            path.chmod(0o620)
    return elsewhere


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize(
    "how", ["symbolic link", "hard link", "not a regular file", "other users can read or write"]
)
def test_an_unfit_file_is_refused_by_both_sides(world, how, name):
    elsewhere = make_unfit(world.folder, how, name)
    for side in TARGET, CLIENT:
        with pytest.raises(Refusal, match=how) as refusal:
            world.start(side)
        assert name in str(refusal.value)
    assert os.listdir(world.folder) == [name]
    assert elsewhere.read_bytes() == b""


def test_an_unfit_folder_or_marker_is_refused(world, monkeypatch):
    link = world.folder.with_name("link")
    link.symlink_to(world.folder)
    with pytest.raises(Refusal, match="symbolic link"):
        End(str(link), TARGET)
    elsewhere = make_unfit(world.folder, "symbolic link", "debug")
    with pytest.raises(Refusal, match="debug is a symbolic link"):
        world.new(TARGET)
    with pytest.raises(Refusal, match="is not a folder"):
        End(str(elsewhere), TARGET)
    world.folder.chmod(0o775)
    with pytest.raises(Refusal, match="chmod 700"):
        world.new(TARGET)
    owner = os.geteuid()
    monkeypatch.setattr(os, "geteuid", lambda: owner + 1)
    with pytest.raises(Refusal, match=f"belongs to user {owner}, and this is user {owner + 1}"):
        world.new(TARGET)


def test_a_link_that_appears_later_is_not_followed(world):
    near, far = world.pair()
    (world.folder / "to-client").unlink()
    elsewhere = make_unfit(world.folder, "symbolic link", "to-client")
    far.send(b"secret")
    world.run()
    assert "symbolic link" in world.client.trouble
    assert elsewhere.read_bytes() == b""
    (world.folder / "to-client").unlink()
    world.run()
    assert read(near) == b"secret"
