# Using the result of a function that suspends is an error without `await`.
signal never


func slow():
	await never


func test():
	var callable: Callable = slow
	callable.call()
	print("dropping it is fine")  # out: dropping it is fine
	print(callable.call())  # script_error: without "await"
