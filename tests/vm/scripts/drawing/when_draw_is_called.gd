extends Node2D

var frame := 0

func _ready():
	draw.connect(func(): print("signal"))
	queue_redraw()
	print("ready")

func _notification(what):
	if what == NOTIFICATION_DRAW:
		print("notification")

func _draw():
	prints("draw", frame)
	queue_redraw()  # Ignored, or this would never end.

func _process(_delta):
	frame += 1
	match frame:
		2:
			queue_redraw()
			queue_redraw()
			print("queued")
		3:
			position.x += 1
			modulate = Color.RED
		4:
			hide()
			queue_redraw()
		5:
			show()
		6:
			set_process(false)

# out: ready
# out: notification
# out: signal
# out: draw 0
# out: queued
# out: notification
# out: signal
# out: draw 2
# out: notification
# out: signal
# out: draw 5
