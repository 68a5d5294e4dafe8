#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""like_kdump.py VMCORE: make QEMU's ELF dump of an arm64 guest readable by drgn.

drgn needs a PT_LOAD segment that maps swapper_pg_dir, which kdump provides and QEMU doesn't. This
script adds that segment to VMCORE in place.
"""
import re
import struct
import sys

HEADER = struct.Struct("<32xQ16xH")
SEGMENT = struct.Struct("<IIQQQQQQ")
PT_LOAD = 1
PAGE = 4096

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

    table = dump.seek(0, 2)
    dump.write(segments)
    dump.seek(32)
    dump.write(struct.pack("<Q", table))
    dump.seek(56)
    dump.write(struct.pack("<H", count + 1))
