"""Compiles the files that its arguments name, and says which of them are programs. See driver.go."""
from __future__ import annotations

import ast
import os
import py_compile
import sys
from typing import Iterator


def run_on_import(node: ast.AST) -> Iterator[ast.AST]:
    """Yields the parts of a module that lie in no function."""
    yield node
    if not isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)):
        for child in ast.iter_child_nodes(node):
            yield from run_on_import(child)


def imported_names(tree: ast.AST) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.alias):
            yield from node.name.split(".")
        elif isinstance(node, ast.ImportFrom) and node.module:
            yield from node.module.split(".")


def is_program(tree: ast.AST, is_imported: bool) -> bool:
    """A file prints nothing unless it makes a call. A module may also make one to compute a constant."""
    for node in run_on_import(tree):
        if isinstance(node, ast.Expr) and any(isinstance(part, ast.Call) for part in ast.walk(node)):
            return True
        if isinstance(node, ast.Call) and not is_imported:
            return True
    return False


def levels_needed(path: str, tree: ast.AST) -> int:
    """Returns how many folders above its own a file must be started from, so that its imports are found."""
    folders = [os.path.dirname(path)]
    while folders[-1] != ".":
        folders.append(os.path.dirname(folders[-1]))
    levels = 0
    for node in ast.walk(tree):
        names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
        if isinstance(node, ast.ImportFrom):
            levels = max(levels, node.level)
            names = [node.module] if node.module and not node.level else []
        for name in names:
            modules = [os.path.join(folder, name.split(".")[0]) for folder in folders]
            places = [i for i, module in enumerate(modules) if os.path.isdir(module) or os.path.isfile(module + ".py")]
            if places and name.split(".")[0] not in getattr(sys, "stdlib_module_names", ()):
                levels = max(levels, places[0])
    # A package is imported from above its top.
    while 0 < levels < len(folders) - 1 and os.path.isfile(os.path.join(folders[levels], "__init__.py")):
        levels += 1
    return min(levels, len(folders))


def main(paths: list[str]) -> None:
    trees: dict[int, ast.AST] = {}
    for index, path in enumerate(paths):
        try:
            py_compile.compile(path, cfile=path + "c", doraise=True)
        except py_compile.PyCompileError as error:
            for line in error.msg.splitlines()[:20]:
                print("error", index, line[:1000].encode(errors="backslashreplace").decode())
            continue
        try:
            with open(path, "rb") as source:
                trees[index] = ast.parse(source.read())
        except (RecursionError, MemoryError):  # Its tree is too deep to look at, but it does compile.
            print("program", index)

    imported = {name for tree in trees.values() for name in imported_names(tree)}
    programs = []
    for index, tree in trees.items():
        module = os.path.basename(paths[index])[:-len(".py")]
        if is_program(tree, module in imported):
            programs.append(index)
    # If all is well and nothing is called, the tests will show that nothing is printed.
    if not programs and len(trees) == len(paths):
        programs = list(trees)
    for index in programs:
        print("program", index, levels_needed(paths[index], trees[index]) or "")


sys.setrecursionlimit(20_000)
main(sys.argv[1:])
