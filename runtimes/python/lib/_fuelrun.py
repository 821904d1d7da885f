"""Stands in for CPython's command line: `prepare` runs before the snapshot, `run` after it."""

import atexit
import gc
import io
import os
import random
import site
import sys
import traceback
from collections.abc import Callable
from importlib.machinery import SourceFileLoader

import _fuelrun_bytecode
import _fuelrun_draws
import _fuelrun_threads
import _host

# An import that the snapshot lacks costs every run milliseconds.
PRELOADED = """__future__ array ast bisect cmath collections.abc contextlib copy dataclasses
    datetime decimal encodings.ascii encodings.latin_1 encodings.utf_8_sig enum fractions functools
    heapq inspect itertools json math operator pathlib queue re resource statistics string struct
    time types typing""".split()
# python3 has imported these before it looks in the program's folder, so nothing there replaces them.
LOADED_AT_START = """__main__ _collections_abc _sitebuiltins abc codecs encodings genericpath io os
    posixpath site stat zipimport""".split()
PROGRAM_FOLDER = "/src/"
MAIN = vars(sys.modules["__main__"])


def prepare() -> Callable[[list[str], list[str]], int]:
    for name in PRELOADED:
        __import__(name)
    site.setquit()
    site.sethelper()
    _fuelrun_threads.install()
    sys.path.append(PROGRAM_FOLDER + "site-packages")
    sys.path_importer_cache.pop(sys.path[-1], None)
    # The compiler sets up its types on first use.
    compile("[x for x in ()]", "<prepare>", "exec")
    gc.collect()
    # The collector must not touch, and so copy, the snapshot's pages.
    gc.freeze()
    return run


def run(arguments: list[str], environment: list[str]) -> int:
    if arguments[0] == "--compile":
        return _fuelrun_bytecode.compile_files(arguments[1:])
    for entry in environment:
        name, _, value = entry.partition("=")
        if name == "FUELRUN_DRAWS":
            _fuelrun_draws.install()
        elif name == "FUELRUN_COUNT_ALLOCATIONS":
            _host.count_allocations()
        elif name == "FUELRUN_OWN_MODULES":
            forget_preloaded(set(value.split("/")))
        else:
            os.environ[name] = value
    seed_random(int.from_bytes(os.urandom(16)))
    script = MAIN["__file__"] = arguments[0]
    MAIN["__loader__"] = SourceFileLoader("__main__", script)
    sys.argv = arguments
    sys.path.insert(0, script[: script.rindex("/")])
    status = 0
    try:
        exec(_host.load_code(script + "c"), MAIN)
    except SystemExit as leaving:
        status = exit_status(leaving.code)
    except BaseException as error:
        status = report(error)
    shut_down()
    return status


# The C method: `random.seed` is the same with checks that cost more than the seeding.
seed_random = super(random.Random, random.seed.__self__).seed  # type: ignore[attr-defined]


def forget_preloaded(names: set[str]) -> None:
    """Lets the program's own modules of these names be imported, though the snapshot has the library's."""
    hidden = names.difference(LOADED_AT_START, sys.builtin_module_names)
    for module in [module for module in sys.modules if module.partition(".")[0] in hidden]:
        del sys.modules[module]


def exit_status(code: object) -> int:
    if isinstance(code, int):
        return code & 255
    if code is None:
        return 0
    print(code, file=sys.stderr)
    return 1


def report(error: BaseException) -> int:
    if isinstance(error, MemoryError):
        _host.out_of_memory()
    frames = error.__traceback__ and error.__traceback__.tb_next
    cause = "".join(traceback.format_exception_only(error)).strip().splitlines()[-1][:200]
    for frame, line in reversed(list(traceback.walk_tb(frames))):
        code = frame.f_code
        if code.co_filename.startswith(PROGRAM_FOLDER):
            cause += f", in {code.co_name} at {os.path.basename(code.co_filename)}:{line}"
            break
    if isinstance(error, ModuleNotFoundError):
        cause += (
            "; the sandbox has only pure-Python packages that --package names,"
            " so one with native code, such as numpy, needs --native"
        )
    _host.explain(cause.encode(errors="replace"))
    if sys.excepthook is not sys.__excepthook__:
        sys.excepthook(type(error), error, frames)
    else:
        text = "".join(traceback.format_exception(type(error), error, frames, limit=-200))
        print(text.replace(f'File "{PROGRAM_FOLDER}', 'File "'), end="", file=sys.__stderr__)
    return 1


def shut_down() -> None:
    """Does the part of Py_Finalize that a program can see, without freeing anything."""
    atexit._run_exitfuncs()
    flush(sys.stdout)
    survivors = _host.with_finalizer(gc.get_objects())
    for item in survivors:
        if not isinstance(item, io.IOBase):
            _host.finalize(item)
    for item in survivors:
        if isinstance(item, io.IOBase):
            flush(item)
    for stream in (sys.stdout, sys.__stdout__, sys.stderr):
        flush(stream)


def flush(stream: object) -> None:
    try:
        stream.flush()  # type: ignore[attr-defined]
    except (AttributeError, ValueError, OSError):
        pass
