# Within a frame physics comes first, and each phase's signal comes before its nodes.
extends Node

func _ready():
	get_tree().process_frame.connect(func(): print("process_frame"))
	get_tree().physics_frame.connect(func(): print("physics_frame"))
	get_tree().create_timer(0).timeout.connect(func(): print("timer"))

func _physics_process(delta):
	prints("physics", is_equal_approx(delta, 1.0 / 60), Engine.is_in_physics_frame())

func _process(_delta):
	(func(): print("deferred")).call_deferred()
	get_tree().quit()
	prints("process", Engine.get_process_frames())

# out: physics_frame
# out: physics true true
# out: process_frame
# out: process 0
# out: deferred
# out: timer
