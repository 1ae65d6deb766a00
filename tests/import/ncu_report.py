"""Writes Nsight Compute's report file, after the .proto files that come with it."""

import struct


def varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def field(tag, value):
    if isinstance(value, int):
        return varint(tag << 3) + varint(value)
    if isinstance(value, float):
        return varint(tag << 3 | 1) + struct.pack("<d", value)
    data = value.encode() if isinstance(value, str) else value
    return varint(tag << 3 | 2) + varint(len(data)) + data


def framed(message):
    return struct.pack("<I", len(message)) + message


def result(kernel, blocks, values):
    """`values` are by the position of each metric's name among all blocks' names."""
    metrics = b"".join(
        field(13, field(1, name) + field(2, field({str: 1, float: 3, int: 5}[type(value)], value)))
        for name, value in values.items()
    )
    grid, threads = (field(1, size) + field(2, 1) + field(3, 1) for size in (blocks, 256))
    return field(7, kernel) + field(10, grid) + field(11, threads) + metrics + field(23, 7)


def block(results=(), names=(), sources=(), more=b""):
    payload = b"".join(map(framed, [*sources, *results]))
    header = field(1, len(sources)) + field(2, len(results)) + field(5, len(payload)) + more
    header += field(4, b"".join(field(1, name) for name in names))
    return framed(header + field(6, field(1, 100) + field(3, "/bin/app"))) + payload


def start(version=7):
    return b"NVR\0" + framed(field(1, version))
