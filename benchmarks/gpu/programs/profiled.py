"""What torch.profiler says of the operator and the module of each kernel, without memroof."""

from typing import Any, Callable, Iterator

import torch

MARK = "module:"


def mark_modules(model: Any) -> None:
    """The profiler names a module only by its class, so each gets a range with its path."""
    ranges: list[Any] = []

    def leave(*_: Any) -> None:
        ranges.pop().__exit__(None, None, None)

    for path, module in model.named_modules():

        def enter(*_: Any, name: str = MARK + path) -> None:
            ranges.append(torch.profiler.record_function(name).__enter__())

        module.register_forward_pre_hook(enter)
        module.register_forward_hook(leave)


def around(event: Any) -> Iterator[Any]:
    while event is not None:
        yield event
        event = event.cpu_parent


def profiled_kernels(model: Any, step: Callable[[], None]) -> list[dict[str, Any]]:
    mark_modules(model)
    with torch.profiler.profile() as profiler:
        step()
        torch.cuda.synchronize()
    events = [event for event in profiler.events() if event.device_type.name == "CPU"]
    events.sort(key=lambda event: float(event.time_range.start))

    def is_node(event: Any) -> bool:
        return bool(event.name.startswith("autograd::engine"))

    # Operators bear the number of the next node, so the last one with a number made that node.
    makers = {each.sequence_nr: each for each in events if not any(map(is_node, around(each)))}
    makers.pop(-1)
    kernels = []
    # The profiler gives some kernels to its own overhead as well as to their operator.
    for event in (each for each in events if "::" in each.name):
        node = next(filter(is_node, around(event)), None)
        forward = makers.get(node.sequence_nr) if node else event
        marks = [each.name for each in around(forward) if each.name.startswith(MARK)]
        place = {"operator": event.name, "module": marks[0].removeprefix(MARK) if marks else ""}
        kernels += [{"name": each.name, "us": each.duration, **place} for each in event.kernels]
    return kernels
