func shorter(a, b):
	return a.length() < b.length()

func test():
	var words: Array[String] = ["ccc", "a", "bb", "d"]
	print(words.map(len))  # out: [3, 1, 2, 1]
	print(words.filter(func(word): return word < "c") is Array[String])  # out: true
	print(words.reduce(func(all, word): return all + word))  # out: cccabbd
	prints(words.any(shorter.bind("xx")), words.all(shorter.bind("xx")))  # out: true false
	print(words.find_custom(shorter.bind("xx")))  # out: 1
	words.sort_custom(shorter)
	print(words)  # out: ["a", "d", "bb", "ccc"]
	prints(words.bsearch_custom("x", shorter), words.bsearch_custom("x", shorter, false))  # out: 0 2
