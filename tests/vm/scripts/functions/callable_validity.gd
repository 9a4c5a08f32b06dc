func test():
	var object = Object.new()
	var method = Callable(object, "get_class")
	prints(method.is_valid(), method.call(), Callable().is_valid())  # out: true Object false
	object.free()
	print(method.is_valid())  # out: false
	print(test == Callable(self, "test"))  # out: true
