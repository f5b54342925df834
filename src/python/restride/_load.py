"""Lets a CUDA build load on a machine that has no NVIDIA driver."""

import ctypes
from pathlib import Path

_note = Path(__file__).with_name("driver_stub.txt")
if _note.exists():
    try:
        ctypes.CDLL("libcuda.so.1")
    except OSError:
        # The stub has the driver's soname, and answers every call with an error.
        _stub = _note.read_text()
        if Path(_stub).exists():
            ctypes.CDLL(_stub)
