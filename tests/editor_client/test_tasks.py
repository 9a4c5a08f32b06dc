import pytest
import trio

from scriptdbg_editor.errors import ConnectionLost
from scriptdbg_editor.tasks import in_background, together


async def lose():
    raise ConnectionLost("the program has ended")


async def test_a_failure_comes_out_as_itself_while_the_block_is_being_cancelled():
    with trio.CancelScope() as scope, pytest.raises(ConnectionLost):
        async with in_background(trio.sleep_forever):
            scope.cancel()
            await lose()


async def test_tasks_that_all_lose_the_connection_say_so_once():
    with pytest.raises(ConnectionLost):
        async with in_background(lose):
            await lose()


async def test_a_fault_is_not_hidden_by_a_lost_connection():
    with pytest.RaisesGroup(ConnectionLost, KeyError):
        async with in_background(lose):
            raise KeyError


async def test_a_cancellation_passes_through():
    with trio.CancelScope() as scope:
        async with in_background(trio.sleep_forever):
            scope.cancel()
            await trio.sleep_forever()
    assert scope.cancelled_caught


async def test_works_that_run_together_give_their_results_in_order():
    second_is_done = trio.Event()

    async def first():
        await second_is_done.wait()
        return 1

    async def second():
        second_is_done.set()
        return 2

    assert await together(first, second) == [1, 2]
    with pytest.raises(ConnectionLost):
        await together(trio.sleep_forever, lose, lose)
