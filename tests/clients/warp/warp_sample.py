"""The pytest plugin that chooses among Warp's tests.

All of Warp's test modules are put in an order that depends only on their names and a seed. The
sample is the shortest start of that order with 500 tests on the CUDA device.
"""

import hashlib

import pytest

SEED = 1
MODULES = 31
LEAST_TESTS = 500
# `--quick` takes fewer modules, because NVRTC compiles a whole module for its first test.
QUICK_MODULES = 4
# Warp registers a test once for each device, and puts the device in its name.
CUDA_DEVICE = "cuda_0"


def pytest_configure(config: pytest.Config) -> None:
    root = config.rootpath
    names = [path.relative_to(root).as_posix() for path in root.rglob("test_*.py")]
    names.sort(key=lambda name: hashlib.sha256(f"{SEED} {name}".encode()).digest())
    config.args = names[: QUICK_MODULES if config.getoption("sample") else MODULES]


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> None:
    items[:] = [item for item in items if CUDA_DEVICE in item.name]
    if len(items) < LEAST_TESTS and not config.getoption("sample"):
        raise pytest.UsageError(f"Warp registered only {len(items)} tests for the CUDA device")
