"""Requests that the program itself answers, on main: captures, profilers and the scene."""
