# Five philosophers each pick up the fork on their left, and wait for the one on their right. The
# semaphores stand for unlucky timing.
# kind: dining philosophers
# options: --races
# finds: deadlock
# names: forks[0], forks[4], dine
# exit: 3
# explore: deadlock
extends Node

const SEATS := 5

var forks: Array[Mutex] = []
var has_a_fork := Semaphore.new()
var grace_is_said := Semaphore.new()

func _ready() -> void:
	for seat in SEATS:
		forks.append(Mutex.new())
	var philosophers: Array[Thread] = []
	for seat in SEATS:
		philosophers.append(Thread.new())
		philosophers[seat].start(dine.bind(seat, (seat + 1) % SEATS))
	for seat in SEATS:
		has_a_fork.wait()
	grace_is_said.post(SEATS)
	for philosopher in philosophers:
		philosopher.wait_to_finish()

func dine(left: int, right: int) -> void:
	forks[left].lock()  # Reported.
	has_a_fork.post()
	grace_is_said.wait()
	forks[right].lock()  # Reported.
	print("Philosopher %d eats" % left)
	forks[right].unlock()
	forks[left].unlock()
