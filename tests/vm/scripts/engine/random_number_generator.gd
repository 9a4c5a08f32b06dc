# A seed or a saved state repeats the numbers.
func test():
	var rng := RandomNumberGenerator.new()
	rng.seed = 42
	var first := [rng.randi(), rng.randf(), rng.randi_range(1, 6)]
	var saved := rng.state
	var next := rng.randfn()
	rng.set_seed(42)
	print(first == [rng.randi(), rng.randf(), rng.randi_range(1, 6)])  # out: true
	rng.randomize()
	rng.state = saved
	print(rng.randfn() == next)  # out: true
	print(rng.rand_weighted([0, 1, 0]))  # out: 1
