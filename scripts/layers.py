#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""layers.py SRC: check that the sources keep to the layers of docs/architecture.md.

It reads the text, so it covers every CPU and configuration without building them.
In the search for files that need each other, a source file and its header count as one file.
Including a header that declares a whole layer, such as hook/hook.h or a CPU's unwinder.h, says
nothing about which file is needed, so there only the calls count.
"""

import graphlib
import re
import sys
from pathlib import Path
from typing import Dict, Iterator, List, Optional, Set, Tuple

# The layers, highest first.  A file may use its own layer and any later one, except that layers in
# the same inner list must not use each other.
MODULE = [["main"], ["debugfs", "proof"], ["hook", "providers"], ["api"], ["registry"],
          ["compiled"], ["layout"], ["watch"], ["compat"], ["base"], ["abi"]]
TOOL = [["tool/main"], ["tool/cmd"], ["tool/trial", "tool/resolve"], ["tool/input"],
        ["tool/elf"], ["tool/table", "tool/text"], ["tool/base"], ["abi"]]

# The layer of each file in src/arch/CPU/, by its name without the extension.
CPU_FILES = {
    "proof": "selftest_kprobe probed probed_64",
    "hook": "attach dump false_frames frame_pointer frameless gates gates_64 kprobe_hook missing "
            "next_step orc reliable return_hooks return_rows stacks text thunks traces unwinder "
            "walk",
    "providers": "bpf_images kprobe_code",
    "registry": "detour step",
    "compiled": "follow unprobe",
    "layout": "analyser decode standard state",
    "watch": "ftrace_regs",
    "compat": "insn kernel_calls unexported vmlinux",
    "abi": "cpu_needs properties registers",
}
CPU_LAYERS = {name: layer for layer, names in CPU_FILES.items() for name in names.split()}

VERSION_TEST = re.compile(r"LINUX_VERSION\w*|KERNEL_VERSION|"
                          r"JF_HAS_|UTS_RELEASE")
UNEXPORTED = re.compile(r"\b(jf_call|jf_kernel|jf_lookup_name|kallsyms_lookup_name)\b")
CPU_KNOWLEDGE = re.compile(
    r"\b([re](sp|bp|ip|[abcd]x|[sd]i)|r([89]|1[0-5])|x([0-9]|[12][0-9]|30)|JITFRAME_DX|int3"
    r"|pt_regs|unwind_state)\b|\bregs\w*(->|\.)\w+|[<\"]asm/|\basm\b *(volatile|goto|\()"
    r"|(?i:x86|arm64|aarch64|__x64)")

COMMENT_OR_STRING = re.compile(r"/\*.*?\*/|//[^\n]*|'(\\.|[^'])'|\"(\\.|[^\"\\])*\"", re.S)
INCLUDE = re.compile(r'^\s*#\s*include\s*[<"]([^>"]+)[>"]', re.M)
# In the kernel's style, only a definition starts in the first column and has a body.
FUNCTION = re.compile(r"^(?:\w[^(;{}=\n]*?\b)?(\w+)\([^;{}]*\)\s*^\{", re.M)
VARIABLE = re.compile(r"^(?!extern|typedef|enum|struct \w+;)\w[^(;{}=\n]*?[ *](\w+)"
                      r"(?:\[[^\]]*\])?(?: __\w+)? *[=;]", re.M)
DECLARATION = re.compile(r"^\w[^{}=;#]*;", re.M)
NAME = re.compile(r"(?<![.>\w])[A-Za-z_]\w*")


class Source:
    """A source file or header, with what it defines and mentions."""

    def __init__(self, root: Path, path: Path) -> None:
        self.path = path
        self.name = path.relative_to(root).as_posix()
        self.unit = self.name[:-2]
        self.text = path.read_text()

        parts = self.unit.split("/")
        self.cpu = parts[1] if parts[0] == "arch" and len(parts) > 2 else None
        if self.cpu:
            self.layer = CPU_LAYERS.get(parts[2], "")
        elif parts[0] == "arch":
            self.layer = parts[1]
        else:
            self.layer = "/".join(parts[:2 if parts[0] == "tool" else 1])

        self.is_layer_header = self.name == f"{self.layer}/{self.layer}.h" or \
            self.name.endswith(("arch/abi.h", "/unwinder.h", "/analyser.h"))
        code = COMMENT_OR_STRING.sub(" ", self.text)
        found = [*FUNCTION.finditer(code), *VARIABLE.finditer(code)]
        self.exports = {match[1] for match in found if not match[0].startswith("static")}
        used = NAME.findall(DECLARATION.sub(" ", code))
        self.mentions = set(used) - {match[1] for match in found}

    def may_meet(self, other: "Source") -> bool:
        """Can this file and other be built together?  Not if they are for different CPUs."""
        return not self.cpu or not other.cpu or self.cpu == other.cpu


def rank(layers: List[List[str]], layer: str) -> Optional[int]:
    return next((index for index, line in enumerate(layers) if layer in line), None)


def may_use(user: Source, used: Source) -> bool:
    layers = TOOL if user.layer.startswith("tool/") else MODULE
    own, other = rank(layers, user.layer), rank(layers, used.layer)
    return user.layer == used.layer or (own is not None and other is not None and other > own)


def includes(source: Source, root: Path, sources: Dict[Path, Source]) -> Iterator[Source]:
    for name in INCLUDE.findall(source.text):
        for place in (source.path.parent, root, *root.glob("arch/*/")):
            header = sources.get((place / name).resolve())
            if header and source.may_meet(header):
                yield header


def calls(source: Source, sources: Dict[Path, Source]) -> Iterator[Tuple[str, Source]]:
    """Yield each global name that source uses, with the file that defines it.

    The tool and the module are linked separately, so a file of one never uses the other's names.
    """
    in_tool = source.layer.startswith("tool/")
    for other in sources.values():
        if other.layer.startswith("tool/") == in_tool and source.may_meet(other):
            yield from ((name, other) for name in sorted(source.mentions & other.exports))


def blank_comment(match: "re.Match[str]") -> str:
    """Replace a comment with its line breaks, so that line numbers hold, and keep a string."""
    return "\n" * match[0].count("\n") if match[0].startswith("/") else match[0]


def check_words(source: Source) -> Iterator[str]:
    """Report code and strings that are in the wrong folder.  A comment may name any CPU."""
    text = COMMENT_OR_STRING.sub(blank_comment, source.text)
    rules = [(VERSION_TEST, "a version test", source.name.startswith("compat/"), "compat"),
             (UNEXPORTED, "an unexported symbol", source.layer in ("compat", "abi"), "compat"),
             (CPU_KNOWLEDGE, "knowledge of a CPU", source.cpu is not None, "arch/CPU")]
    for pattern, what, at_home, home in rules:
        match = None if at_home else pattern.search(text)
        if match:
            line = text.count("\n", 0, match.start()) + 1
            yield f"{source.name}:{line}: '{match[0]}' is {what}, and belongs in src/{home}/"


def check(root: Path) -> Iterator[str]:
    sources = {path: Source(root, path) for path in sorted(root.rglob("*.[chS]"))
               if not path.name.endswith(".mod.c")}
    needs: Dict[str, Set[str]] = {}
    if not sources:
        yield f"{root} has no C sources"

    for source in sources.values():
        if rank(MODULE + TOOL, source.layer) is None:
            yield f"{source.name}: it is in no layer"
        yield from check_words(source)

        uses = [(f"includes {header.name}", header) for header in includes(source, root, sources)]
        for _, header in uses:
            if header.cpu and not source.name.startswith("arch/") and source.layer != "abi":
                yield f"{source.name}: includes {header.name}, instead of an <arch/*.h>"
        uses += [(f"calls {name} in {other.name}", other) for name, other in calls(source, sources)]
        for how, used in uses:
            if not may_use(source, used):
                yield f"{source.name}: {how}, but {used.layer} is not below {source.layer}"
            if used.unit != source.unit and not used.is_layer_header:
                needs.setdefault(source.unit, set()).add(used.unit)

    try:
        graphlib.TopologicalSorter(needs).prepare()
    except graphlib.CycleError as error:
        yield "these files need each other: " + " -> ".join(reversed(error.args[1]))


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    sys.exit("\n".join(check(Path(sys.argv[1]).resolve())) or None)
