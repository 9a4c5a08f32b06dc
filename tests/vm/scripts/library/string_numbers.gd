func test():
	prints("-12.9".to_int(), "a1b2".to_int(), "1.5e1x".to_float(), int("7"))  # out: -12 12 15.0 7
	prints("12".is_valid_int(), "1.2".is_valid_int(), "0xff".hex_to_int())  # out: true false 255
	prints(String.num(3.14159, 2), String.num_int64(-255, 16), String.chr(65))  # out: 3.14 -ff A
	prints("-1.5".pad_zeros(3), "1.567".pad_decimals(2), "1".pad_decimals(1))  # out: -001.5 1.56 1.0
