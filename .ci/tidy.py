#!/usr/bin/env python3
"""Runs clang-tidy on the given files, skipping those unchanged since they last passed.

Usage: tidy.py BUILD_DIR FILE...

A pass leaves a stamp named after everything that decides the verdict: clang-tidy, its settings,
the compile command and the contents of each file included. Paths are hashed relative to the
checkout, so that every clone shares the stamps. A header is checked through a source file that
includes it.
"""

import functools
import hashlib
import json
import os
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

TIDY = "clang-tidy-22"
ROOT = Path(__file__).resolve().parent.parent
STAMPS = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "redgrid/tidy"
JOBS = int(os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL") or os.cpu_count())
STANDARD = """algorithm chrono condition_variable deque functional map memory mutex optional ranges
              set stop_token string thread unordered_map variant vector""".split()

real = functools.cache(lambda path: Path(path).resolve())
digest = functools.cache(lambda path: hashlib.sha256(path.read_bytes()).hexdigest())


def compile_commands(build):
    """Maps each source file of the checkout to its entry in the compilation database."""
    entries = json.loads((build / "compile_commands.json").read_text())
    return {real(e["file"]): e for e in entries if build not in real(e["file"]).parents}


def scan(entries):
    """Maps each entry's source file to the files that it reads, itself included."""
    found = subprocess.run(
        ["clang-scan-deps-22", "-compilation-database=/dev/stdin", "-format=experimental-full"],
        input=json.dumps(entries), stdout=subprocess.PIPE, text=True)
    if found.returncode != 0:
        sys.exit("clang-tidy: cannot list the included files")
    return {real(command["input-file"]): {real(path) for path in command["file-deps"]}
            for unit in json.loads(found.stdout)["translation-units"]
            for command in unit["commands"]}


def sources_for(files, inputs):
    """The source files among `files`, and the lightest source for each header that they miss."""
    sources = [file for file in files if file in inputs]
    for file in files:
        if any(file in inputs[source] for source in sources):
            continue
        if users := [source for source in inputs if file in inputs[source]]:
            sources.append(min(users, key=lambda source: len(inputs[source])))
        else:
            print(f"{os.path.relpath(file)}: not checked, because the build does not use it")
    return sources


def stamp_for(source, command, inputs):
    settings = [path for folder in source.parents if (path := folder / ".clang-tidy").exists()]
    files = [real(shutil.which(TIDY)), real(__file__), *settings, *inputs]
    lines = [command, *(f"{file} {digest(file)}" for file in files)]
    text = "\n".join(sorted(line.replace(str(ROOT), ".") for line in lines))
    return STAMPS / hashlib.sha256(text.encode()).hexdigest()


@functools.cache
def precompile(build, with_gtest):
    """Parses the headers once, which halves a file's time. Returns the flags that use them."""
    name, headers = ("gtest", [*STANDARD, "gtest/gtest.h"]) if with_gtest else ("standard", STANDARD)
    header, output = build / f"{name}.hpp", build / f"{name}.pch"
    header.write_text("".join(f"#include <{each}>\n" for each in headers))
    subprocess.run(["clang++-22", "-std=c++23", "-fPIC", "-D_GLIBCXX_ASSERTIONS",
                    "-DGTEST_HAS_PTHREAD=1", "-fpch-instantiate-templates", header, "-o", output],
                   check=True)
    return ["-fPIC", "-include-pch", output]


def check(build, source, stamp, flags):
    start = time.monotonic()
    extra = [f"--extra-arg={flag}" for flag in flags]
    tidy = subprocess.run([TIDY, "--quiet", "-p", build, *extra, source],
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    passed = tidy.returncode == 0
    if passed:
        stamp.touch()
    print(f"{time.monotonic() - start:4.0f} s  {os.path.relpath(source)}"
          + ("" if passed else f" FAILED\n{tidy.stdout}"), flush=True)
    return passed


def main(build, *files):
    commands = compile_commands(build)
    inputs = scan(list(commands.values()))
    stamps = {source: stamp_for(source, commands[source]["command"], inputs[source])
              for source in sources_for(files, inputs)}
    # The heaviest go first, so that no core is left with one long file at the end.
    changed = sorted((source for source in stamps if not stamps[source].exists()),
                     key=lambda source: -len(inputs[source]))
    STAMPS.mkdir(parents=True, exist_ok=True)
    flags = {source: precompile(build, any(file.name == "gtest.h" for file in inputs[source]))
             for source in changed}
    with ThreadPoolExecutor(JOBS) as pool:
        passed = sum(pool.map(lambda each: check(build, each, stamps[each], flags[each]), changed))
    failed = len(changed) - passed
    print(f"clang-tidy: {passed} passed, {failed} failed, {len(stamps) - len(changed)} unchanged")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main(*map(real, sys.argv[1:])))
