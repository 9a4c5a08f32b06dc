"""The clocks and histories, against a plain graph of which step comes before which."""

import random

import pytest

from scriptdbg.analysis.races import history, order
from scriptdbg.analysis.races.history import PEEK, POKE, READ, WRITE
from scriptdbg.analysis.races.order import Chains, Job, Strand, Who

CONFLICTS = {(POKE, READ), *((kind, WRITE) for kind in (PEEK, POKE, READ, WRITE))}


def touch(accesses, strand, kind, place):
    races = history.add(accesses, strand, (strand.moment, kind, place, (), ()))
    return {earlier[2] for earlier, _ in races}


class Runner:
    """A strand, and the set of all the steps that are before it."""

    def __init__(self, strand, past, job=None):
        self.strand, self.past, self.job, self.children = strand, set(past), job, []
        self.has_ended = False


def play(seed):
    """Give the races that were found, and those that there are."""
    chance, chains = random.Random(seed), Chains()
    live = [Runner(Strand(chains, Who(1, "main")), ())]
    gates = [(None, set()), (None, set())]
    accesses, steps, found, real = [], {}, set(), set()
    for step in range(120):
        it, gate = chance.choice(live), chance.randrange(2)
        match chance.choice(["fork", "end", "join", "publish", "learn", "touch"]):
            case "fork":
                job = Job(it.strand)
                group = [
                    Runner(Strand(chains, Who(step, str(n)), job.start), it.past, job)
                    for n in range(chance.randint(1, 3))
                ]
                live += group
                it.children.append(group)
            case "end" if it.job:
                it.job.finished_by(it.strand)
                it.has_ended = True
                live.remove(it)
            case "join":
                for group in [each for each in it.children if all(c.has_ended for c in each)]:
                    group[0].job.joined_by(it.strand)
                    it.past.update(*(each.past for each in group))
            case "publish":
                gates[gate] = it.strand.publish(gates[gate][0]), gates[gate][1] | it.past
            case "learn" if gates[gate][0]:
                it.strand.learn(gates[gate][0])
                it.past |= gates[gate][1]
            case "touch":
                kind = chance.choice([PEEK, POKE, READ, WRITE])
                found |= {(each, step) for each in touch(accesses, it.strand, kind, step)}
                real |= {
                    (each, step)
                    for each, other in steps.items()
                    if each not in it.past and {(kind, other), (other, kind)} & CONFLICTS
                }
                steps[step] = kind
                it.past.add(step)
    return found, real


def test_it_finds_just_the_races_that_there_are():
    for seed in range(150):
        found, real = play(seed)
        assert found == real, seed


@pytest.mark.parametrize(("module", "limit"), [(order, "MAX_CHAINS"), (history, "MAX_ACCESSES")])
def test_a_limit_makes_no_race_up(monkeypatch, module, limit):
    monkeypatch.setattr(module, limit, 2)
    for seed in range(60):
        found, real = play(seed)
        assert found <= real, seed


def test_clocks_and_histories_stay_small_however_many_tasks_there_are():
    chains, accesses, mutex = Chains(), [], None
    main = Strand(chains, Who(1, "main"))
    jobs = [Job(main) for _ in range(500)]
    for number, job in enumerate(jobs):
        task = Strand(chains, Who(2, "pool", str(number)), job.start)
        touch(accesses, task, READ, "here")
        if number % 2:
            task.learn(mutex or {})
            mutex = task.publish(mutex)
        job.finished_by(task)
    for job in jobs:
        job.joined_by(main)
    assert len(main.clock) == 2
    assert len(accesses) <= history.MAX_ACCESSES
    assert not touch(accesses, main, WRITE, "there")

    for _ in range(500):  # Nobody hears from these.
        task = Strand(chains, Who(2, "pool"), main.publish())
        task.publish()
        task.rest()
    assert len(chains.tips) <= order.MAX_CHAINS
