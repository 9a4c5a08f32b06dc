# The balance is checked under the lock and spent under the lock, but the lock is let go in between.
# Every access is under the lock, so these checks cannot see it. The assert fails under a bad
# schedule.
# kind: check then act
# options: --races
# finds: nothing
# exit: 0 or 1
# explore: assert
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
	if can_afford(price):
		spend(price)

func can_afford(price: int) -> bool:
	purse_mutex.lock()
	var is_enough := coins >= price
	purse_mutex.unlock()
	return is_enough

func spend(price: int) -> void:
	purse_mutex.lock()
	coins -= price
	purse_mutex.unlock()
