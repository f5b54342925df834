"""Writes the pages beside it from the declarations in src/. With --check, only compares them."""

import ast
import difflib
import itertools
import re
import sys
import textwrap
from collections.abc import Iterator
from pathlib import Path

HERE = Path(__file__).resolve().parent
SRC = HERE.parents[1] / "src"


# The headers of each section, and the page that explains it.
CPP = {
    "Operations": ("api.md", "operations"),
    "Adaptors": ("api.md#adaptors", "adaptors"),
    "Lists of indices": ("lists.md", "taken"),
    "Operands": ("api.md#operands", "describe array axes compat"),
    "Options and errors": ("api.md#options", "options error version"),
    "Plans": ("api.md#plans", "planning plan"),
    "Batches": ("batch.md", "batch batch_plan"),
    "Host and device": ("host-device.md", "mirror workspace"),
    "deep_copy": ("deep-copy.md", "deep_copy"),
    "Exchanges": ("exchange.md", "exchange detail/piece block"),
}
SKIPPED = re.compile(r"#|namespace |\}$|public:|protected:|private:|requires( requires|\(detail)")
HIDDEN = re.compile(
    r"detail::\w*Data|&\) = (default|delete)|friend |~|using namespace|class \w+;|/\*taken\*/"
)


def opening(language: str, text: str) -> str:
    text += " `write.py` makes this page from the sources, and CI keeps the two alike."
    lines = textwrap.fill(text, 110, break_on_hyphens=False)
    return f"# {language} reference\n\n{lines}"


def until(lines: Iterator[str], end: str) -> list[str]:
    return list(itertools.takewhile(lambda line: not line.startswith(end), lines))


def cpp_scope(text: list[str], indent: str = "", public: bool = True) -> Iterator[str]:
    """The public declarations, with their `///` comments. It relies on clang-format's layout."""
    lines, head = iter(text), ""
    for line in lines:
        code = line.partition("//")[0].strip()
        if code in ("public:", "protected:", "private:"):
            public = code == "public:"
        if "///" in line or (code and not SKIPPED.match(code)):
            head += line.replace("[[nodiscard]] ", "").removesuffix("  //") + "\n"
        if not head or not code.endswith((";", "{", "}")) or SKIPPED.match(code):
            continue
        declared, head = head.rstrip(), ""
        body = until(lines, indent + "}") if code.endswith("{") else []
        if not public or HIDDEN.search(re.sub("///.*", "", declared)):
            continue
        if code.startswith("enum"):
            yield "\n".join([declared, *body, indent + "};"]) if body else declared
        elif code.startswith(("class", "struct")):
            members = cpp_scope(body, indent + "  ", code.startswith("struct"))
            opening = declared + ("\n public:" if code.startswith("class") else "")
            yield "\n".join([re.sub(r" : (public )?detail::\w+", "", opening), *members, "};"])
        else:
            declared = re.sub(
                r"(\)( const)?)\s+[:{](?![^\n]*\n *///).*", r"\1;", declared, flags=re.S
            )
            yield re.sub(r" = detail::(?!ValueOf).*;", " = /* ... */;", declared)


def cpp_header(name: str) -> list[str]:
    (path,) = (SRC / "restride").glob(f"{name}.hpp*")
    text = re.sub(
        r"^namespace detail \{\n(struct \w+;\n\}|.*?\}  // namespace detail)$",
        "",
        path.read_text(),
        flags=re.M | re.S,
    )
    text = re.sub(r"\\\n|(?<=//\n)    (?=void)", "", text)
    # Of types that are chosen by the preprocessor, the first choice stands for all.
    text = re.sub(r"^#el.*?^#endif", "", text, flags=re.M | re.S)
    return text.splitlines()


def cpp() -> Iterator[str]:
    yield opening(
        "C++",
        "All is in the namespace `restride`, and comes with `<restride/restride.hpp>`. Exchanges "
        "need `<restride/exchange.hpp>`, and `block_of` only `<restride/block.hpp>`. A `ListOf` is "
        "a braced list or a container of operands.",
    )
    for title, (page, headers) in CPP.items():
        found = [each for name in headers.split() for each in cpp_scope(cpp_header(name))]
        if title == "Exchanges":
            base = cpp_header("detail/exchange_base")
            body = until(iter(base[base.index("class ExchangeBase {") + 1 :]), "}")
            members = [m for m in cpp_scope(body, "  ", False) if "ExchangeBase" not in m]
            found[1] = "\n".join([found[1].removesuffix("\n};"), *members, "};"])
        yield f"\n## {title}\n\nSee [{page.partition('#')[0]}](../{page}).\n"
        yield "```cpp\n" + "\n\n".join(found).replace("@PROJECT_VERSION@", "X.Y.Z") + "\n```"


def c() -> Iterator[str]:
    yield opening("C", "See [the manual](../c-fortran.md#c). The headers say what each does.")
    for name in ("restride.h", "restride_exchange.h"):
        text = re.sub(r" */\*.*?\*/", "", (SRC / "c" / name).read_text(), flags=re.S)
        text = text.partition('extern "C" {\n#endif')[2].partition("#ifdef __cplusplus")[0]
        text = re.sub(r"\n{2,}", "\n", text).strip()
        yield f"\n## [{name}](../../src/c/{name})\n\n```c\n{text}\n```"


