func test():
	print(Input.is_action_pressed("ui_lfet"))  # error: "ui_lfet" doesn't exist. Did you mean "ui_left"?
	Input.action_press("jump")  # error: "jump" doesn't exist
	print(InputMap.has_action("jump"))
	InputMap.add_action("jump")
	InputMap.add_action("jump")  # error: already has the action "jump"
	InputMap.action_add_event("jump", null)  # error: needs an event
	prints(InputMap.has_action("jump"), InputMap.get_actions().slice(-2))

# out: false
# out: false
# out: true [&"ui_cancel", &"jump"]
