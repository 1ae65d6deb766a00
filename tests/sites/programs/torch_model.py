"""A model whose operator launches an OpenCL kernel, and which profiles two of its steps."""

import pyopencl as cl
import torch

context = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(context)
source = "__kernel void touch(__global float* x) { x[get_global_id(0)] += 1; }"
touch = cl.Program(context, source).build().touch
data = cl.Buffer(context, cl.mem_flags.READ_WRITE, 256)


@torch.library.custom_op("test::scale", mutates_args=())
def scale(x: torch.Tensor, weight: torch.Tensor, times: int) -> torch.Tensor:
    touch(queue, (64,), None, data)
    return x * weight


scale.register_autograd(lambda _, gradient: (scale(gradient, gradient, 1), None, None))


class Norm(torch.nn.Module):
    def forward(self, x):
        return scale(x, torch.ones(1).expand(8, 16), 3)  # norm


class Layer(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.linear, self.norm = torch.nn.Linear(16, 16), Norm()

    def forward(self, x):
        return self.norm(self.linear(x))


class Model(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.layers = torch.nn.Sequential(Layer(), Layer(), Layer())

    def forward(self, x):
        return self.layers(x).sum()


class Optimiser(torch.optim.SGD):
    def step(self):
        touch(queue, (32,), None, data)


torch.manual_seed(0)
model = Model()
optimiser = Optimiser(model.parameters(), 0.1)


def steps(count):
    for _ in range(count):
        loss = model(torch.ones(8, 16))
        loss.backward()
        optimiser.step()
        queue.finish()
    return loss.item()


steps(2)
with torch.profiler.profile(record_shapes=True) as profiler:
    steps(2)
print(sorted((event.key, event.count) for event in profiler.key_averages()))
print(steps(96))
