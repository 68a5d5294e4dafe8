#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""resolve_properties.py TOOL EXPORT SEED: test "jitframe resolve" on random input.

Each check generates text or JSON with frames from the regions in EXPORT, and asserts a property
that must hold for any input.
"""

import json
import os
import random
import re
import subprocess
import sys
import threading

tool, export, seed = sys.argv[1:]
random.seed(seed)
COMMAND = [tool, "--from", export, "resolve"]
LINES = 20000
# resolve refuses input that starts with binary bytes, so random input follows this line.
TEXT_START = b"this input starts as text\n"

regions = json.loads(subprocess.check_output([tool, "--json", "--from", export, "list"]))
regions += json.loads(subprocess.check_output([tool, "--json", "--from", export, "history"]))

# Templates for lines of input.  line() replaces @ with an address, and $ with a symbol.
SHAPES = ["@", "$", "[<@>] $", "\t@ $ ([kernel.kallsyms])", "\t@ [unknown] ([unknown])", "    $",
          "a;@;$ 3", "#1  0x@ in ?? ()", "RIP: 0010:$", " => $", "[    5.300000]  $", "",
          "sh 1 [000] 5.600000: 1 cpu-clock:", "x#012 $#012", "\033[1m@\033[0m", "$\\n$", "at @."]
NOISE = ['"', "\\", "\\n", "\\u00", " ", "\t", "\r", ";", "(", ")", "[", "]", "<", ">", ":", ",",
          "+", "/", "#", "0x", "7", "\0", "\033[", "é", "bpf_prog_", "ffff", "{", "}"]


def generated():
    """Return a random address in generated code, and the same place as a symbol."""
    region = random.choice(regions)
    start, end = int(region["start"], 16), int(region["end"], 16)
    offset = random.randrange(end - start)
    symbol = random.choice(["{}+{:#x}/{:#x}", "{}+{:#x}", "{}+{}"])
    return start + offset, symbol.format(region["name"], offset, end - start)


def compiled():
    """Return an address and a symbol in compiled code, which resolve must leave alone."""
    return 0xffffffff81000000 + random.randrange(1 << 24), f"vfs_read+{random.randrange(999):#x}"


def line(source, max_noise):
    """Return a line with a frame from source(), and up to max_noise insertions from NOISE."""
    address, symbol = source()
    text = random.choice(SHAPES).replace("@", f"{address:016x}").replace("$", symbol)
    for _ in range(random.randint(0, max_noise)):
        at = random.randint(0, len(text))
        text = text[:at] + random.choice(NOISE) + text[at:]
    return text


def value(depth):
    """Return a random JSON value that contains frames, nested at most depth levels."""
    kind = random.randrange(6 if depth else 4)
    if kind < 2:
        return generated()[0] * random.choice([1, 1, 1, -1])
    if kind < 4:
        return "\n".join(line(generated, 2) for _ in range(random.randint(1, 3)))
    if kind == 4:
        return [value(depth - 1) for _ in range(random.randrange(4))]
    return {random.choice([f"k{i}", f"{i} {line(generated, 1)}"]): value(depth - 1)
            for i in range(random.randrange(4))}


def resolve(data):
    return subprocess.run(COMMAND, input=data, capture_output=True, check=True).stdout


def has_grown_from(new, old):
    """Does the JSON value new have the structure of old, with only answers added?"""
    if isinstance(old, dict):
        kept = [each for key, each in new.items() if not key.endswith("_resolved")]
        return has_grown_from(kept, list(old.values()))
    if isinstance(old, list):
        return len(new) == len(old) and all(map(has_grown_from, new, old))
    if isinstance(old, str):
        return new.count("\n") == old.count("\n") and len(new) >= len(old) // 2
    return new == old or new.startswith(f"{old} (")


def compiled_code_passes_byte_for_byte():
    text = "\n".join(line(compiled, 4) for _ in range(LINES)).encode()
    data = TEXT_START + text + random.randbytes(100000)
    assert resolve(data) == data


def json_stays_valid():
    values = [value(3) for _ in range(LINES // 10)]
    styles = [{}, {"indent": 2}, {"separators": (",", ":")}, {"separators": ("\n,", "\n:")},
              {"separators": (",\n", ":\n"), "ensure_ascii": False}]
    text = "[" + ",\n".join(json.dumps(each, **random.choice(styles)) for each in values) + "]"
    output = resolve(text.encode())
    assert output.count(b".bpf.c:") > len(values) // 4
    for new, old in zip(json.loads(output), values, strict=True):
        assert has_grown_from(new, old), (new, old)


def answers_are_given_once():
    once = resolve("\n".join(line(generated, 0) for _ in range(LINES)).encode())
    assert once.count(b".bpf.c:") > LINES // 10
    for first, second in zip(once.split(b"\n"), resolve(once).split(b"\n"), strict=True):
        assert first == second, (first, second)


def folded_stacks_keep_their_shape():
    stacks = [[random.choice([f"{address:#x}", symbol, "f"])
               for address, symbol in (generated() for _ in range(random.randint(1, 6)))]
              for _ in range(LINES // 4)]
    output = resolve("".join(f"sh;{';'.join(each)} 7\n" for each in stacks).encode()).decode()
    for text, stack in zip(output.splitlines(), stacks, strict=True):
        assert re.fullmatch(r"sh(;[^; ]+){%d} 7" % len(stack), text) and ";0x" not in text, text


def chunks_through_nonblocking_pipes_make_no_difference():
    data = TEXT_START + "\n".join(line(generated, 3) for _ in range(LINES // 4)).encode()
    (its_input, to_it), (from_it, its_output) = os.pipe(), os.pipe()
    os.set_blocking(its_input, False)
    os.set_blocking(its_output, False)
    process = subprocess.Popen(COMMAND, stdin=its_input, stdout=its_output,
                               stderr=subprocess.DEVNULL)
    os.close(its_input)
    os.close(its_output)

    def feed():
        at = 0
        while at < len(data):
            at += os.write(to_it, data[at:at + random.randint(1, 200)])
        os.close(to_it)

    feeder = threading.Thread(target=feed, daemon=True)
    feeder.start()
    # Wait before reading, so that the output pipe fills up and the tool's write() gets EAGAIN.
    feeder.join(0.5)
    with open(from_it, "rb") as output:
        assert output.read() == resolve(data) and process.wait() == 0


for check in (compiled_code_passes_byte_for_byte, json_stays_valid, answers_are_given_once,
              folded_stacks_keep_their_shape, chunks_through_nonblocking_pipes_make_no_difference):
    check()
    print(f"seed {seed}: {check.__name__}")
