func test():
	prints(min(2, 1.5, 3), max(1, 2), abs(-2), sign(-0.5), clamp(5, 0, 3))  # out: 1.5 2 2 -1.0 3
	prints(posmod(-1, 3), fposmod(-0.5, 2), wrapi(7, 0, 5), wrapf(-1, 0, 4))  # out: 2 1.5 2 3.0
	prints(lerp(0, 10, 0.25), inverse_lerp(0, 4, 1), remap(1, 0, 2, 10, 20))  # out: 2.5 0.25 15.0
	prints(snapped(7.3, 0.5), snapped(7.3, 5), move_toward(0, 1, 5), pingpong(5, 3))  # out: 7.5 5 1.0 1.0
	prints(sqrt(-1), log(0), pow(10, 400), nearest_po2(5))  # out: nan -inf inf 8
	prints(is_equal_approx(0.1 + 0.2, 0.3), smoothstep(0, 2, 1), rad_to_deg(PI))  # out: true 0.5 180.0
