func too_few(arguments):
	return "%s %s" % arguments  # script_error: not enough arguments

func too_many(arguments):
	return "%s" % arguments  # script_error: not all arguments converted

func not_a_number(argument):
	return "%d" % argument  # script_error: a number is required

func test():
	too_few([1])
	too_many([1, 2])
	not_a_number("1")
