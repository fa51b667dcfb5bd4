"""The build back end through which `pip install` builds the wheel from a checkout or a git URL."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path


def build_wheel(
    wheel_directory: str, config_settings: object = None, metadata_directory: object = None
) -> str:
    if not shutil.which("cargo"):
        raise SystemExit("Building from source needs Rust: see https://rustup.rs")
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(
            ["cargo", "xtask", "package", "--into", folder], check=True, env=unisolated()
        )
        (wheel,) = Path(folder).glob("*.whl")
        shutil.move(wheel, wheel_directory)
    return wheel.name


def unisolated() -> dict[str, str]:
    """pip hides the installed packages from a build, but the task runner needs pip itself."""
    hiding = {"PYTHONPATH", "PYTHONNOUSERSITE"}
    return {name: value for name, value in os.environ.items() if name not in hiding}
