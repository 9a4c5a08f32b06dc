func time_building() -> int:
	var total := 0
	for line in range(500):
		var text := ""
		for i in range(40):
			text += str(i) + ","
		total += text.length()
	return total


func time_formatting() -> int:
	var total := 0
	for i in range(5000):
		var label: String = "%s has %d points (%.1f%%)" % ["player", i, i * 0.5]
		var clock: String = "%02d:%02d" % [i / 60, i % 60]
		total += label.length() + clock.length()
	return total


func time_scanning() -> int:
	var text := "the quick brown fox jumps over the lazy dog ".repeat(600)
	var found := 0
	for i in range(text.length()):
		var character: String = text[i]
		if character == " " or character == "o":
			found += 1
	return found


func time_methods() -> int:
	var total := 0
	for i in range(6000):
		var line := "item_" + str(i) + " = some value"
		if line.begins_with("item_1"):
			total += line.to_upper().length()
		var split_at := line.find("=")
		total += line.substr(0, split_at).strip_edges().length()
		total += line.replace("some", "a").split(" ").size()
	return total
