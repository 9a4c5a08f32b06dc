# A house of three doors, an alarm and a surveyor, all of them node graphs.
extends Node2D

const Door = preload("door.graph.json")
const Alarm = preload("alarm.graph.json")
const Survey = preload("survey.graph.json")

var doors: Array[Door] = []
var visits := 0


func _ready() -> void:
	for door_name in ["Front", "Cellar", "Vault"]:
		var door := Door.new()
		door.name = door_name
		door.locked = door_name == "Cellar"
		add_child(door)
		doors.append(door)
	var alarm := Alarm.new()
	alarm.name = "Alarm"
	add_child(alarm)

	var survey := Survey.new()
	var worker := Thread.new()
	worker.start(survey.measure.bind(5))
	print("Floor area: ", worker.wait_to_finish())


func _process(_delta: float) -> void:
	visit()
	if visits == doors.size():
		get_tree().quit()


func visit() -> void:
	var door := doors[visits % doors.size()]
	visits += 1
	var opened := door.knock("Ada")
	print(door.name, " opens." if opened else " stays shut.")


func report(who: String) -> void:
	print("Alarm: ", who, " is in the vault!")
