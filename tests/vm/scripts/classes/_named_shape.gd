class_name NamedShape

var sides := 3
