"""The `library` fixture runs a test on each array library and device that this machine has."""

import subprocess
import sys
import textwrap
from dataclasses import dataclass

import numpy as np
import pytest


@dataclass
class Library:
    name: str
    array: object  # From a NumPy array to this library's, with the same values.
    numpy: object  # And back.
    transpose: object


def torch_library(device):
    torch = pytest.importorskip("torch")
    if device == "cuda":
        require_cuda(torch.cuda.is_available())
    return Library(
        f"torch-{device}",
        lambda x: torch.from_numpy(x.copy()).to(device),
        lambda x: x.cpu().numpy(),
        torch.permute,
    )


def require_cuda(available):
    import restride

    if not (available and restride.has_cuda):
        pytest.skip("needs a GPU and a CUDA build of restride")


@pytest.fixture
def run_python():
    """Runs a script in a fresh process, which must succeed."""

    def run(script, env=None):
        source = f"import os, sys, threading, numpy, restride\n{textwrap.dedent(script)}"
        done = subprocess.run(
            [sys.executable, "-c", source], capture_output=True, text=True, timeout=120, env=env
        )
        assert done.returncode == 0, done.stderr
        return done

    return run


@pytest.fixture
def torch():
    return pytest.importorskip("torch")


@pytest.fixture
def gpu_torch(torch):
    require_cuda(torch.cuda.is_available())
    return torch


@pytest.fixture(params=["cpu", "cuda"])
def device(request, torch):
    if request.param == "cuda":
        request.getfixturevalue("gpu_torch")
    torch.manual_seed(0)
    return request.param


@pytest.fixture(params=["add", "multiply", "minimum", "maximum"])
def verb(request):
    """Each has this name in NumPy and PyTorch too."""
    return request.param


@pytest.fixture
def cupy():
    module = pytest.importorskip("cupy")
    require_cuda(module.cuda.is_available())
    return module


@pytest.fixture(params=["numpy", "torch-cpu", "torch-cuda", "cupy"])
def library(request):
    if request.param == "numpy":
        return Library("numpy", np.array, np.asarray, np.transpose)
    if request.param == "cupy":
        module = request.getfixturevalue("cupy")
        return Library("cupy", module.array, module.asnumpy, module.transpose)
    return torch_library(request.param.removeprefix("torch-"))
