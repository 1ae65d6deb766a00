"""usage: opencl_lines.py steps|threads|fork|exit|abrupt-exit|held-gil

Comments name the lines.
"""

import atexit
import ctypes
import os
import sys
import threading

import numpy
import pyopencl as cl

context = cl.create_some_context(interactive=False)
program = cl.Program(
    context,
    "__kernel void add(__global int* x) { x[get_global_id(0)] += 1; }"
    "__kernel void twice(__global int* x) { x[get_global_id(0)] = x[get_global_id(0)] * 2 % 97; }",
).build()
making = threading.Lock()


def steps(count):
    with making:
        queue = cl.CommandQueue(context)
        add, twice = cl.Kernel(program, "add"), cl.Kernel(program, "twice")
    host = numpy.zeros(64, numpy.int32)
    data = cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=host)
    for _ in range(count):
        add(queue, host.shape, None, data)  # first
        twice(queue, host.shape, None, data)  # between
        add(queue, host.shape, None, data)  # second
        cl.enqueue_copy(queue, host, data)  # copy
    return int(host[0])


def in_threads(*works):
    threads = [threading.Thread(target=work) for work in works]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()


how = sys.argv[1]
before = set(sys.modules), dict(os.environ)
if how == "steps":
    print(steps(300))  # caller
elif how == "threads":
    in_threads(*[lambda: steps(100)] * 4)
elif how == "held-gil":
    # A call through PyDLL keeps the GIL.
    in_threads(lambda: steps(100), lambda: [ctypes.PyDLL(None).usleep(80_000) for _ in range(5)])
elif how == "fork":
    print(steps(2), flush=True)
    if os.fork() == 0:
        os._exit(7)
    print(os.wait()[1], steps(2))
elif how == "exit":
    atexit.register(steps, 2)
    steps(2)
    sys.exit(3)
elif how == "abrupt-exit":
    started = threading.Event()
    threading.Thread(target=lambda: [steps(1), started.set(), steps(10**6)]).start()
    started.wait()
    os._exit(3)
print(sorted(set(sys.modules) - before[0]), dict(os.environ) == before[1], sys.gettrace())
