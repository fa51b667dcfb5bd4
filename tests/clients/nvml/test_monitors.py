"""pynvml and gpustat must list the devices and memory that the CUDA driver reports."""

import ctypes
import json
import os
import subprocess
import sys
import uuid
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pynvml
import pytest

# Importing gpustat replaces this with a function that takes no version.
memory_info = pynvml.nvmlDeviceGetMemoryInfo
MIB = 1 << 20


def cuda(function: str, *arguments: object) -> None:
    assert getattr(ctypes.CDLL("libcuda.so.1"), function)(*arguments) == 0, function


@dataclass
class Device:
    name: str
    uuid: str
    bus_id: str
    memory: int


@pytest.fixture(scope="module")
def devices() -> list[Device]:
    cuda("cuInit", 0)
    count = ctypes.c_int()
    cuda("cuDeviceGetCount", ctypes.byref(count))
    assert count.value > 0
    return [describe(ordinal) for ordinal in range(count.value)]


def describe(ordinal: int) -> Device:
    name, identity, bus_id = (ctypes.create_string_buffer(size) for size in (256, 16, 32))
    memory = ctypes.c_size_t()
    cuda("cuDeviceGetName", name, len(name), ordinal)
    cuda("cuDeviceGetUuid_v2", identity, ordinal)
    cuda("cuDeviceGetPCIBusId", bus_id, len(bus_id), ordinal)
    cuda("cuDeviceTotalMem_v2", ctypes.byref(memory), ordinal)
    text = f"GPU-{uuid.UUID(bytes=identity.raw)}"
    return Device(name.value.decode(), text, bus_id.value.decode(), memory.value)


@pytest.fixture
def handles() -> Iterator[list[object]]:
    pynvml.nvmlInit()
    yield [pynvml.nvmlDeviceGetHandleByIndex(it) for it in range(pynvml.nvmlDeviceGetCount())]
    pynvml.nvmlShutdown()


def run_gpustat(*options: str, **variables: str) -> str:
    command = [sys.executable, "-m", "gpustat", *options]
    return subprocess.check_output(command, env=os.environ | variables, text=True)


def test_pynvml_lists_the_devices(devices, handles):
    assert [pynvml.nvmlDeviceGetName(it) for it in handles] == [it.name for it in devices]
    assert [pynvml.nvmlDeviceGetUUID(it) for it in handles] == [it.uuid for it in devices]


def test_pynvml_finds_a_cuda_device(devices, handles):
    for index, device in enumerate(devices):
        by_uuid = pynvml.nvmlDeviceGetHandleByUUID(device.uuid)
        by_bus_id = pynvml.nvmlDeviceGetHandleByPciBusId(device.bus_id)
        assert [pynvml.nvmlDeviceGetIndex(it) for it in (by_uuid, by_bus_id)] == [index, index]


def test_pynvml_gives_the_drivers_version(handles):
    version = ctypes.c_int()
    cuda("cuDriverGetVersion", ctypes.byref(version))
    assert pynvml.nvmlSystemGetCudaDriverVersion() == version.value


@pytest.mark.parametrize("version", [None, pynvml.nvmlMemory_v2], ids=["v1", "v2"])
def test_pynvml_gives_the_memory(devices, handles, version):
    for device, handle in zip(devices, handles, strict=True):
        memory = memory_info(handle, version)
        assert memory.total == device.memory
        assert memory.free + memory.used + (memory.reserved if version else 0) == memory.total


def test_both_see_an_allocation(devices, handles):
    import gpustat

    context, address = ctypes.c_void_p(), ctypes.c_uint64()
    cuda("cuDevicePrimaryCtxRetain", ctypes.byref(context), 0)
    cuda("cuCtxSetCurrent", context)
    before = memory_info(handles[0]).used // MIB
    cuda("cuMemAlloc_v2", ctypes.byref(address), ctypes.c_size_t(256 * MIB))
    assert memory_info(handles[0]).used // MIB >= before + 256
    assert gpustat.new_query()[0].memory_used >= before + 256
    cuda("cuMemFree_v2", address)
    assert gpustat.new_query()[0].memory_used < before + 256


def test_gpustat_prints_a_line_for_each_device(devices):
    _header, *lines = run_gpustat("--no-color", "--gpuname-width=60").splitlines()
    for index, (device, line) in enumerate(zip(devices, lines, strict=True)):
        assert line.startswith(f"[{index}] {device.name}")
        assert f"{device.memory // MIB} MB" in line


def test_gpustat_writes_json(devices):
    gpus = json.loads(run_gpustat("--json"))["gpus"]
    found = [(it["name"], it["uuid"], it["memory.total"]) for it in gpus]
    assert found == [(it.name, it.uuid, it.memory // MIB) for it in devices]


def test_gpustat_shows_the_sensors(devices, tmp_path: Path):
    # A mock of sysfs, in the units of the kernel's manual for amdgpu.
    card = tmp_path / "bus/pci/devices" / devices[0].bus_id.lower()
    (card / "hwmon/hwmon0").mkdir(parents=True)
    for name, value in {
        "gpu_busy_percent": 93,
        "mem_busy_percent": 41,
        "hwmon/hwmon0/temp1_input": 61_000,
        "hwmon/hwmon0/power1_average": 212_000_000,
    }.items():
        (card / name).write_text(f"{value}\n")
    gpu = json.loads(run_gpustat("--json", ZLUDA_SYSFS=str(tmp_path)))["gpus"][0]
    assert (gpu["utilization.gpu"], gpu["temperature.gpu"], gpu["power.draw"]) == (93, 61, 212)
