extends Node
var kept := [Loud.new("first"), Loud.new("second"), Loud.new("third")]
var watched := kept.map(weakref)
var id: int = kept[1].get_instance_id()
var method: Callable = kept[0].shout

class Loud:
	var name: String
	var other
	func _init(given): name = given
	func shout(): print(name)
	func wait_for(event):
		await event
		print(name, " woke")
	func _notification(what):
		if what == NOTIFICATION_PREDELETE:
			print(name, " dies in frame ", Engine.get_process_frames())

func _ready():
	var leaked := RefCounted.new()
	leaked.set_meta("cycle", [leaked, kept[2]])  # Out of all reach, it still keeps the third alive.
	kept[0].wait_for(get_tree().create_timer(0.1).timeout)
	for i in 3:
		add_child(Node.new())

func _process(_delta):
	print(watched.map(func(it): return it.get_ref() != null), instance_from_id(id) != null, method.is_valid())
	if Engine.get_process_frames() % 2:
		kept.pop_front()
		if get_child_count():
			get_child(0).queue_free()
	if Engine.get_process_frames() == 8:
		kept = [Loud.new("last")]
		get_tree().quit()
