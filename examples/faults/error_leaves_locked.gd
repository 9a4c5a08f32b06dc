# A missing key ends the function between its lock and its unlock. The thread ends, and the mutex
# stays locked.
# kind: an error leaves a mutex locked
# options: --races
# finds: abandoned_lock
# names: prices_mutex, price_of
# exit: 3
# explore: error
extends Node

var prices := {"sword": 30}
var prices_mutex := Mutex.new()

func _ready() -> void:
	var customer := Thread.new()
	customer.start(price_of.bind("wand"))
	customer.wait_to_finish()
	restock()

func price_of(item: String) -> int:
	prices_mutex.lock()  # Reported.
	var price: int = prices[item]
	prices_mutex.unlock()
	return price

func restock() -> void:
	prices_mutex.lock()
	prices["wand"] = 45
	prices_mutex.unlock()
