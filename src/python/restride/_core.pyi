from collections.abc import Iterable
from typing import Any

__version__: str
has_cuda: bool

def add(
    a: object,
    b: object,
    out: object,
    scale_a: complex,
    scale_b: complex,
    conj_a: bool,
    conj_b: bool,
    blocks: int,
    threads: int,
    gather: bool,
    /,
) -> Any: ...
def permute(
    src: object, axes: Iterable[int], out: object, scale: complex, conj: bool, /
) -> Any: ...
def copy(dst: object, src: object, scale: complex, conj: bool, /) -> None: ...
def fill(dst: object, value: complex, /) -> None: ...
def sum_type(a: str, scale_a: complex, b: str, scale_b: complex, /) -> str | None: ...
def type_code(name: str, /) -> int: ...
def stop() -> None: ...

class Batch:
    def copy(self, dst: object, src: object, scale: complex, conj: bool, /) -> None: ...
    def add(
        self,
        a: object,
        b: object,
        out: object,
        scale_a: complex,
        scale_b: complex,
        conj_a: bool,
        conj_b: bool,
        /,
    ) -> None: ...
    def run(self) -> None: ...
    def __len__(self) -> int: ...
