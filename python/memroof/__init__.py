"""Records and analyses GPU memory traffic. Every figure comes from the memroof program.

    with memroof.record() as run:
        for _ in range(20):
            step()
    print(run.report)
"""

from ._notebook import load_ipython_extension
from ._program import Error
from ._recording import NoGpuWork, Recording, record
from ._reports import Report, analyze, diff

__all__ = [
    "Error",
    "NoGpuWork",
    "Recording",
    "Report",
    "analyze",
    "diff",
    "load_ipython_extension",
    "record",
]
