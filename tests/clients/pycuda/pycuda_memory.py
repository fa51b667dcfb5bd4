"""Keeps PyCUDA's two largest tests from exhausting the host, which holds the device's memory."""

import os

import pytest

HUGE = {"test_big_array_elementwise", "test_big_array_scan"}
NEEDED_BYTES = 32 << 30


def pytest_runtest_setup(item: pytest.Item) -> None:
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    if item.name in HUGE and memory < NEEDED_BYTES:
        pytest.skip("the host has too little memory")
