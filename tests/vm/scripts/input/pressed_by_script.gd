extends Node

var frame := 0

func report(step: String):
	var news := [Input.is_action_just_pressed("ui_up"), Input.is_action_just_released("ui_up")]
	prints(frame, step, Input.is_action_pressed("ui_up"), news)

func _physics_process(_delta):
	frame += 1
	report("physics")

func _process(_delta):
	match frame:
		1, 2: Input.action_press("ui_up")
		3: Input.action_release("ui_up")
		4: get_tree().quit()
	report("process")

# out: 1 physics false [false, false]
# out: 1 process true [true, false]
# out: 2 physics true [true, false]
# out: 2 process true [false, false]
# out: 3 physics true [false, false]
# out: 3 process false [false, true]
# out: 4 physics false [false, true]
# out: 4 process false [false, false]
