# Damage and healing each lock a mutex, but not the same one.
# kind: lost update
# options: --races
# finds: race
# names: health, combat_mutex, potion_mutex, take_damage, heal
# exit: 3
# explore: assert, or with --races race
extends Node

var health := 100
var combat_mutex := Mutex.new()
var potion_mutex := Mutex.new()

func _ready() -> void:
	var enemy := Thread.new()
	enemy.start(take_damage.bind(30))
	heal(10)
	enemy.wait_to_finish()
	assert(health == 80, "a change of health was lost")

func take_damage(points: int) -> void:
	combat_mutex.lock()
	health -= points  # Reported.
	combat_mutex.unlock()

func heal(points: int) -> void:
	potion_mutex.lock()
	health += points  # Reported.
	potion_mutex.unlock()
