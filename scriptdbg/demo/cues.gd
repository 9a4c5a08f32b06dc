extends RefCounted
## Puts every thread in the same place on every run, for the tour. A real game needs none of this.
##
## The first worker takes the lock, and goes on only when all the others are in place: the second
## at that lock, the rest waiting for their turns, and main at its join. A thread says that it is
## in place as the last thing it does before it gets there.

var _turns: Array[Semaphore] = []
var _in_place := Semaphore.new()


func _init(workers: int) -> void:
	for index in workers + 1:
		_turns.append(Semaphore.new())


func before_join() -> void:
	_in_place.post()


func before_lock(index: int) -> void:
	var turn := _turns[index]
	if index == 1:
		turn.wait()
		_in_place.post()
	elif index > 1:
		_in_place.post()
		turn.wait()


func holding_lock(index: int) -> void:
	_turns[index + 1].post()
	if index == 0:
		for other in _turns.size() - 1:
			_in_place.wait()
