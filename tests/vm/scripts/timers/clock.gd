# The clock moves by at least as much as a delay.
func test():
	var before := Time.get_ticks_usec()
	OS.delay_msec(2)
	print(Time.get_ticks_usec() - before >= 1999)  # out: true
	print(Time.get_date_dict_from_system().keys())  # out: ["year", "month", "day", "weekday"]
	print(Time.get_datetime_string_from_system()[10])  # out: T
