func draws():
	var deck = range(9)
	deck.shuffle()
	return [randi(), randf(), randi_range(1, 6), randf_range(0, 2), deck, deck.pick_random()]

func test():
	seed(4)
	print(randi())  # out: 2879024997
	seed(1)
	var first = draws()
	seed(1)
	prints(first == draws(), first == draws())  # out: true false
