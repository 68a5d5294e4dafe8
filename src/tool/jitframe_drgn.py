# SPDX-License-Identifier: GPL-2.0
"""Read jitframe's regions out of a memory dump, and let drgn unwind through them.

    drgn -c VMCORE -s VMLINUX jitframe_drgn.py COMMAND

A region is a range of generated code, such as a BPF program, and the history lists the regions
that have been freed.  The script needs debug information for vmlinux, but not for any module.
In an interactive drgn, on a dump or on the running kernel, this makes stack_trace() right:

    execscript("/usr/share/jitframe/jitframe_drgn.py", "load")
"""

import argparse
import bisect
import inspect
import itertools
import json
import os
import re
import shutil
import struct
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from typing import Iterator, List, NamedTuple, NoReturn, Optional, Tuple

import drgn
from drgn import FaultError, Object, Program
from drgn.helpers.linux.idr import idr_find
from drgn.helpers.linux.list import list_for_each_entry
from drgn.helpers.linux.pid import find_task

# The module's structures, as "The root symbol" in docs/formats.md describes them.
ROOT_VERSION = 1
ROOT = struct.Struct("<8sIIQQ9H")
# The first release's jitframe_root lacks this field, and its regions lack the FILTER records.
ROOT_ADDITIONS = struct.Struct("<6xQ")
# From version 0.3.0 the root has one more field, and each region's FILTER is followed by a cgroup.
ROOT_SIZE_WITH_CGROUPS = 72
FILTER = struct.Struct("<IHB16sx")
KEPT_LINES = struct.Struct("<16xII16x")
LINE = struct.Struct("<QII")
ROW = struct.Struct("<IhhBBBx")
DEAD_REGION = struct.Struct("<QQQIIB24s128s7x")
SYMBOL = struct.Struct("<IBBHQQ")

USES = ("-", "seccomp", "socket")
LINE_SHIFT = 10  # BPF's line_col has the column in its low 10 bits, and the line above them
BASES = {1: "sp", 2: "bp", 3: "dx"}
REASONS = ("unspecified not-code pending unreached conflict sp-lost bp-lost bad-depth "
           "bad-instruction bad-exit overlap too-complex ra-lost").split()
ROW_DETOUR, ROW_COPY = 2, 4
# On arm64, the row flags that say that a register holds a return address; innermost first.
RETURN_REGISTERS = {8: "x10", 16: "x30", 32: "x9"}
X86_ENTRY_CODE = ("asm_", "end_repeat_nmi")  # how the names of the entry code start
ARM64_ENTRY_CODE = ("el1h_64_sync", "el1h_64_irq", "el1h_64_fiq", "el1h_64_error")
ARM64_FTRACE_CODE = ("ftrace_caller", "ftrace_call", "ftrace_common")
WORD_MASK = (1 << 64) - 1
# The name of the modules that this script adds to drgn's list, to describe the generated code.
EXTRA_MODULE = "jitframe regions"
MODULES_FINDER = "jitframe: modules"


def fail(message: str) -> NoReturn:
    print(f"jitframe: {message}", file=sys.stderr)
    sys.exit(3)


def escape(name: bytes) -> str:
    return "".join(chr(c) if 32 < c < 127 and c != 92 else f"\\{c:03o}" for c in name) or "-"


def seconds(time: int) -> str:
    return f"{time // 10**9}.{time % 10**9:09d}" if time else "-"


class Line(NamedTuple):
    address: int
    number: int
    column: int
    file: str


def make_line(address: int, line_col: int, file: bytes) -> Line:
    return Line(address, line_col >> LINE_SHIFT, line_col % (1 << LINE_SHIFT), escape(file))


