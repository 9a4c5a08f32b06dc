# The FastNoiseLite stub is smooth, varied, within -1 to 1, and fixed by its seed.
func test():
	var noise := FastNoiseLite.new()
	noise.noise_type = FastNoiseLite.TYPE_PERLIN
	noise.frequency = 0.3
	noise.fractal_octaves = 2
	for fractal in FastNoiseLite.FractalType.values():
		noise.fractal_type = fractal
		var values := range(-20, 20).map(func(i): return noise.get_noise_3d(i, i * 0.7, i * 0.2))
		prints(values.min() >= -1, values.max() <= 1, values.max() - values.min() > 0.5)
	# out: true true true
	# out: true true true
	# out: true true true
	# out: true true true
	noise.fractal_type = FastNoiseLite.FRACTAL_FBM
	var value := noise.get_noise_2d(5, 7)
	print(value == noise.get_noise_2dv(Vector2(5, 7)))  # out: true
	print(absf(value - noise.get_noise_2d(5.01, 7)) < 0.02)  # out: true
	noise.seed = 1
	print(value == noise.get_noise_2d(5, 7))  # out: false
