# The lock is held from the check to the act.
#
# options: --races
# finds: nothing
# exit: 0
extends Node

var coins := 100
var purse_mutex := Mutex.new()

func _ready() -> void:
	var shopper := Thread.new()
	shopper.start(buy.bind(70))
	buy(60)
	shopper.wait_to_finish()
	assert(coins >= 0, "the purse is overdrawn")

func buy(price: int) -> void:
	purse_mutex.lock()
	if can_afford(price):
		spend(price)
	purse_mutex.unlock()

func can_afford(price: int) -> bool:
	purse_mutex.lock()
	var is_enough := coins >= price
	purse_mutex.unlock()
	return is_enough

func spend(price: int) -> void:
	purse_mutex.lock()
	coins -= price
	purse_mutex.unlock()
