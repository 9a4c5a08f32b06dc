# Only reading in the getter, and writing in the setter, mean the storage.
var level := 1:
	get:
		return level * 10
	set(value):
		print(level)  # out: 10
		level = value


func test():
	level = 2
	print(level)  # out: 20
