#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""like_kdump.py VMCORE PID: make QEMU's ELF dump of an arm64 guest readable by drgn.

drgn needs two things that kdump provides and QEMU doesn't. This script adds them to VMCORE in
place: a PT_LOAD segment that maps swapper_pg_dir, and PID, the id of the task that crashed, in
each NT_PRSTATUS note.
"""
import re
import struct
import sys

HEADER = struct.Struct("<32xQ16xH")
SEGMENT = struct.Struct("<IIQQQQQQ")
PT_LOAD = 1
PAGE = 4096
STATUS_NOTE = rb"(?s)\x05\0\0\0....\x01\0\0\0CORE\0\0\0\0.{32}"  # NT_PRSTATUS, up to pr_pid

with open(sys.argv[1], "r+b") as dump:
    start = dump.read(1 << 16)
    table, count = HEADER.unpack_from(start)
    segments = start[table:table + count * SEGMENT.size]
    root, offset = (int(re.search(rf"\({name}\)=(\w+)".encode(), start)[1], 16)
                    for name in ("swapper_pg_dir", "kimage_voffset"))
    for kind, _, place, _, physical, size, _, _ in SEGMENT.iter_unpack(segments):
        if kind == PT_LOAD and 0 <= root - offset - physical < size:
            place += root - offset - physical
            segments += SEGMENT.pack(PT_LOAD, 0, place, root, root - offset, PAGE, PAGE, 0)

    for note in re.finditer(STATUS_NOTE, start):
        dump.seek(note.end())
        dump.write(struct.pack("<I", int(sys.argv[2])))

    table = dump.seek(0, 2)
    dump.write(segments)
    dump.seek(32)
    dump.write(struct.pack("<Q", table))
    dump.seek(56)
    dump.write(struct.pack("<H", count + 1))
