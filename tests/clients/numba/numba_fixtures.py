"""What numba-cuda's tests need of pytest. Its wheel has no `conftest.py`."""

import gc

import pytest


@pytest.fixture(scope="class")
def initialize_from_pytest_config(request: pytest.FixtureRequest) -> None:
    request.cls._dump_failed_filechecks = False


def pytest_collection_finish() -> None:
    # The tests collect garbage often, and each time would walk all that has been imported.
    gc.collect()
    gc.freeze()
