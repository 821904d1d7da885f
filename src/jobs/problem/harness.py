"""Does for `fuelrun problem` what needs a solution's or a generator's module, inside the sandbox.

The first argument names the task and the second the problem.
"""

import ast
import importlib.util
import json
import re
import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any

import _host

ACCEPTED, REJECTED = 0, 1


def load(folder: str, problem: str) -> ModuleType:
    sys.path.insert(0, f"/src/{folder}")
    spec = importlib.util.spec_from_file_location(f"{folder}_{problem}", f"/src/{folder}/{problem}.py")
    assert spec and spec.loader
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    # What a module prints as it loads is not this task's output.
    stdout, sys.stdout = sys.stdout, sys.stderr
    spec.loader.exec_module(module)
    sys.stdout = stdout
    return module


def methods_of(module: ModuleType) -> dict[str, dict[str, Any]] | None:
    """`SOLUTIONS`, an empty table without it, or None if it is invalid."""
    table = getattr(module, "SOLUTIONS", None)
    if table is None:
        return {}
    if not isinstance(table, dict) or "default" not in table:
        return None
    complete = all(isinstance(entry, dict) and {"class", "method"} <= entry.keys() for entry in table.values())
    return table if complete else None


def approaches(source: str) -> dict[str, str]:
    """The name after `Solution N:` in the comments above each class."""
    found, name = {}, None
    for line in source.splitlines():
        if line.startswith("class ") and name:
            found[re.split(r"[(:]", line[6:])[0].strip()] = name
        if not line.lstrip().startswith("#"):
            name = None if line.strip() else name
        elif "olution" in line.lower() and (title := re.search(r"(?i)solution\s+\d+\s*:\s*(.+)", line)):
            name = title[1].strip()
    return found


def describe(problem: str, legend: str) -> None:
    module = load("solutions", problem)
    table = methods_of(module) or {}
    with open(f"/src/solutions/{problem}.py", encoding="utf-8-sig") as file:
        named = approaches(file.read()) if legend else {}
    methods = [
        {
            "key": str(key),
            "approach": str(named.get(entry["class"]) or entry.get("description") or key),
            "complexity": str(entry["complexity"]) if "complexity" in entry else None,
        }
        for key, entry in table.items()
    ]
    print(
        json.dumps({"methods": methods, "judged": bool(getattr(module, "JUDGE_FUNC", None)), "mode": mode_of(module)})
    )


def mode_of(module: ModuleType) -> str:
    mode = getattr(module, "COMPARE_MODE", "exact")
    return mode if mode in ("sorted", "set") and methods_of(module) is not None else "exact"


def read(name: str) -> str:
    with open(name, encoding="utf-8", errors="replace") as file:
        return file.read()


def normalised(text: str) -> str:
    return "\n".join(line.rstrip() for line in text.strip().splitlines())


def parsed(text: str) -> Any:
    try:
        return ast.literal_eval(text)
    except (ValueError, SyntaxError, TypeError, RecursionError):
        return text


def same_elements(actual: Any, expected: Any, arrange: Callable[[Any], Any]) -> bool:
    """Only the outer level is unordered. What cannot be arranged is compared as it stands."""
    if isinstance(actual, list) and isinstance(expected, list):
        nested = bool(actual) and isinstance(actual[0], list)
        try:
            return bool(
                arrange(map(tuple, actual) if nested else actual)
                == arrange(map(tuple, expected) if nested else expected)
            )
        except TypeError:
            pass
    return bool(actual == expected)


def check(problem: str, input_name: str, output_name: str, answer_name: str, label: str) -> int:
    """A checker in testlib's convention. `label` is the case's, which says how to decide."""
    actual, expected = normalised(read(output_name)), normalised(read(answer_name))
    if label.startswith("judge"):
        judge = load("solutions", problem).JUDGE_FUNC
        passed = judge(parsed(actual), parsed(expected) if label == "judge" else None, read(input_name))
    elif actual == expected or label == "exact":
        passed = actual == expected
    else:
        one, other = parsed(actual), parsed(expected)
        passed = (
            one is not actual
            and other is not expected
            and same_elements(one, other, sorted if label == "sorted" else set)
        )
    if not passed:
        print(
            "JUDGE_FUNC rejects the output" if label.startswith("judge") else f"the output differs ({label})",
            file=sys.stderr,
        )
    return ACCEPTED if passed else REJECTED


def generate(problem: str, count: str, seed: str) -> None:
    """One JSON string a line, so that those before an exception still count."""
    generator = load("generators", problem)
    stdout, sys.stdout = sys.stdout, sys.stderr
    for text in generator.generate(int(count), int(seed)):
        if not isinstance(text, str):
            raise TypeError(f"generate() yielded {type(text).__name__}, not str")
        print(json.dumps(text), file=stdout, flush=True)


def sized(problem: str, size: str) -> None:
    sys.stdout.write(load("generators", problem).generate_for_complexity(int(size)))


def measure(problem: str, key: str) -> None:
    """Runs `solve`, with the chosen method marked as the region to measure."""
    module = load("solutions", problem)
    entry = (methods_of(module) or {}).get(key, {})
    owner: Any = getattr(module, entry.get("class", ""), None)
    method = vars(owner).get(entry["method"]) if isinstance(owner, type) else None
    if callable(method) and not isinstance(method, staticmethod):

        def marked(*arguments: Any, **keywords: Any) -> Any:
            _host.region(True)
            try:
                return method(*arguments, **keywords)
            finally:
                _host.region(False)

        setattr(owner, entry["method"], marked)
    module.solve()


TASKS: list[Callable[..., int | None]] = [describe, check, generate, sized, measure]

if __name__ == "__main__":
    sys.exit({task.__name__: task for task in TASKS}[sys.argv[1]](*sys.argv[2:]))
