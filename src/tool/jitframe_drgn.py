# SPDX-License-Identifier: GPL-2.0
"""Read jitframe's regions and history out of a memory dump, and unwind through them.

    drgn -c VMCORE -s VMLINUX jitframe_drgn.py COMMAND

A region is a range of generated code, such as a BPF program, and the history lists the regions
that have been freed.  The script needs debug information for vmlinux, but not for any module.
"""

import argparse
import bisect
import itertools
import os
import re
import struct
import sys
from dataclasses import dataclass, field
from typing import Dict, Iterator, List, NamedTuple, NoReturn, Optional, Tuple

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
REGION_AT_ENTRY = 8
KERNEL_SPACE = 1 << 63
WORD_MASK = (1 << 64) - 1
MAX_FRAMES = 1024
TRACING_SITE_END = 9  # a function has no frame until after its endbr64 and __fentry__ call
REGISTERS = ("ip", "sp", "bp", "ax", "dx", "di", "r10", "r13")

LANDING_PAD = 0xd503245f  # arm64's "bti c"
SAVE_LINK = 0xaa1e03e9  # "mov x9, x30", before a function's tracing site

# The meaning of orc_entry.sp_reg.  Kernels use one of two numberings of ORC_REG_*, so the outer key
# is the value of ORC_REG_SP, which null_orc_entry reveals.  "*" marks the _INDIRECT variants.
ORC_BASES = {
    5: {2: "dx", 3: "di", 4: "bp", 5: "sp", 6: "r10", 7: "r13", 8: "*bp", 9: "*sp"},
    3: {1: "ax", 2: "dx", 3: "sp", 4: "bp", 5: "di", 6: "r10", 7: "r13", 9: "*sp", 10: "*bp"},
}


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

    def describe(self, origin: int, arm64: bool) -> str:
        if not self.base:
            return f"\t+0x{self.offset:04x} unknown {REASONS[self.reason]}"
        bp = f"cfa{self.bp}" if self.bp else "same"
        text = f"\t+0x{self.offset:04x} cfa={BASES[self.base]}+{self.cfa} bp={bp}"
        records = range(-self.cfa, self.bp + 1, 16) if self.bp else ()
        places = self.return_registers() + [f"cfa{record + 8}" for record in records]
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
    flags: int
    rows: List[Row]
    kind: str
    owner: str
    filter: str
    name: str

    def describe(self) -> str:
        known = [bool(row.base) for row in self.rows
                 if row.base or REASONS[row.reason] != "not-code"]
        layout = "unknown" if not any(known) else "exact" if all(known) else "partial"
        return (f"{self.start:016x}-{self.end:016x} {self.kind:17} {layout:7} {self.id or '-':>6} "
                f"{seconds(self.born):>15} {self.owner} {self.filter} {self.name}")

    def known_row_at(self, address: int) -> Row:
        row = [row for row in self.rows if row.offset <= address - self.start][-1]
        if not row.base:
            raise LookupError(f"the layout is unknown here ({REASONS[row.reason]})")
        return row


class Module:
    """A loaded module.  Its symbols come from module->kallsyms, so it needs no debug info."""

    def __init__(self, module: Object) -> None:
        self.object = module
        self.name = escape(module.name.string_())

    def symbols(self) -> Iterator[Tuple[int, int, int]]:
        """Yield each symbol's address, its size, and the address of its name."""
        table = self.object.kallsyms
        data = table.prog_.read(table.symtab.value_(), int(table.num_symtab) * SYMBOL.size)
        strings = table.strtab.value_()
        for name, _, _, _, address, size in SYMBOL.iter_unpack(data):
            yield address, size, strings + name


