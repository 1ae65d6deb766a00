"""OpenCL work that has started before any recording."""

import numpy
import pyopencl as cl

context = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(context)
source = "__kernel void twice(__global int* x) { x[get_global_id(0)] *= 2; }"
twice = cl.Kernel(cl.Program(context, source).build(), "twice")
host = numpy.ones(1024, numpy.int32)
data = cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=host)


def steps(count):
    for _ in range(count):
        twice(queue, host.shape, None, data)
        cl.enqueue_copy(queue, host, data)


steps(3)
