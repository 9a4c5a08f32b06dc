# A missing key is no longer an error.
#
# options: --races
# finds: nothing
# exit: 0
extends Node

var prices := {"sword": 30}
var prices_mutex := Mutex.new()

func _ready() -> void:
	var customer := Thread.new()
	customer.start(price_of.bind("wand"))
	customer.wait_to_finish()
	restock()

func price_of(item: String) -> int:
	prices_mutex.lock()
	var price: int = prices.get(item, 0)
	prices_mutex.unlock()
	return price

func restock() -> void:
	prices_mutex.lock()
	prices["wand"] = 45
	prices_mutex.unlock()
