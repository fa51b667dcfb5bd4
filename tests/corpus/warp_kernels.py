"""Has Warp compile some of its own examples and tests for sm_80, to PTX in the current folder."""

import importlib
import shutil
import tempfile

import warp

MODULES = [
    "examples.core.example_dem",
    "examples.core.example_fluid",
    "examples.core.example_nvdb",
    "examples.core.example_raymarch",
    "examples.core.example_sph",
    "examples.core.example_spin_lock",
    "examples.core.example_work_queue",
    "examples.tile.example_tile_nbody",
    "examples.tile.example_tile_stream_compaction",
    "tests.test_bf16",
    "tests.test_conditional",
    "tests.test_ctypes",
    "tests.test_fp16",
    "tests.test_noise",
    "tests.test_print",
    "tests.test_rand",
]


def main() -> None:
    for name in MODULES:
        module = importlib.import_module(f"warp.{name}")
        with tempfile.TemporaryDirectory() as folder:
            [ptx] = warp.compile_aot_module(module, arch=80, module_dir=folder, use_ptx=True)
            shutil.copy(ptx, f"{name}.ptx")


if __name__ == "__main__":
    main()
