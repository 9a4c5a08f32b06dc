func direction(deadzone := -1.0):
	return Input.get_vector("ui_left", "ui_right", "ui_up", "ui_down", deadzone)

func test():
	print(direction())  # out: (0.0, 0.0)
	Input.action_press("ui_left", 0.75)
	print(Input.get_axis("ui_left", "ui_right"))  # out: -0.75
	prints(direction(), direction(0), direction(0.8))  # out: (-0.5, 0.0) (-0.75, 0.0) (0.0, 0.0)
	Input.action_press("ui_left", 7)
	Input.action_press("ui_down")
	print(direction().is_equal_approx(Vector2(-1, 1).normalized()))  # out: true
	var thread := Thread.new()
	thread.start(func(): return Input.get_action_strength("ui_left"))
	print(thread.wait_to_finish())  # out: 1.0
