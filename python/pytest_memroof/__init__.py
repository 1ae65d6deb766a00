"""The `memroof` fixture, which records a block of a test and makes assertions about it.

pytest loads this into every run, so it imports memroof only once a test asks for the fixture.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from .recorder import Recorder


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("memroof")
    group.addoption(
        "--memroof-update", action="store_true", help="Store each recording as its new baseline."
    )
    group.addoption(
        "--memroof-opencl",
        action="store_true",
        help="Record OpenCL too, and run the fixture's tests even without an NVIDIA GPU.",
    )


def pytest_configure(config: pytest.Config) -> None:
    if config.getoption("--memroof-opencl"):
        import memroof  # noqa: F401  (It must come before the tests' first call of OpenCL.)


@pytest.fixture(name="memroof")
def memroof_fixture(request: pytest.FixtureRequest) -> Recorder:
    """Records a block: `with memroof.record() as run: ...`, and then `run.assert_...()`."""
    from memroof._tracers import has_gpu

    from .recorder import Recorder

    if not has_gpu() and not request.config.getoption("--memroof-opencl"):
        pytest.skip("memroof found no NVIDIA GPU; for OpenCL devices, add --memroof-opencl")
    return Recorder(request.path.parent, request.config.getoption("--memroof-update"))
