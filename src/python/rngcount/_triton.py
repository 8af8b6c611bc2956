"""Turns a @triton.jit function into a kernel that `--ptx` can call."""

import importlib
import linecache
import re
from typing import Any

from rngcount._results import Error

# PTX does not tell a float from an integer, but a C++ name does. These are its codes for them.
CODES = {"fp32": "f", "fp64": "d", "i32": "i", "u32": "j", "i64": "l", "u64": "m"}

# Only Triton knows the type of the result, so it writes that into the PTX as a comment.
KERNEL = """\
def kernel({pointers}out):
    result = function({arguments})
    tl.static_assert(isinstance(result, tl.tensor), "the function must return one tensor")
    if result.dtype.primitive_bitwidth < 32:
        widened = result.to(tl.float32 if result.dtype.is_floating() else tl.int32)
    else:
        widened = result
    tl.store(out.to(tl.pointer_type(widened.dtype)), widened)
    tl.inline_asm_elementwise("// gives " + widened.dtype.name, "=r", [], tl.int32, False, 1)
"""

ADVICE = "It must take numbers and return one, with tl.load, tl.store and tl.rand left outside it."


def ptx_of(name: str, function: Any) -> str:
    """The kernel reads an argument for each parameter that has no default. It needs no GPU."""
    if not (name.isascii() and name.isidentifier()):
        raise Error(f"functions: {name!r} cannot stand in a question; give it a C name")
    if not hasattr(function, "params"):
        raise Error(
            f"functions: {name} is not a function that Triton compiles; decorate it with "
            "@triton.jit, and leave TRITON_INTERPRET unset"
        )
    triton = importlib.import_module("triton")
    types = {each.name: type_of(name, each) for each in function.params if not each.has_default}
    source = KERNEL.format(
        pointers="".join(f"in_{each}, " for each in types),
        arguments=", ".join(f"tl.load(in_{each})" for each in types),
    )
    # Triton reads a kernel's source from its file. A fixed name gives the same PTX each time.
    file = "<rngcount kernel>"
    linecache.cache[file] = (len(source), None, source.splitlines(keepends=True), file)
    scope = {"__name__": __name__, "tl": triton.language, "function": function}
    exec(compile(source, file, "exec"), scope)

    signature = {f"in_{each}": f"*{dtype}" for each, dtype in types.items()} | {"out": "*fp32"}
    try:
        ptx: str = triton.compile(
            triton.compiler.ASTSource(triton.jit(scope["kernel"]), signature),
            target=triton.backends.compiler.GPUTarget("cuda", 90, 32),
            options={"num_warps": 1},
        ).asm["ptx"]
    except triton.CompilationError as error:
        said = error.__cause__ or error
        raise Error(
            f"functions: Triton cannot compile {name}. {ADVICE} It said:\n{said}"
        ) from error
    (result,) = re.findall(r"// gives (\w+)", ptx)
    result = result.replace("uint", "u").replace("int", "i")
    codes = "".join(f"P{CODES[dtype]}" for dtype in (*types.values(), result))
    return ptx.replace(".entry kernel(", f".entry _Z{len(name)}{name}{codes}(")


def type_of(name: str, parameter: Any) -> str:
    dtype: str = parameter.annotation
    if dtype in CODES:
        return dtype
    if dtype in ("", "tensor", "float"):
        return "fp32"
    raise Error(
        f"functions: {name} cannot be passed its parameter {parameter.name}, a {dtype}; give it a "
        f"default, or a type of 32 or 64 bits such as tl.float32 or tl.uint32. {ADVICE}"
    )
