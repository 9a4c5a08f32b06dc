class Account:
	var balance := 0

	func deposit(amount: int) -> void:
		balance += amount

	func can_pay(price: int) -> bool:
		return balance >= price


var events := 0


func fibonacci(n: int) -> int:
	if n < 2:
		return n
	return fibonacci(n - 1) + fibonacci(n - 2)


func limit(value: int, low: int, high: int) -> int:
	if value < low:
		return low
	if value > high:
		return high
	return value


func count_event() -> void:
	events += 1


func time_recursion() -> int:
	return fibonacci(22)


func time_helpers() -> int:
	events = 0
	var total := 0
	for i in range(25000):
		total += limit(i, 1000, 20000)
		count_event()
	return total + events


func time_methods() -> int:
	var account := Account.new()
	var paid := 0
	for i in range(20000):
		account.deposit(i % 7)
		if account.can_pay(10):
			account.deposit(-10)
			paid += 1
	return paid + account.balance
