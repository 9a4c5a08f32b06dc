"""Starting a program to debug, and making sure that it ends with us."""
