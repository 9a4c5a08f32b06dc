# A SceneTree script is the main loop itself, and quits by returning true.
extends SceneTree

func _init():
	print("init")  # out: init

func _initialize():
	root.add_child(Node.new())
	print(Engine.get_main_loop() == self)  # out: true

func _process(_delta):
	return Engine.get_process_frames() == 2

func _finalize():
	prints(Engine.get_process_frames(), root.get_child(0).is_node_ready())  # out: 3 true
