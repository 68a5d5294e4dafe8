#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""resolve_stacks.py TOOL EXPORT SEED [TEXTS]: check that resolve never gives a wrong line alone.

The stacks below are call chains that Linux really has, through the programs in EXPORT.  For each
frame we know whether it was interrupted or made a call, and so which source line is right.  Each
stack is printed in every format, in both orders, and then gets random prefixes, quoting, changed
blanks and wrapping.  Every answer must have the right line.  It may have a second line as well.
A frame may go without an answer only if wrapping has broken it, and a prefix must change nothing.
"""

import collections
import json
import quopri
import random
import re
import subprocess
import sys
import textwrap
import zlib

tool, export, seed = sys.argv[1:4]
TEXTS = int(sys.argv[4]) if len(sys.argv) > 4 else 520
random.seed(seed)

Frame = collections.namedtuple("Frame", "name offset size address interrupted")


def ask(*arguments):
    return json.loads(subprocess.check_output([tool, "--json", "--from", export, *arguments]))


REGIONS = {re.sub(r"^bpf_prog_[0-9a-f]{16}_|_[0-9]+$", "", each["name"]): each
           for each in ask("list")}


def frame(text):
    """Make a frame from "name+offset".  A leading "!" says that the frame was interrupted."""
    name, offset = text.lstrip("!").split("+")
    offset = int(offset, 16)
    if name not in REGIONS:
        start = 0xffffffff81000000 + (zlib.crc32(name.encode()) & 0xfff000)
        return Frame(name, offset, offset + 0x31, start + offset, text[0] == "!")
    start, end = (int(REGIONS[name][key], 16) for key in ("start", "end"))
    return Frame(REGIONS[name]["name"], offset, end - start, start + offset, text[0] == "!")


# At these offsets a call returns and a new source line starts.  The lines are from the sources of
# the programs: first the line of the call, and then the line of the instruction itself.
PLACES = {
    frame("on_exit+0x2c").address: ("common.h:23", "common.h:24"),
    frame("calls+0x27").address: ("progs.bpf.c:19", "progs.bpf.c:21"),
}

X86 = {
    "syscall": "x64_sys_call+0x1b3 do_syscall_64+0x82 entry_SYSCALL_64_after_hwframe+0x76",
    "thread": "process_one_work+0x174 worker_thread+0x256 kthread+0xd2 ret_from_fork+0x34",
    "interrupt": "hrtimer_interrupt+0xfa __sysvec_apic_timer_interrupt+0x55 "
                 "sysvec_apic_timer_interrupt+0x6e asm_sysvec_apic_timer_interrupt+0x1a",
    "fault": "page_fault_oops+0x15a exc_page_fault+0x71 asm_exc_page_fault+0x26",
}
ARM64 = {
    "syscall": "invoke_syscall+0x6c do_el0_svc+0x24 el0_svc+0x30 el0t_64_sync_handler+0x120 "
               "el0t_64_sync+0x190",
    "thread": X86["thread"],
    "interrupt": "hrtimer_interrupt+0xec el1_interrupt+0x34 el1h_64_irq_handler+0x18 "
                 "el1h_64_irq+0x6c",
    "fault": "do_mem_abort+0x48 el1h_64_sync_handler+0xd8 el1h_64_sync+0x64",
}
TC = "calls+0x27 cls_bpf_classify+0x9d tc_run+0x70 __dev_queue_xmit+0x5c1"
FEXIT = "on_exit+0x2c bpf_trampoline+0x7c do_getpgid+0x5"
# Innermost first.  A stack has each of the two programs at most once.
STACKS = [
    f"bpf_get_current_comm+0x9 {FEXIT} {{syscall}}",
    f"bpf_ktime_get_ns+0x4 {TC} {{thread}}",
    f"{FEXIT} {{syscall}}",
    f"{TC} {{thread}}",
    f"{{interrupt}} !{FEXIT} {{syscall}}",
    f"{{fault}} !{TC} {{syscall}}",
    f"{{interrupt}} !bpf_get_current_comm+0x9 {FEXIT} {{syscall}}",
    f"on_exit+0x2c bpf_trampoline+0x7c {{interrupt}} !{TC} {{thread}}",
    f"bpf_ktime_get_ns+0x4 {TC} handle_softirqs+0xd4 {{interrupt}} !{FEXIT} {{syscall}}",
]


def full(each):
    return f"{each.name}+{each.offset:#x}/{each.size:#x}"


def short(each):
    return f"{each.name}+{each.offset:#x}"


def is_generated(each):
    return each.name.startswith(("bpf_prog_", "bpf_trampoline_"))


def x86_oops(stack):
    """Each interrupted frame has a RIP line.  The first may be repeated after "?"."""
    def registers(each):
        return [f"RIP: 0010:{full(each)}", "RSP: 0018:ffffc90000003d10 EFLAGS: 00010246",
                "R10: ffffc900000d89d0 R11: 7412a8d403606642 R12: 0000000000004086",
                "R13: 0000000000005a62 R14: ffff88810b96c200 R15: 0000000000005a62"]

    guesses = [" ? __die+0x23/0x70", " ? asm_exc_page_fault+0x26/0x30", f" ? {full(stack[0])}"]
    lines = registers(stack[0]) + ["Call Trace:", " <TASK>"] + guesses[:random.choice([0, 3])]
    for each in stack[1:]:
        lines += registers(each) if each.interrupted else [f" {full(each)}"]
    warning = f"WARNING: CPU: 0 PID: 412 at net/core/dev.c:4410 {full(stack[0])}"
    return [warning], lines, [" </TASK>"]


def arm64_oops(stack):
    mark = random.choice(["", " (P)"])
    return ([], [f"pc : {full(stack[0])}", "sp : ffff800080003d10", "Call trace:"] +
            [f" {full(each)}{mark if each.interrupted else ''}" for each in stack], [])


def perf(stack):
    def label(each):
        if is_generated(each) and not named:
            return "[unknown] ([unknown])"
        return f"{short(each)} ([kernel.kallsyms])"

    named = random.random() < 0.5
    return (["shop   412 [000]    41.300100:    1001001 cpu-clock: "],
            [f"\t{each.address:x} {label(each)}" for each in stack], [""])


def gdb(stack):
    return [], [f"#{index:<2} {each.address:#x} in {'??' if is_generated(each) else each.name} ()"
                for index, each in enumerate(stack)], []


def crash(stack):
    return [], [f"{'#' + str(index):>3} [ffffc90000003d10] {each.name} at {each.address:x}"
                for index, each in enumerate(stack)], []


def listing(title, form, end):
    return lambda stack: (title, [form(each) for each in stack], end)


# Each format is a function that returns the lines before, of and after a stack.  The second item
# says whether the first frame was interrupted, or None if the tool prints stacks of both sorts.
FORMATS = {
    "x86 oops": (x86_oops, True),
    "arm64 oops": (arm64_oops, True),
    "perf": (perf, True),
    "gdb": (gdb, True),
    "crash": (crash, True),
    "drgn": (lambda stack: ([], [f"#{index:<2} {full(each)}" for index, each in enumerate(stack)],
                            []), True),
    "/proc/PID/stack": (listing([], lambda each: f"[<0>] {full(each)}", []), False),
    "ftrace": (listing(["  shop-412  [000] .....  41.300100: <stack trace>"],
                       lambda each: f" => {full(each)}", []), False),
    "sched_ext": (listing(["Backtrace:"], lambda each: f"  {full(each)}", []), False),
    "bpftrace": (listing(["@["], lambda each: f"    {each.name}+{each.offset}", ["]: 3"]), None),
    "bcc": (listing([], lambda each: f"  {short(each)}", ["    3", ""]), None),
    "retsnoop": (listing(["09:10:11.100200 -> 09:10:11.100290 TID/PID 412/412 (shop/shop):", ""],
                         lambda each: " " * 20 + short(each), [""]), None),
    "folded": (None, True),
}

PREFIXES = [
    lambda n: "",
    lambda n: f"[   41.{300100 + 7 * n}] ",
    lambda n: f"[   41.{300100 + 7 * n}][  T412] ",
    lambda n: f"Mar  2 09:10:{11 + n // 9} box kernel: ",
    lambda n: f"Mar  2 09:10:11 box kernel: [   41.{300100 + n}] ",
    lambda n: f"4,{998 + n},{41300100 + n},-;",
    lambda n: f"2026-03-02T09:10:{11 + n // 9}+0100 box scx_loader[700]: ",
    lambda n: f"2026-03-02T09:10:11.{100200300 + n}Z stdout F ",
    lambda n: "agent-1  | ",
    lambda n: f"node7/console.log:{98 + n}:",
    lambda n: "# ",
]
QUOTES = ["", "", "> ", "> > ", ">> "]
BLANKS = [str] * 3 + [
    str.expandtabs,
    lambda line: re.sub("  +", lambda run: "\xa0" * (len(run[0]) - 1) + " ", line.expandtabs()),
    lambda line: re.sub("[ \t]+", " ", line),
    str.lstrip,
]


def as_it_is(lines):
    return lines


def wrap_at_blanks(lines):
    width = random.randint(60, 100)
    return [part for line in lines for part in textwrap.wrap(
        line, width, expand_tabs=False, replace_whitespace=False, break_long_words=False,
        break_on_hyphens=False) or [""]]


def wrap_anywhere(lines):
    width = random.randint(60, 100)
    return [line[at:at + width] for line in lines for at in range(0, len(line) or 1, width)]


def quoted_printable(lines):
    return quopri.encodestring("\n".join(lines).encode()).decode().split("\n")


def double_space(lines):
    return [each for line in lines for each in (line, "")]


def end_with_carriage_returns(lines):
    return [random.choice(["\r", "\r\n"]).join(lines)]


def escape_for_markdown(lines):
    marks = random.choice(["_", r"[][_*<>]", r"[][_*#+.()<>-]"])
    return [re.sub(marks, r"\\\g<0>", line) for line in lines]


def color_names(lines):
    return [re.sub(r"\w+_\w+", "\033[33m\\g<0>\033[m", line) for line in lines]


def as_journal_json(lines):
    return [json.dumps({"PRIORITY": "4", "MESSAGE": line, "_HOSTNAME": "box"}) for line in lines]


def as_one_string(lines):
    return [json.dumps({"level": "warn", "stack": "\n".join(lines)})]


TRANSPORTS = [as_it_is] * 3 + [wrap_at_blanks, wrap_at_blanks, wrap_anywhere, quoted_printable,
                               double_space, end_with_carriage_returns, escape_for_markdown,
                               color_names, as_journal_json, as_one_string]
MAY_BREAK_FRAMES = (wrap_at_blanks, wrap_anywhere, quoted_printable)


def print_stack(name, is_reversed):
    """Return a random stack, and its lines in the format of that name."""
    printer, first_is_interrupted = FORMATS[name]
    cpu = {"x86 oops": X86, "arm64 oops": ARM64}.get(name) or random.choice([X86, ARM64])
    stack = [frame(each) for each in random.choice(STACKS).format(**cpu).split()]
    if first_is_interrupted or (first_is_interrupted is None and random.random() < 0.5):
        stack[0] = stack[0]._replace(interrupted=True)
    step = -1 if is_reversed else 1
    if not printer:
        return stack, [";".join(["shop"] + [*map(short, stack)][::step]) + " 3"]
    before, lines, after = printer(stack)
    return stack, before + lines[::step] + after


def resolve(stack, lines):
    """Return each answer that has a source line, as its address and its one or two lines."""
    text = "\n".join(lines) + "\n"
    output = subprocess.run([tool, "--json", "--from", export, "resolve"], input=text.encode(),
                            capture_output=True, check=True).stdout
    right = {each.address: PLACES[each.address][each.interrupted]
             for each in stack if each.address in PLACES}
    answers = []
    for answer in map(json.loads, output.splitlines()):
        places = [f"{each['file'].split('/')[-1]}:{each['line']}"
                  for each in (answer, answer.get("if_return_address", {})) if each.get("line")]
        address = int(answer["address"], 16)
        if places:
            assert right.get(address) in places, \
                f"line {answer['input_line']} gets {places}, not {right.get(address)}:\n{text}"
            answers.append((address, places))
    return answers


def check(name, is_reversed):
    stack, lines = print_stack(name, is_reversed)
    plain = resolve(stack, lines)
    # A tool that always gave both lines would never be wrong.  As the tool prints it, a stack
    # leaves only its innermost frame in doubt.
    for each in stack:
        found = [places for address, places in plain if address == each.address]
        if each.address in PLACES:
            assert found and (each is stack[0] or is_reversed or len(found[0]) == 1), \
                f"{short(each)} gets {found}:\n" + "\n".join(lines)

    prefix, quote = random.choice(PREFIXES), random.choice(QUOTES)
    lines = [prefix(number) + line for number, line in enumerate(lines)]
    assert resolve(stack, [quote + line for line in lines]) == plain, \
        "the prefix has changed an answer:\n" + "\n".join(quote + line for line in lines)

    lines, transport = [*map(random.choice(BLANKS), lines)], random.choice(TRANSPORTS)
    if random.random() < 0.5 or transport in (as_journal_json, as_one_string):
        lines = transport([quote + line for line in lines])
    else:
        lines = [quote + line for line in transport(lines)]
    answers = resolve(stack, lines)
    assert len(answers) == len(plain) or transport in MAY_BREAK_FRAMES, \
        "a frame has no answer:\n" + "\n".join(lines)
    counts.update(len(places) for _, places in answers)
    counts[0] += max(0, len(plain) - len(answers))


counts = collections.Counter()
print(f"seed {seed}", flush=True)
for number in range(TEXTS):
    check([*FORMATS][number // 2 % len(FORMATS)], number % 2)
print(f"in {TEXTS} altered texts, {counts[1]} frames got the right line alone, {counts[2]} got it "
      f"with a second line, and {counts[0]} got no answer")
