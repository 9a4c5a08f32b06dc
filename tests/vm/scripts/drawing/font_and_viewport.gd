extends Node2D

func _ready():
	var font: Font = ThemeDB.fallback_font
	print(get_viewport_rect().size)  # out: (1152.0, 648.0)
	print(ThemeDB.fallback_font_size)  # out: 16
	print(font.get_string_size("hello", HORIZONTAL_ALIGNMENT_LEFT, -1, 10))  # out: (30.0, 12.0)
	prints(font.get_ascent(10), font.get_descent(10), font.get_height(10))  # out: 9.0 3.0 12.0
