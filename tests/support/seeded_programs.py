"""Scripts for the tests of going back in the terminal and in an editor."""

BANK = """
    extends Node
    var total := 0  #@first

    func _ready():
        var worker := Thread.new()
        worker.start(deposit.bind(10))  #@start
        worker.wait_to_finish()  #@join
        deposit(1)  #@call
        print("total ", total)  #@print

    func deposit(amount):
        var before := total  #@read
        total = before + amount  #@write
"""
GAME = """
    extends Node
    var frames := 0
    var worker := Thread.new()

    func _ready():
        worker.start(work)

    func work():
        while frames < 20:
            OS.delay_msec(50)  #@work

    func _process(_delta):
        frames += 1  #@frame
        if frames == 30:
            worker.wait_to_finish()
"""
