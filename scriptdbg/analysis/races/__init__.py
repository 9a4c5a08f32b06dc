"""Finds data races by happens-before. A language says what orders its threads, and what they touch.

`order` keeps the vector clocks, `history` compares each access with earlier ones, and `report`
words what that finds.
"""