class Row(NamedTuple):
    """A struct jitframe_row: how to unwind from this offset of a region up to the next row's."""
    offset: int
    cfa: int
    bp: int
    base: int
    flags: int
    reason: int

    def return_registers(self) -> List[str]:
        return [name for flag, name in RETURN_REGISTERS.items() if self.flags & flag]

    def records(self) -> range:
        """Return the offset from the CFA of each arm64 frame record, innermost first."""
        return range(-self.cfa, self.bp + 1, 16) if self.bp else range(0)

    def describe(self, origin: int, arm64: bool) -> str:
        if not self.base:
            return f"\t+0x{self.offset:04x} unknown {REASONS[self.reason]}"
        bp = f"cfa{self.bp}" if self.bp else "same"
        text = f"\t+0x{self.offset:04x} cfa={BASES[self.base]}+{self.cfa} bp={bp}"
        places = self.return_registers() + [f"cfa{record + 8}" for record in self.records()]
        if arm64 and places:
            text += " ra=" + ",".join(places)
        if self.flags & ROW_DETOUR:
            text += f" {'copy' if self.flags & ROW_COPY else 'detour'}={origin:016x}"
        return text


@dataclass
class Region:
    start: int
    end: int
    id: int
    born: int
    origin: int
    rows: List[Row]
    kind: str
    owner: str
    filter: str
    cgroup: int
    name: str

    def describe(self) -> str:
        known = [bool(row.base) for row in self.rows
                 if row.base or REASONS[row.reason] != "not-code"]
        layout = "unknown" if not any(known) else "exact" if all(known) else "partial"
        return (f"{self.start:016x}-{self.end:016x} {self.kind:17} {layout:7} {self.id or '-':>6} "
                f"{seconds(self.born):>15} {self.owner} {self.filter} {self.cgroup or '-'} "
                f"{self.name}")


def kernel_modules(program: Program) -> Iterator[Object]:
    return iter(list_for_each_entry("struct module", program["modules"].address_of_(), "list"))


