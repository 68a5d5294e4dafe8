#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""Panic the server guest from inside a subprogram of panic.bpf.c, which must be attached.

The panic is the kernel's own: the subprogram faults in more memory than its cgroup may have, and
vm.panic_on_oom is set.  At that time one more task sleeps in the subprogram, waiting for a
throttled disk, and a third is running BPF code on the other CPU.  Their pids go into the files
"sleeper" and "spinner".  With --only-sleep, start only the sleeping task, and don't panic.
"""
import ctypes
import mmap
import os
import sys
import time
from pathlib import Path

TOUCH, SPIN = 0x4a460001, 0x4a460002
CGROUPS = Path("/sys/fs/cgroup")
prctl = ctypes.CDLL(None).prctl


def join_cgroup(name, setting, value):
    (CGROUPS / name).mkdir()
    (CGROUPS / name / setting).write_text(value)
    (CGROUPS / name / "cgroup.procs").write_text("0")


def touch(memory):
    prctl(TOUCH, ctypes.byref(ctypes.c_char.from_buffer(memory)), 0, 0, 0)


def sleep_on_disk():
    disk = mmap.mmap(os.open("/dev/vda", os.O_RDONLY), 1 << 20, mmap.MAP_PRIVATE, offset=7 << 29)
    join_cgroup("slow", "io.max", Path("/sys/block/vda/dev").read_text().strip() + " rbps=2")
    touch(disk)


def spin():
    os.read(may_spin, 1)
    os.sched_setaffinity(0, {1})
    prctl(SPIN, 0, 0, 0, 0)


def start(name, work):
    pid = os.fork()
    if not pid:
        work()
        os._exit(1)
    Path(name).write_text(str(pid))
    return pid


os.sched_setaffinity(0, {0})
(CGROUPS / "cgroup.subtree_control").write_text("+io +memory")
may_spin, start_spinning = os.pipe()
sleeper = start("sleeper", sleep_on_disk)
while "folio_wait_bit" not in Path(f"/proc/{sleeper}/stack").read_text():
    time.sleep(0.5)
if "--only-sleep" in sys.argv:
    sys.exit()

start("spinner", spin)
# Joining a cgroup waits for an RCU grace period, which can't end once the spinner has started.
join_cgroup("small", "memory.max", "8M")
Path("/proc/sys/vm/panic_on_oom").write_text("2")
os.write(start_spinning, b"1")
time.sleep(2)
touch(mmap.mmap(-1, 1 << 30))