class Dump:
    """The module's data in a dump, found from the symbol jitframe_root (see docs/formats.md)."""

    def __init__(self, program: Program) -> None:
        self.program = program
        self.arm64 = program.platform.arch == drgn.Architecture.AARCH64
        self.modules = [Module(module) for module in list_for_each_entry(
            "struct module", program["modules"].address_of_(), "list")]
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
        for module in self.modules:
            if module.name == "jitframe":
                for address, _, name in module.symbols():
                    if self.string(name) == b"jitframe_root":
                        return address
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
        start, size, id_, born, origin, count, rows, flags, owner = (
            address + offset for offset in self.offsets)
        data = program.read(rows, program.read_u16(count) * ROW.size)
        kind = self.string(rows + len(data))
        start = program.read_u64(start)
        module = Object(program, "struct module *", address=owner)
        owner_name = escape(module.name.string_()) if module else "kernel"
        name = self.string(rows + len(data) + len(kind) + 1)
        has_filter = self.kept_lines and kind == b"bpf-classic" and owner_name == "jitframe"
        after_name = rows + len(data) + len(kind) + len(name) + 2
        return Region(start, start + program.read_u32(size), program.read_u32(id_),
                      program.read_u64(born), program.read_u64(origin), program.read_u8(flags),
                      [Row(*row) for row in ROW.iter_unpack(data)], escape(kind),
                      owner_name, self.filter_columns(-(-after_name // 4) * 4 if has_filter else 0),
                      escape(name))

    def region_at(self, address: int) -> Optional[Region]:
        return next((r for r in self.regions if r.start <= address < r.end), None)

    def region_lines(self, with_rows: bool) -> Iterator[str]:
        yield "# start-end kind layout id born owner use length pid comm name"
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


class Function(NamedTuple):
    start: int
    name: str
    origin: str


@dataclass
class Frame:
    registers: Dict[str, int]
    exact: bool  # ip is the next instruction to run, and not a return address
    # A trampoline returns to ip, so the traced function may not have set up its frame yet.
    at_entry: bool = False
    # On arm64: return addresses found in registers, to report before following bp.
    callers: List[int] = field(default_factory=list)

    @property
    def place(self) -> int:
        """Return the address to look up: ip, or for a return address the call before it."""
        return self.registers["ip"] - (not self.exact)


class Unwinder:
    """Unwinds generated code by jitframe's rows, and compiled code as the kernel would.

    We can't use drgn's own unwinder: there is no way to give it the rows, and it may not
    understand this kernel's ORC format.
    """

    def __init__(self, dump: Dump) -> None:
        self.dump = dump
        self.program = dump.program

    def first_frame(self, task: Object) -> Frame:
        raise NotImplementedError

    def step(self, frame: Frame) -> Frame:
        raise NotImplementedError

    def word(self, address: int) -> int:
        return int(self.program.read_u64(address & WORD_MASK))

    def function_at(self, address: int) -> Optional[Function]:
        region = self.dump.region_at(address)
        if region:
            return Function(region.start, region.name, f" [{region.kind}]")
        for module in self.dump.modules:
            for start, size, name in module.symbols():
                if start <= address < start + size:
                    return Function(start, escape(self.dump.string(name)), f" [{module.name}]")
        try:
            symbol = self.program.symbol(address)
        except LookupError:
            return None
        return Function(symbol.address, symbol.name, "")

    def name(self, frame: Frame) -> str:
        function = self.function_at(frame.place)
        if not function:
            return "?"
        return f"{function.name}+{frame.registers['ip'] - function.start:#x}{function.origin}"

    def source(self, frame: Frame) -> str:
        region = self.dump.region_at(frame.place)
        lines = [line for line in self.dump.lines_of(region)
                 if region.start <= line.address <= frame.place] if region else []
        return f" at {lines[-1].file}:{lines[-1].number}" if lines and lines[-1].number else ""

    def backtrace(self, task: Object) -> Iterator[str]:
        frame = self.first_frame(task)
        yield f"Task {int(task.pid)} ({escape(task.comm.string_())}):"
        for number in range(MAX_FRAMES):
            if frame.registers["ip"] < KERNEL_SPACE:
                return
            yield f"#{number:<3}{frame.registers['ip']:016x} {self.name(frame)}{self.source(frame)}"
            try:
                frame = self.step(frame)
            except (LookupError, FaultError) as error:
                yield f"(the trace ends: {error})"
                return
        yield f"(the trace is cut at {MAX_FRAMES} frames)"


class X86Unwinder(Unwinder):
    def __init__(self, dump: Dump) -> None:
        super().__init__(dump)
        program = dump.program
        self.tables: List[Tuple[int, Object, int]] = []
        try:
            self.call = program["null_orc_entry"]
        except KeyError:
            return
        first, last = (program.symbol(f"__{end}_orc_unwind_ip").address
                       for end in ("start", "stop"))
        entries = Object(program, "struct orc_entry *",
                         program.symbol("__start_orc_unwind").address)
        self.tables.append((first, entries, (last - first) // 4))
        for module in dump.modules:
            arch = module.object.arch
            self.tables.append((arch.orc_unwind_ip.value_(), arch.orc_unwind, int(arch.num_orcs)))

    def saved_registers(self, address: int) -> Frame:
        regs = Object(self.program, "struct pt_regs", address=address)
        return Frame({name: int(regs.member_(name)) for name in REGISTERS}, True)

    def step_by_row(self, frame: Frame, region: Region) -> Frame:
        row = region.known_row_at(frame.place)
        cfa = frame.registers[BASES[row.base]] + row.cfa
        bp = self.word(cfa + row.bp) if row.bp else frame.registers["bp"]
        at_entry = bool(region.flags & REGION_AT_ENTRY)
        if not row.flags & ROW_DETOUR:
            ip = self.word(cfa - 8)
            # A trampoline can return to the first byte of a live patch's function.
            function = self.function_at(ip) if at_entry else None
            exact = function is not None and function.start == ip
        else:
            ip, exact = region.origin, True
            if row.flags & ROW_COPY:
                ip += frame.registers["ip"] - region.start - row.offset
        return Frame({"ip": ip, "sp": cfa, "bp": bp}, exact, at_entry)

    def find_orc(self, address: int) -> Object:
        for ips, entries, count in self.tables:
            def ip_of(index: int) -> int:
                at = ips + 4 * index
                return at + int.from_bytes(self.program.read(at, 4), "little", signed=True)

            # An entry with sp_reg 0 (ORC_REG_UNDEFINED) marks the end of the code that this
            # table covers, so the address may belong to another module's table.
            index = bisect.bisect_right(range(count), address, key=ip_of) - 1
            if index >= 0 and int(entries[index].sp_reg):
                return entries[index]
        raise LookupError("there is no unwind data here")

    def step_by_orc(self, frame: Frame) -> Frame:
        orc, registers = self.find_orc(frame.place), frame.registers
        base, offset = ORC_BASES[int(self.call.sp_reg)][int(orc.sp_reg)], int(orc.sp_offset)
        if base == "*sp":
            sp = self.word(registers["sp"]) + offset
        elif base == "*bp":
            sp = self.word(registers["bp"] + offset)
        else:
            sp = registers[base] + offset

        kind = int(orc.type) - int(self.call.type)
        if kind == 0:
            caller = Frame({"ip": self.word(sp - 8), "sp": sp, "bp": registers["bp"]}, False)
        elif kind == 1:
            caller = self.saved_registers(sp)
        else:
            caller = Frame({**registers, "ip": self.word(sp), "sp": self.word(sp + 24)}, True)
        if int(orc.bp_reg):
            from_bp = ORC_BASES[int(self.call.sp_reg)].get(int(orc.bp_reg)) == "bp"
            caller.registers["bp"] = self.word((registers["bp"] if from_bp else sp) +
                                               int(orc.bp_offset))
        return caller

    def step_by_frame_pointer(self, frame: Frame) -> Frame:
        ip, sp, bp = (frame.registers[name] for name in ("ip", "sp", "bp"))
        function = self.function_at(frame.place)
        if (frame.exact or frame.at_entry) and function and ip - function.start <= TRACING_SITE_END:
            return Frame({"ip": self.word(sp), "sp": sp + 8, "bp": bp}, False)
        if not bp:
            # The kernel's entry code clears rbp, so this is the stack's last frame.
            return Frame({"ip": 0}, False)
        if bp & 1:
            return self.saved_registers(bp - 1)
        return Frame({"ip": self.word(bp + 8), "sp": bp + 16, "bp": self.word(bp)}, False)

    def step(self, frame: Frame) -> Frame:
        region = self.dump.region_at(frame.place)
        if region:
            return self.step_by_row(frame, region)
        return self.step_by_orc(frame) if self.tables else self.step_by_frame_pointer(frame)

    def at_oops(self) -> Optional[Frame]:
        """Return the registers of the first oops, or None if they can't be used.

        The kernel keeps a copy in exec_summary_regs.  Use it only if the exception's own pt_regs
        are still on the stack, which shows that the task hasn't run on since.
        """
        oops = self.program["exec_summary_regs"]
        if not self.program["die_counter"]:
            return None
        frame = self.saved_registers((int(oops.sp) & ~15) - drgn.sizeof(oops))
        return frame if frame == self.saved_registers(oops.address_) else None

    def first_frame(self, task: Object) -> Frame:
        known = self.program.stack_trace(task)[0].registers()
        if not task.on_cpu or "rax" in known:
            return Frame({name: known[key] for name in REGISTERS
                          for key in (name, "r" + name) if key in known}, bool(task.on_cpu))
        # The task was running, but drgn found no registers for its CPU.  It returned the stale
        # registers from the task's last context switch, so try those of the oops instead.
        frame = self.at_oops() if task == panicked_task(self.program) else None
        return frame or fail_without_registers(task)


class Arm64Unwinder(Unwinder):
    """Follows the x29 frame records, and adds callers that interrupted code had in registers."""

    def __init__(self, dump: Dump) -> None:
        super().__init__(dump)
        self.signature_bits = dump.signature_bits()
        self.entry_code = range(*(dump.program.symbol(name).address
                                  for name in ("el1h_64_sync", "el0t_64_sync")))

    def interrupted(self, ip: int, x: List[int]) -> Frame:
        return Frame({"ip": ip, "bp": x[29], **{f"x{n}": x[n] for n in (9, 10, 30)}}, True)

    def first_frame(self, task: Object) -> Frame:
        if not task.on_cpu:
            context = task.thread.cpu_context
            return Frame({"ip": int(context.pc), "bp": int(context.fp)}, False)
        frame = self.program.stack_trace(task)[0]
        if "x0" not in frame.registers():
            fail_without_registers(task)
        return self.interrupted(frame.pc, [frame.register(f"x{n}") for n in range(31)])

    def is_at_entry(self, ip: int) -> bool:
        function = self.function_at(ip)
        if not function:
            return False
        first, second = struct.unpack("<2I", self.program.read(function.start, 8))
        if first == LANDING_PAD and second == SAVE_LINK:
            return ip - function.start <= 8
        return ip - function.start <= (4 if first == SAVE_LINK else 0)

    def step(self, frame: Frame) -> Frame:
        ip, bp = frame.registers["ip"], frame.registers["bp"]
        callers, region = frame.callers, self.dump.region_at(frame.place)
        names = ["x30"] if frame.exact and not region and self.is_at_entry(ip) else []
        if frame.exact and region:
            row = region.known_row_at(ip)
            names = row.return_registers()
            if row.flags & ROW_DETOUR:
                ip = region.origin + (ip - region.start - row.offset if row.flags & ROW_COPY else 0)
                return Frame({**frame.registers, "ip": ip}, True)
        if names:
            # If the ftrace call site was patched to a jump instead of a call, two registers
            # hold the same return address.  Report that caller only once.
            callers = list(dict.fromkeys(frame.registers[name] | self.signature_bits
                                         for name in names))
        if callers:
            return Frame({"ip": callers[0], "bp": bp}, False, callers=callers[1:])

        if not frame.exact and ip in self.entry_code:
            regs = drgn.container_of(Object(self.program, "void *", bp), "struct pt_regs",
                                     "stackframe")
            return self.interrupted(int(regs.pc), regs.regs.value_())
        # The stack's last frame record holds zeros, which ends the trace.
        ip = self.word(bp + 8) if bp else 0
        return Frame({"ip": ip and ip | self.signature_bits, "bp": bp and self.word(bp)}, False)


def fail_without_registers(task: Object) -> NoReturn:
    fail(f"task {int(task.pid)} was running, and drgn finds no registers for it in this dump: "
         "try a dump from kdump")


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


def main(program: Program) -> None:
    parser = argparse.ArgumentParser(prog="jitframe_drgn.py", description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    commands = parser.add_subparsers(dest="command", required=True)
    for name in ("regions", "layouts", "history"):
        commands.add_parser(name, help=f"print the module's debugfs file '{name}' from the dump")
    commands.add_parser("bt", help="print the backtrace of a task (default: the one that panicked)"
                        ).add_argument("pid", type=int, nargs="?")
    commands.add_parser("save", help="save the regions in a new directory, for 'jitframe --from'"
                        ).add_argument("directory")
    args = parser.parse_args()

    try:
        dump = Dump(program)
        if args.command == "save":
            save(dump, args.directory)
            return
        if args.command == "bt":
            unwinder = Arm64Unwinder(dump) if dump.arm64 else X86Unwinder(dump)
            lines = unwinder.backtrace(choose_task(program, args.pid))
        elif args.command == "history":
            lines = dump.history_lines()
        else:
            lines = dump.region_lines(args.command == "layouts")
        for line in lines:
            print(line)
    except FaultError as error:
        fail(f"the dump doesn't include memory that this script must read ({error})")
    except LookupError as error:
        fail(f"{error}: give drgn this kernel's vmlinux, with debug information, by -s")
    except (OSError, ValueError) as error:
        fail(str(error))


if __name__ == "__main__":
    if "prog" not in globals():
        fail("run this through drgn: drgn -c VMCORE -s VMLINUX jitframe_drgn.py COMMAND")
    main(globals()["prog"])
