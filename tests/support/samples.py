"""Scripts that several test files debug."""

# Main joins one worker, which is thread 2.
JOINED_WORKER = """
    extends Node
    var total := 0

    func _ready():
        var worker := Thread.new()
        worker.start(work.bind(3))
        var result = worker.wait_to_finish()  #@join
        print("result ", result)  #@joined

    func work(count: int):
        for i in count:  #@loop
            total += double(i)  #@body
        return total  #@done

    func double(n):
        var twice = n * 2  #@double
        return twice  #@doubled
"""

# Threads 2 to 9 pass one line together, once each.
EIGHT_WORKERS = """
    extends Node
    var gate := Semaphore.new()

    func _ready():
        var workers := []
        for i in 8:
            workers.append(Thread.new())
            workers[i].start(work.bind(i))
        gate.post(8)
        var sum := 0
        for worker in workers:
            sum += worker.wait_to_finish()
        print(sum)

    func work(id):
        gate.wait()
        var square = id * id  #@hit
        var same = square  #@after
        return same
"""

# Main and threads 2 and 3 count until `running` is cleared. Thread 2 passes `visit` in each round.
SPINNERS = """
    extends Node
    var running := true
    var counts := [0, 0, 0]

    func _ready():
        var workers := [Thread.new(), Thread.new()]
        workers[0].start(spin.bind(1))
        workers[1].start(spin.bind(2))
        spin(0)
        for worker in workers:
            worker.wait_to_finish()

    func spin(slot):
        while running:  #@spin
            counts[slot] += 1  #@count
            if slot == 1 and counts[0] > 0 and counts[2] > 0:
                pass  #@visit
"""

# Main is native from the moment it prints "reading" until a line is typed. Thread 2 ticks.
NATIVE_MAIN = """
    extends Node
    var running := true
    var ticks := 0
    var received := []

    func _ready():
        EngineDebugger.register_message_capture("game", capture)
        var worker := Thread.new()
        worker.start(work)
        var mine := 7
        var line := OS.read_string_from_stdin()  #@read
        running = false  #@after_read
        worker.wait_to_finish()

    func capture(message, data):
        received.append(data[0])
        return true

    func work():
        while running:
            ticks += 1  #@tick
            OS.delay_msec(1)
"""

# Thread 2 holds the mutex at `holding`, and thread 3 wants it at `wanting`.
CONTENDED_LOCK = """
    extends Node
    var lock := Mutex.new()
    var taken := Semaphore.new()
    var arrived := Semaphore.new()

    func _ready():
        var workers := [Thread.new(), Thread.new()]
        workers[0].start(hold)
        workers[1].start(want)
        for worker in workers:
            worker.wait_to_finish()
        print("done")

    func hold():
        lock.lock()
        taken.post()
        arrived.wait()
        var busy := true  #@holding
        lock.unlock()  #@unlock
        pass

    func want():
        taken.wait()
        arrived.post()
        lock.lock()  #@wanting
        var mine := true  #@got
        lock.unlock()
"""
