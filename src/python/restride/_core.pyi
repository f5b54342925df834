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
