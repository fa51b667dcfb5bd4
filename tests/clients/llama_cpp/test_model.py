"""A whole model on the device, against llama.cpp's CPU back end.

The two round activations differently, so their logits differ. The bound is the error that
quantising the weights causes, which is measured on the CPU alone.
"""

import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
from model import LLAMA_CPP, OUTPUT, model

TEXT = (
    "The quick brown fox jumps over the lazy dog. The capital of France is Paris, and the capital "
    "of Italy is Rome. Water boils at one hundred degrees and freezes at zero."
)
MEMORY_BEYOND_MODEL = 1.5e9


@dataclass
class Run:
    logits: np.ndarray
    log: str
    peak_memory: int


@pytest.fixture(scope="session")
def evaluate(tmp_path_factory):
    folder = tmp_path_factory.mktemp("logits")
    program, output = folder / "logits", folder / "output"
    build = ["g++", "-o", program, Path(__file__).with_name("logits.cpp"), "-lllama"]
    # The libraries need a newer C++ library than the system's, which they get when they run.
    build += [f"-I{LLAMA_CPP}/include", f"-L{LLAMA_CPP}/lib", "-Wl,--allow-shlib-undefined"]
    subprocess.run(build, check=True)

    def evaluate(kind, device, batch, tokens, flash):
        command = [program, model(kind), device, str(batch), str(tokens), TEXT, output, flash]
        run = subprocess.run(command, capture_output=True, errors="replace")
        assert run.returncode == 0, run.stderr[-2000:]
        logits = np.fromfile(output, np.float32).reshape(tokens, -1).astype(float)
        [kibibytes] = re.findall(r"VmHWM:\s*(\d+) kB", run.stderr)
        return Run(logits, run.stderr, int(kibibytes) * 1024)

    return evaluate


def root_mean_square(a: Run, b: Run) -> float:
    return np.sqrt(np.mean((a.logits - b.logits) ** 2))


def divergence(a: Run, b: Run) -> float:
    """Kullback and Leibler's, between the probabilities of the next token, as a mean."""
    p, q = (it.logits - np.logaddexp.reduce(it.logits, axis=1, keepdims=True) for it in (a, b))
    return (np.exp(p) * (p - q)).sum(axis=1).mean()


@pytest.mark.parametrize(
    ("kind", "batch", "tokens", "flash", "yardstick"),
    [
        pytest.param("Q4_K_M", 32, 32, "auto", "Q4_K_M", id="prompt"),
        pytest.param("Q4_K_M", 1, 32, "auto", "Q4_K_M", id="generation"),
        # Up to 16 tokens at a time need no cuBLAS. The bound is that of the finest quantisation.
        pytest.param("F16", 16, 16, "off", "Q8_0", id="unquantised"),
    ],
)
def test_logits(evaluate, request, kind, batch, tokens, flash, yardstick):
    on_cpu = {it: evaluate(it, "cpu", batch, tokens, flash) for it in {"F16", yardstick}}
    on_device = evaluate(kind, "gpu", batch, tokens, flash)
    assert "offloaded 31/31 layers to GPU" in on_device.log
    # Only the look-up of the tokens' embeddings is left to the CPU.
    assert "graph splits = 2\n" in on_device.log

    figures = {
        "peak memory beyond the model": (
            on_device.peak_memory - model(kind).stat().st_size,
            MEMORY_BEYOND_MODEL,
        )
    }
    for distance in [root_mean_square, divergence]:
        bound = distance(on_cpu["F16"], on_cpu[yardstick])
        figures[distance.__name__] = (distance(on_cpu[kind], on_device), bound)
    report = "".join(
        f"{name}: {it:.3g}, at most {most:.3g}\n" for name, (it, most) in figures.items()
    )
    (OUTPUT / f"{request.node.callspec.id}.txt").write_text(report)
    assert all(found <= bound for found, bound in figures.values()), report


def test_completion():
    """llama.cpp's own program, which also shows that the conversion made a working model."""
    prompt = "The capital of France is"
    command = [LLAMA_CPP / "bin/llama-completion", "--model", model("Q4_K_M"), "--prompt", prompt]
    command += "--n-predict 2 --temp 0 --ctx-size 512 --no-conversation --no-warmup".split()
    run = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, errors="replace")
    assert run.returncode == 0, run.stderr[-2000:]
    assert "offloaded 31/31 layers to GPU" in run.stderr
    assert run.stdout.strip() == f"{prompt} Paris."
