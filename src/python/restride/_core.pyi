from collections.abc import Callable
from typing import Any, TypeAlias

__version__: str
has_cuda: bool

# For each input: the array or scalar, its factor, and whether it is conjugated.
Terms: TypeAlias = tuple[tuple[Any, Any, bool], ...]

def call(
    verb: str,
    out: object,
    terms: Terms,
    axes: tuple[int, ...] | None,
    launch: tuple[int, int, bool] | tuple[()],
    watchful: bool,
    /,
) -> Any:
    """Returns the output; or None, for a list or, if `watchful`, if PyTorch must see the call."""

def take(
    puts: bool, out: object, src: object, indices: object, axis: int, verifies: bool, /
) -> Any:
    """Returns the output, which has the list if it `puts`; None if PyTorch must see the call."""

def type_code(name: str, /) -> int: ...
def stop() -> None: ...

class Batch:
    def __init__(self, parameters: tuple[Any, ...], /) -> None: ...
    def append(self, verb: str, out: object, terms: Terms, /) -> list[tuple[Any, bool]] | None:
        """Returns the arrays that lie in no parameter, and whether each is written.

        Returns None, with nothing listed, if PyTorch must see the call.
        """

    def truncate(self, size: int, /) -> None: ...
    def run(self, arguments: tuple[Any, ...], /) -> bool:
        """False, with nothing done, if PyTorch must see what is done with an argument."""

    def __len__(self) -> int: ...

# Only a build with MPI has the rest. If one of the callables raises, the other ranks are told.

def block_of(shape: list[int], grid: list[int], rank: int, /) -> tuple[list[int], list[int]]: ...

class Exchange:
    # The arrays that lie in no parameter, and whether each is wanted.
    fixed: list[tuple[Any, bool]]

    def __init__(self, comm: int, describe: Callable[[], tuple[Any, ...]], /) -> None:
        """`describe` returns to, from, the parameters, the period, the buffers and the owner."""

    def start(
        self, direction: int, arguments: Callable[[], tuple[Any, ...]], finishes: bool, /
    ) -> None: ...
    def test(self) -> bool: ...
    def finish(self) -> None: ...