def fortran() -> Iterator[str]:
    yield opening(
        "Fortran",
        "See [the manual](../c-fortran.md), and [exchanges](../exchange-languages.md#fortran). "
        "Arguments in brackets are optional.",
    )
    folder = SRC / "fortran"
    for module in ("restride", "restride_mpi"):
        text = (folder / f"{module}.f90").read_text()
        text = re.sub(r"include ['\"](.*)['\"]", lambda m: (folder / m[1]).read_text(), text)
        text = re.sub(r"&\n *", "", text)
        public = " ".join(re.findall(r"^  public :: (.*)", text, re.M)).replace(",", "").split()
        lines = re.findall(r"^  (\w+(?:, parameter)?), public :: (.*)", text, re.M)
        found = [f"{kind} :: {each}" for kind, names in lines for each in names.split(", ")]
        types: dict[str, set[str]] = {}
        for name, names, body in re.findall(
            r"^  subroutine (\w+)\((.*?)\)$(.*?)^  end subroutine", text, re.M | re.S
        ):
            if name in public:
                found.append(fortran_call(name, names.split(", "), body, types))
        yield f"\n## Module {module}\n\n```fortran\n" + "\n".join(found) + "\n```\n"
        yield "| type | arguments |\n| --- | --- |"
        for kind, arguments in types.items():
            yield f"| `{kind}` | {', '.join(f'`{a}`' for a in sorted(arguments))} |"


def fortran_call(name: str, arguments: list[str], body: str, types: dict[str, set[str]]) -> str:
    """Its line, and notes the arguments under their types."""
    shown = {}
    for attributes, names in re.findall(r"^ *(\w.*?) :: (.*)", body, re.M):
        for argument, shape in re.findall(r"(\w+)(\(.*?\)+)?", names):
            if argument in arguments:
                kind = re.sub(r", (intent\(\w+\)|optional|target)", "", attributes)
                types.setdefault(kind, set()).add(re.sub(r"^a\d+$", "a1...", argument) + shape)
                shown[argument] = f"[{argument}]" if "optional" in attributes else argument
    listed = re.sub(
        r"(\[a\d+\], )+(?=\[a\d+\])", "[a1], ..., ", ", ".join(shown[a] for a in arguments)
    )
    return " &\n    ".join(textwrap.wrap(f"call {name}({listed})", 100))


def python_signature(function: ast.FunctionDef, name: str, indent: str = "") -> str:
    for argument in ast.walk(function.args):
        if isinstance(argument, ast.arg):
            argument.annotation = None
    return f"{indent}def {name}({ast.unparse(function.args)}): ..."


def python_scope(scope: list[ast.stmt], module: ast.Module, indent: str = "") -> Iterator[str]:
    """A name that a private function's result is assigned to has that one's inner function."""
    factories = {f.name: f.body for f in module.body if isinstance(f, ast.FunctionDef)}
    for node in scope:
        match node:
            case ast.FunctionDef(name=name, decorator_list=[]) if is_public(name):
                yield python_signature(node, name, indent)
            case ast.Assign([ast.Name(name)], ast.Call(ast.Name(factory))) if factory in factories:
                (inner,) = (f for f in factories[factory] if isinstance(f, ast.FunctionDef))
                yield python_signature(inner, name, indent)
            case ast.AnnAssign(ast.Name(name)) if is_public(name):
                yield indent + ast.unparse(node)
            case ast.ClassDef(name=name, body=body) if is_public(name) and name != "Communicator":
                yield f"\nclass {name}:"
                yield from python_scope(body, module, "    ")


def is_public(name: str) -> bool:
    return not name.startswith("_") or name.endswith("__")


def python() -> Iterator[str]:
    yield opening(
        "Python",
        "See [the manual](../python.md), and [exchanges](../exchange-languages.md#python). "
        "The package has the types, for mypy and editors.",
    )
    for title, files in {"restride": ("__init__", "_batch"), "restride.mpi": ("mpi",)}.items():
        modules = [ast.parse((SRC / "python/restride" / f"{f}.py").read_text()) for f in files]
        (exported,) = (
            ast.literal_eval(node.value)
            for node in modules[0].body
            if isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == "__all__"
        )
        found = []
        for module in modules:
            for node in module.body:
                lines = list(python_scope([node], module))
                if lines and re.findall(r"\w+", lines[0])[1] in exported:
                    found += [*lines, ""] if len(lines) > 1 else lines
        constants = [name for name in exported if not re.search(rf"\b{name}\b", "".join(found))]
        yield (
            f"\n## {title}\n\n```python\n"
            + "\n".join(found).replace("\n\n\n", "\n\n").strip()
            + "\n```"
        )
        if constants:
            yield f"\nIt also has {' and '.join(f'`{name}`' for name in constants)}."


def main() -> int:
    status = 0
    for write in (cpp, c, fortran, python):
        page, text = HERE / f"{write.__name__}.md", "\n".join(write()) + "\n"
        if "--check" not in sys.argv:
            page.write_text(text)
        elif changes := list(difflib.unified_diff(page.read_text().split("\n"), text.split("\n"))):
            print(f"{page} is out of date; run {__file__}", *changes[2:], sep="\n")
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
