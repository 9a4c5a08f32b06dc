func takes(ratios: Array[float]):
	return ratios

func gives() -> Array[float]:
	return [3]

func test():
	var ratios: Array[float] = [1]
	prints(ratios, takes([2]), gives(), [4] as Array[float])  # out: [1.0] [2.0] [3.0] [4.0]
	ratios = [5]
	prints(ratios, ratios.get_typed_builtin() == TYPE_FLOAT)  # out: [5.0] true
