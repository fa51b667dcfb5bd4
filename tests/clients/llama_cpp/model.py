"""SmolLM2-135M-Instruct, by Hugging Face (Apache 2.0), as GGUF files that are made once."""

import os
import subprocess
from pathlib import Path

from convert import convert
from huggingface_hub import snapshot_download

LLAMA_CPP = Path(os.environ["LLAMA_CPP"])
OUTPUT = Path(os.environ["SUITE_OUTPUT"])


def model(kind: str) -> Path:
    """`kind` is `F16`, or a type for `llama-quantize`."""
    path = OUTPUT / f"{kind}.gguf"
    if not path.exists():
        partial = path.with_suffix(".partial")
        if kind == "F16":
            convert(download(), partial)
        else:
            quantise = LLAMA_CPP / "bin/llama-quantize"
            subprocess.run([quantise, model("F16"), partial, kind], check=True)
        partial.rename(path)
    return path


def download() -> Path:
    folder = snapshot_download(
        "HuggingFaceTB/SmolLM2-135M-Instruct",
        revision="12fd25f77366fa6b3b4b768ec3050bf629380bac",
        allow_patterns=["config.json", "model.safetensors", "tokenizer*.json"],
        cache_dir=OUTPUT / "hub",
    )
    return Path(folder)