class Dump:
    """The module's data in a dump, found from the symbol jitframe_root (see docs/formats.md)."""

    def __init__(self, program: Program) -> None:
        self.program = program
        self.arm64 = program.platform.arch == drgn.Architecture.AARCH64
        root = self.find_root()
        magic, version, size, self.tree, self.history, *self.offsets = ROOT.unpack(
            program.read(root, ROOT.size))
        if magic != b"jitframe":
            fail("jitframe_root is damaged, or this vmlinux doesn't match the dump: "
                 "check the file given with -s")
        if version != ROOT_VERSION:
            fail(f"jitframe_root has format version {version}, but this script reads version "
                 f"{ROOT_VERSION}: use the script that came with the module")
        self.kept_lines = 0
        if size >= ROOT.size + ROOT_ADDITIONS.size:
            self.kept_lines, = ROOT_ADDITIONS.unpack(
                program.read(root + ROOT.size, ROOT_ADDITIONS.size))
        self.has_cgroups = size >= ROOT_SIZE_WITH_CGROUPS
        self.regions = sorted(map(self.read_region, self.nodes()), key=lambda r: r.start)

    def string(self, address: int) -> bytes:
        return bytes(Object(self.program, "char *", address).string_())

    def signature_bits(self) -> int:
        """Return the top bits, which are all set in an unsigned arm64 kernel address.

        Pointer authentication keeps its signature in these bits, so setting them removes it.
        """
        unused = re.search(rb"TCR_EL1_T1SZ\)=(\w+)", self.program["vmcoreinfo_data"].string_())
        if not unused:
            fail("the dump's vmcoreinfo lacks TCR_EL1_T1SZ, which is needed to remove "
                 "pointer-authentication signatures from return addresses")
        return WORD_MASK ^ WORD_MASK >> int(unused[1], 0)

    def find_root(self) -> int:
        """Find jitframe_root in the module's own kallsyms, which needs no debug information."""
        for module in kernel_modules(self.program):
            if module.name.string_() != b"jitframe":
                continue
            table = module.kallsyms
            data = self.program.read(table.symtab.value_(), int(table.num_symtab) * SYMBOL.size)
            for name, _, _, _, address, _ in SYMBOL.iter_unpack(data):
                if self.string(table.strtab.value_() + name) == b"jitframe_root":
                    return int(address)
        fail("jitframe wasn't loaded when this dump was made")

    def nodes(self) -> Iterator[int]:
        """Yield the address of each region in the module's latch tree.

        A latch tree has two copies, and the kernel may have crashed while changing one of them.
        The low bit of the sequence count selects the copy that is consistent.
        """
        tree = Object(self.program, "struct latch_tree_root", address=self.tree)
        copy = self.program.read_u32(tree.seq.address_) & 1
        pending, seen = [tree.tree[copy].rb_node.read_()], set()
        while pending:
            node = pending.pop()
            if node and node.value_() not in seen:
                seen.add(node.value_())
                pending += [node.rb_left.read_(), node.rb_right.read_()]
                yield node.value_() - copy * drgn.sizeof(node.type_.type)

    def filter_columns(self, address: int) -> str:
        data = self.program.read(address, FILTER.size) if address else bytes(FILTER.size)
        pid, length, use, comm = FILTER.unpack(data)
        name = escape(comm.split(b"\0")[0])
        return f"{USES[use]:7} {length or '-':>6} {pid or '-':>6} {name}"

    def lines_of(self, region: Region) -> List[Line]:
        """Return the source lines of the region's BPF program, or [] if it has none.

        They come from the kernel's struct bpf_prog.  If the program has already lost its id,
        they come from the copy that the module saved.
        """
        if region.kind != "bpf-prog" or region.owner != "jitframe":
            return []
        found = idr_find(self.program["prog_idr"].address_of_(), region.id)
        if not found:
            return dict(self.freed_lines()).get(region.id, [])
        aux = drgn.cast("struct bpf_prog *", found).aux
        lines = []
        for index in range(int(aux.nr_linfo) if aux.jited_linfo else 0):
            address, info = aux.jited_linfo[index].value_(), aux.linfo[index]
            if region.start <= address < region.end:
                file = self.string(aux.btf.strings.value_() + int(info.file_name_off))
                lines.append(make_line(address, int(info.line_col), file))
        return lines

    def freed_lines(self) -> Iterator[Tuple[int, List[Line]]]:
        """Yield the id and the source lines of each freed program whose lines the module saved."""
        node, seen = self.kept_lines, {self.kept_lines}
        while node and (node := self.program.read_u64(node)) not in seen:
            seen.add(node)
            id_, count = KEPT_LINES.unpack(self.program.read(node, KEPT_LINES.size))
            data = self.program.read(node + KEPT_LINES.size, count * LINE.size)
            files = node + KEPT_LINES.size + len(data)
            yield id_, [make_line(address, place, self.string(files + file))
                        for address, place, file in LINE.iter_unpack(data)]

    def source_lines(self) -> Iterator[str]:
        """Yield the text of debugfs's lines file, then loaded programs' lines in that format."""
        yield "# id address line column file"
        living = ((region.id, self.lines_of(region)) for region in self.regions)
        for id_, lines in itertools.chain(self.freed_lines(), living):
            for line in lines:
                yield f"{id_} {line.address:016x} {line.number} {line.column} {line.file}"

    def read_region(self, address: int) -> Region:
        program = self.program
        start, size, id_, born, origin, count, rows, _, owner = (
            address + offset for offset in self.offsets)
        data = program.read(rows, program.read_u16(count) * ROW.size)
        kind = self.string(rows + len(data))
        start = program.read_u64(start)
        module = Object(program, "struct module *", address=owner)
        owner_name = escape(module.name.string_()) if module else "kernel"
        name = self.string(rows + len(data) + len(kind) + 1)
        has_filter = self.kept_lines and kind == b"bpf-classic" and owner_name == "jitframe"
        after_name = rows + len(data) + len(kind) + len(name) + 2
        filter_ = -(-after_name // 4) * 4 if has_filter else 0
        cgroup = program.read_u64(filter_ + FILTER.size) if filter_ and self.has_cgroups else 0
        return Region(start, start + program.read_u32(size), program.read_u32(id_),
                      program.read_u64(born), program.read_u64(origin),
                      [Row(*row) for row in ROW.iter_unpack(data)], escape(kind),
                      owner_name, self.filter_columns(filter_), cgroup, escape(name))

    def region_lines(self, with_rows: bool) -> Iterator[str]:
        yield "# start-end kind layout id born owner use length pid comm cgroup name"
        if with_rows and self.arm64:
            yield f"# cpu aarch64 {self.signature_bits():016x}"
        for region in self.regions:
            yield region.describe()
            if with_rows:
                yield from (row.describe(region.origin, self.arm64) for row in region.rows)

    def history_lines(self) -> Iterator[str]:
        array, size, deaths = struct.unpack("<3Q", self.program.read(self.history, 24))
        yield "# start-end kind id born died use length pid comm name"
        dead = DEAD_REGION.iter_unpack(
            self.program.read(array, min(size, deaths) * DEAD_REGION.size))
        filters = self.program.read_u64(self.history + 24) if self.kept_lines else 0
        for index, fields in sorted(enumerate(dead), key=lambda each: int(each[1][2])):
            start, born, died, length, id_, _, kind, name = fields
            kind, name = (escape(text.split(b"\0")[0]) for text in (kind, name))
            yield (f"{start:016x}-{start + length:016x} {kind:17} {id_ or '-':>6} "
                   f"{seconds(born):>15} {seconds(died):>15} "
                   f"{self.filter_columns(filters and filters + index * FILTER.size)} {name}")


def panicked_task(program: Program) -> Object:
    cpu = int(program["panic_cpu"].counter)
    if cpu < 0:
        return drgn.NULL(program, "struct task_struct *")
    address = program["runqueues"].address_ + int(program["__per_cpu_offset"][cpu])
    return Object(program, "struct rq", address=address & WORD_MASK).curr


def choose_task(program: Program, pid: Optional[int]) -> Object:
    if pid is not None:
        return find_task(program, pid) or fail(f"the dump has no task {pid}")
    return panicked_task(program) or fail("the kernel hadn't panicked: name a task by its PID")


def save(dump: Dump, directory: str) -> None:
    texts = {"layouts": list(dump.region_lines(True)), "history": list(dump.history_lines()),
             "lines": list(dump.source_lines())}
    os.mkdir(directory, 0o700)
    for name, lines in texts.items():
        with open(os.path.join(directory, name), "w", encoding="ascii") as file:
            print(*lines, sep="\n", file=file)


def run_jitframe(*arguments: str) -> bytes:
    """Run the jitframe command and return its output.  The command prints its own errors."""
    if not shutil.which("jitframe"):
        fail("'bt' and 'load' need the jitframe command: install it, or add its directory to PATH")
    done = subprocess.run(["jitframe", *arguments], stdout=subprocess.PIPE, check=False)
    if done.returncode:
        fail("the jitframe command couldn't export the regions")
    return done.stdout


def ranges_between_modules(program: Program, export: str) -> Iterator[Tuple[int, int]]:
    """Yield the fewest address ranges that cover the export's regions and no compiled code.

    drgn gives each address to one module.  If a range of ours covered a kernel module that lies
    between two regions, drgn would lose that module's names and unwind data.
    """
    from drgn.helpers.linux.module import module_address_regions

    compiled = sorted([program.symbol("_stext").address] +
                      [start for module in kernel_modules(program)
                       for start, _ in module_address_regions(module)])
    regions = [(int(region["start"], 16), int(region["end"], 16))
               for region in json.loads(run_jitframe("--json", "--from", export, "list"))]
    for _, group in itertools.groupby(regions, lambda each: bisect.bisect(compiled, each[0])):
        run = list(group)
        yield run[0][0], run[-1][1]


def at_function_entry(program: Program, pc: int, x29: int, x30: int, sp: int) -> Optional[Object]:
    """Return a pt_regs for an arm64 function that hasn't pushed its frame record yet.

    At such a `pc`, the return address is only in `x30`.  If drgn has no call-frame information
    for `pc`, drgn follows the frame record at `x29` and skips the caller.  Return None then.
    """
    pt_regs = program.type("struct pt_regs")
    data = struct.pack("<232x4Q", x29, x30, sp, pc).ljust(drgn.sizeof(pt_regs), b"\0")
    start = Object.from_bytes_(program, pt_regs, data)
    callers = (frame.pc for frame in program.stack_trace(start) if not frame.interrupted)
    return start if next(callers, None) == x30 else None


def follows_frame_records(program: Program) -> bool:
    """Does drgn unwind this vmlinux by arm64's frame records, for lack of call-frame information?

    With CONFIG_UNWIND_TABLES, vmlinux has its call-frame information in .eh_frame, and drgn
    doesn't read that section of a vmlinux given by -s.  To find out, ask drgn to unwind from the
    first instruction of schedule() to a made-up return address, 4.
    """
    return (program.platform.arch == drgn.Architecture.AARCH64 and
            at_function_entry(program, program.symbol("schedule").address, 0, 4, 0) is None)


def leave_traced_callers_to_drgn(dump: Dump) -> None:
    """Mark as unknown each row that has a frame record for the caller of a traced function.

    A BPF trampoline on arm64 pushes one frame record for the traced function and one for that
    function's caller.  An export's unwind rule pops both, and puts the caller's address in x30.
    When follows_frame_records() is true, drgn ignores x30 and would lose the caller.  An unknown
    row gets no unwind rule, so drgn follows both frame records by itself.
    """
    for region in dump.regions:
        for index, row in enumerate(region.rows):
            if row.records() and len(row.records()) + len(row.return_registers()) > 1:
                region.rows[index] = Row(row.offset, 0, 0, 0, 0, REASONS.index("unspecified"))


def load(program: Program) -> None:
    """Give drgn the names, the source lines and the unwind rows of all regions, as an export."""
    if not hasattr(program, "extra_module"):
        fail("'bt' and 'load' need drgn 0.0.31 or later: upgrade drgn, or use 'save' and gdb")
    with tempfile.TemporaryDirectory() as directory:
        export, copies = (os.path.join(directory, name) for name in ("regions.elf", "copies"))
        by_records = follows_frame_records(program)
        if program.flags & drgn.ProgramFlags.IS_LIVE and not by_records:
            run_jitframe("export", export)
        else:
            dump = Dump(program)
            if by_records:
                leave_traced_callers_to_drgn(dump)
            save(dump, copies)
            run_jitframe("--from", copies, "export", export)

        # drgn can't remove the modules of an earlier load(), so take their addresses away.
        earlier = [module for module in program.modules() if module.name == EXTRA_MODULE]
        for module in earlier:
            module.address_range = (0, 0)
        # An export has no program headers, so drgn doesn't shift it to the start of the range.
        for number, addresses in enumerate(ranges_between_modules(program, export), len(earlier)):
            module = program.extra_module(EXTRA_MODULE, number, create=True)
            module.address_range = addresses
            module.try_file(export, force=True)


def saved_registers(program: Program, frame: drgn.StackFrame) -> Optional[Object]:
    """Return a pt_regs from which to restart drgn after `frame`, or None if drgn needs no help.

    On x86-64 without ORC, an exception's entry code sets rbp to the address of the pt_regs plus
    1.  drgn takes that for a frame pointer and gets lost.  On arm64, drgn follows the frame
    records of the entry code and of ftrace_caller, but then lacks the sp and the x30 that
    the next function's call-frame information refers to.
    """
    registers = frame.registers()
    # If the CPU stopped inside the arm64 assembly code, that code may not have set x29 yet.
    has_record = "x29" in registers and not frame.interrupted
    if has_record and frame.name in ARM64_ENTRY_CODE:
        record = drgn.offsetof(program.type("struct pt_regs"), "stackframe")
        return Object(program, "struct pt_regs", address=registers["x29"] - record)
    if has_record and frame.name in ARM64_FTRACE_CODE:
        # ftrace_caller pushes two frame records.  x29 points to the record with the address in
        # the traced function, which links to the record with that function's return address.
        second, traced = struct.unpack("<2Q", program.read(registers["x29"], 16))
        x29, x30 = struct.unpack("<2Q", program.read(second, 16))
        return at_function_entry(program, traced, x29, x30, second + 16)
    if (registers.get("rbp", 0) & 1 and frame.name.startswith(X86_ENTRY_CODE)
            and not program.symbols("__start_orc_unwind")):
        return Object(program, "struct pt_regs", address=registers["rbp"] - 1)
    return None


def frames_from(program: Program, start: Object) -> Iterator[str]:
    """Yield the frames that drgn finds from a task or a struct pt_regs, without their numbers."""
    trace = program.stack_trace(start)
    for frame, text in zip(trace, str(trace).splitlines()):
        yield text.split(maxsplit=1)[1]
        saved = saved_registers(program, frame)
        if saved is not None:
            # On x86-64 the low bits of cs are the privilege level, which is 0 in the kernel.
            if not (saved.type_.has_member("cs") and saved.cs & 3):
                yield from frames_from(program, saved)
            return


def print_backtrace(program: Program, pid: Optional[int]) -> None:
    task = choose_task(program, pid)
    load(program)
    # Name the frames of modules for which drgn has found no debug information.
    from drgn.helpers.linux.kallsyms import load_module_kallsyms
    if MODULES_FINDER not in program.registered_symbol_finders():
        program.register_symbol_finder(MODULES_FINDER, load_module_kallsyms(program),
                                       enable_index=-1)
    print(f"Task {int(task.pid)} ({escape(task.comm.string_())}):")
    for number, text in enumerate(frames_from(program, task)):
        print(f"#{number:<2} {text}")


def main(program: Program) -> None:
    parser = argparse.ArgumentParser(prog="jitframe_drgn.py", description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    commands = parser.add_subparsers(dest="command", required=True)
    for name in ("regions", "layouts", "history"):
        commands.add_parser(name, help=f"print the module's debugfs file '{name}' from the dump")
    commands.add_parser("bt", help="print the backtrace of a task (default: the one that panicked)"
                        ).add_argument("pid", type=int, nargs="?")
    commands.add_parser("load", help="give the regions to this drgn session, for stack_trace()")
    commands.add_parser("save", help="save the regions in a new directory, for 'jitframe --from'"
                        ).add_argument("directory")
    args = parser.parse_args()

    try:
        if args.command == "bt":
            print_backtrace(program, args.pid)
        elif args.command == "load":
            load(program)
        elif args.command == "save":
            save(Dump(program), args.directory)
        elif args.command == "history":
            print(*Dump(program).history_lines(), sep="\n")
        else:
            print(*Dump(program).region_lines(args.command == "layouts"), sep="\n")
    except FaultError as error:
        fail(f"the dump doesn't include memory that this script must read ({error})")
    except LookupError as error:
        # If vmlinux's debug information is missing, drgn says "could not find" a type or a
        # variable.  Other LookupErrors, as when the dump lacks a CPU's registers, get no hint.
        if "could not find" not in str(error):
            fail(str(error))
        fail(f"{error}: give drgn this kernel's vmlinux, with debug information, by -s")
    except (OSError, ValueError) as error:
        fail(str(error))


if __name__ == "__main__":
    if "prog" not in globals():
        fail("run this through drgn: drgn -c VMCORE -s VMLINUX jitframe_drgn.py COMMAND")
    try:
        main(globals()["prog"])
    except SystemExit as stop:
        # Under execscript(), SystemExit would end the user's interactive session.
        if not any(caller.function == "execscript" for caller in inspect.stack()):
            raise
        if stop.code:
            raise RuntimeError("jitframe_drgn.py failed, for the reason above") from None
