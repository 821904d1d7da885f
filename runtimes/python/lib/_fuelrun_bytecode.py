"""Compiles source files to bytecode that the import system takes without looking at the source."""

import marshal
import sys
import traceback
import warnings
from importlib.util import MAGIC_NUMBER

UNCHECKED_HEADER = MAGIC_NUMBER + (1).to_bytes(4, "little") + bytes(8)


def compile_files(paths: list[str]) -> int:
    """Prints each file's size and bytecode. Only the first must compile: the rest may go unused."""
    warnings.simplefilter("ignore")
    for path in paths:
        with open(path, "rb") as file:
            source = file.read()
        try:
            code = UNCHECKED_HEADER + marshal.dumps(compile(source, path, "exec", dont_inherit=True))
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            if path == paths[0]:
                text = "".join(traceback.format_exception_only(error))
                print(text.replace('File "/src/', 'File "'), end="", file=sys.stderr)
                return 1
            code = b""
        sys.stdout.buffer.write(len(code).to_bytes(4, "little") + code)
    sys.stdout.flush()
    return 0
