var text = "a"

func set_element(numbers: Array[int]):
	numbers[0] = text  # script_error: 'String'

func set_entry(table: Dictionary[int, int]):
	table[text] = 1  # script_error: Invalid assignment

func test():
	var numbers: Array[int] = [1]
	numbers.append(text)  # error: 'String'
	set_element(numbers)
	set_entry({})
	print(numbers)  # out: [1]
