# Both take one mutex. Healing takes it twice, which a Mutex allows.
#
# options: --races
# finds: nothing
# exit: 0
extends Node

var health := 100
var combat_mutex := Mutex.new()

func _ready() -> void:
	var enemy := Thread.new()
	enemy.start(take_damage.bind(30))
	combat_mutex.lock()
	if health > 0:
		heal(10)
	combat_mutex.unlock()
	enemy.wait_to_finish()
	assert(health == 80, "a change of health was lost")

func take_damage(points: int) -> void:
	combat_mutex.lock()
	health -= points
	combat_mutex.unlock()

func heal(points: int) -> void:
	combat_mutex.lock()
	health += points
	combat_mutex.unlock()
