"""Programs that several of these tests debug, each in both languages."""

import pytest

COUNTING = {
    "main.py": """
        def double(n):
            twice = n * 2  #@double
            return twice  #@return

        #@blank
        total = 0  #@first
        for i in range(6):
            total += double(i)  #@add
        print("total", total)  #@end
    """,
    "main.gd": """
        extends Node
        func double(n):
            var twice = n * 2  #@double
            return twice  #@return
        func _ready():
            #@blank
            var total = 0  #@first
            for i in range(6):
                total += double(i)  #@add
            print("total ", total)  #@end
    """,
}

# No worker leaves the gate before all have reached it.
CROWD = {
    "main.py": """
        import threading
        done = []
        gate = threading.Barrier(8)
        def work(n):
            gate.wait()
            mine = n * 10  #@hit
            done.append(mine)  #@after
            return mine  #@last
        workers = [threading.Thread(target=work, args=(n,), name="work") for n in range(8)]
        for each in workers: each.start()
        for each in workers: each.join()
        print(len(done))  #@end
    """,
    "main.gd": """
        extends Node
        var done = []
        var gate = Semaphore.new()
        func work(n):
            gate.wait()
            var mine = n * 10  #@hit
            done.append(mine)  #@after
            return mine  #@last
        func _ready():
            var workers = []
            for n in 8:
                workers.append(Thread.new())
                workers[n].start(work.bind(n))
            gate.post(8)
            for each in workers: each.wait_to_finish()
            print(len(done))  #@end
    """,
}

# Main counts in slot 0, and a worker in slot 1, until `going` is false.
SPINNING = {
    "main.py": """
        import threading
        counts, going = [0, 0], True
        def spin():
            while going:
                counts[1] += 1  #@worker
        worker = threading.Thread(target=spin, name="spin")
        worker.start()
        while not counts[1]: pass
        print("spinning", flush=True)
        while going:  #@loop
            counts[0] += 1  #@main
        worker.join()
        print("done")
    """,
    "main.gd": """
        extends Node
        var counts = [0, 0]
        var going = true
        func spin():
            while going:
                counts[1] += 1  #@worker
        func _ready():
            var worker = Thread.new()
            worker.start(spin)
            while not counts[1]: pass
            print("spinning")
            while going:  #@loop
                counts[0] += 1  #@main
            worker.wait_to_finish()
            print("done")
    """,
}

in_both_languages = pytest.mark.parametrize("name", ["main.py", "main.gd"])
