# Each picks up the fork with the lower number first, so the waits cannot form a ring.
#
# options: --races
# finds: nothing
# exit: 0
extends Node

const SEATS := 5

var forks: Array[Mutex] = []

func _ready() -> void:
	for seat in SEATS:
		forks.append(Mutex.new())
	var philosophers: Array[Thread] = []
	for seat in SEATS:
		philosophers.append(Thread.new())
		philosophers[seat].start(dine.bind(seat, (seat + 1) % SEATS))
	for philosopher in philosophers:
		philosopher.wait_to_finish()

func dine(left: int, right: int) -> void:
	forks[mini(left, right)].lock()
	forks[maxi(left, right)].lock()
	print("Philosopher %d eats" % left)
	forks[right].unlock()
	forks[left].unlock()
