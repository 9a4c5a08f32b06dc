const Partner = preload("_partner.gd")
const NAME = "first"

func test():
	prints(Partner.GREETING, Partner.new().make().NAME)  # out: hello first first
