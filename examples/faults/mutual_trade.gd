# Two traders pay each other, and each locks its own purse first. The game draws on as if nothing
# were wrong. The semaphores stand for unlucky timing.
# kind: lock order
# options: --races
# finds: deadlock
# names: smith.purse_mutex, baker.purse_mutex
# exit: never
# explore: deadlock
extends Node

class Trader:
	var coins := 10
	var purse_mutex := Mutex.new()
	var has_begun := Semaphore.new()

	func pay(other: Trader, amount: int) -> void:
		purse_mutex.lock()  # Reported.
		has_begun.post()
		other.has_begun.wait()
		other.purse_mutex.lock()  # Reported.
		coins -= amount
		other.coins += amount
		other.purse_mutex.unlock()
		purse_mutex.unlock()

var smith := Trader.new()
var baker := Trader.new()
var deals: Array[Thread] = [Thread.new(), Thread.new()]

func _ready() -> void:
	deals[0].start(smith.pay.bind(baker, 3))
	deals[1].start(baker.pay.bind(smith, 5))

func _process(_delta: float) -> void:
	if not deals[0].is_alive() and not deals[1].is_alive():
		set_process(false)
		for deal in deals:
			deal.wait_to_finish()
		assert(smith.coins == 12 and baker.coins == 8, "a payment was lost")
