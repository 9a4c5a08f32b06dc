func test():
	prints(Color("#f80").to_html(), Color("dark green") == Color.DARK_GREEN)  # out: ff8800ff true
	prints(Color.from_hsv(0.5, 1, 1), Color.BLUE.h > 0.66, Color8(255, 0, 51).b8)  # out: (0.0, 1.0, 1.0, 1.0) true 51
	print(Color(Color.RED, 0.5).darkened(0.25))  # out: (0.75, 0.0, 0.0, 0.5)
