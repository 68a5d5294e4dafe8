#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""errexit.py SCRIPT...: find the checks in shell scripts whose failure "set -e" ignores.

The shell doesn't exit when the first command of "check && other" fails, nor when the command of
"! command" succeeds.  So such a statement checks nothing, unless something uses its status.  It
is accepted if it is a condition, has an "||", jumps with return, exit, continue or break, or is
the last statement of a function or a script.
"""
import re
import sys
from collections.abc import Iterator

# Text in which "&&" and "!" are not the shell's operators.
OPAQUE = re.compile(r"""
      <<-?'?(?P<end>[A-Z]+)'?.*?\n\t*(?P=end)$
    | \\.
    | (?<!\S)\#[^\n]*
    | '[^']*'
    | "(?:\\.|\$\((?:[^()]|\([^()]*\))*\)|[^"\\])*"
    | \[\[\s.*?\s\]\]
    """, re.VERBOSE | re.DOTALL | re.MULTILINE)
# Arithmetic, or a subshell on one line, whose status is checked as a whole.
PARENTHESES = re.compile(r"\([^()\n]*\)")
CONTINUED = "\r"


def blank(match: re.Match[str]) -> str:
    """Replace a match by one word, but keep count of its lines."""
    return ("" if match[0].startswith("#") else "_") + CONTINUED * match[0].count("\n")


def statements(text: str) -> Iterator[tuple[int, str]]:
    """Yield each statement as one line, with the number of the line on which it begins."""
    text, count = OPAQUE.sub(blank, text), 1
    while count:
        text, count = PARENTHESES.subn(blank, text)
    number = 1
    for line in re.sub(r"(&&|\|)[ \t]*\n", r"\1" + CONTINUED, text).split("\n"):
        if line.strip():
            yield number, " ".join(line.split())
        number += 1 + line.count(CONTINUED)


def is_ignored(statement: str) -> bool:
    if re.match(r"(if|elif|while|until) ", statement) or "||" in statement:
        return False
    if re.search(r"&& (return|exit|continue|break)\b", statement):
        return False
    return "&&" in statement or statement.startswith("! ")


def main() -> int:
    status = 0
    for path in sys.argv[1:]:
        with open(path, encoding="utf-8") as file:
            found = list(statements(file.read()))
        for (number, statement), (_, following) in zip(found, found[1:]):
            if is_ignored(statement) and following != "}":
                print(f'{path}:{number}: "set -e" ignores a failure here: '
                      'split the statement, or add "|| return"')
                status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
