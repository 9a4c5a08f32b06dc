func count(words: Array[String]):
	prints(words, words.is_typed())

func test():
	count("a b".split(" "))  # out: ["a", "b"] true
