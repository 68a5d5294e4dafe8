#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""errexit.py SCRIPT...: find the checks in shell scripts whose failure "set -e" ignores.

The shell doesn't exit when the first command of "check && other" fails, nor when the command of
"! command" succeeds.  So such a statement checks nothing, unless something uses its status.  The
statement is not reported if it is the condition of an if, while or until, has an "||", jumps with
return, exit, continue or break, or is the last statement of a function or a script.
"""
import re
import sys
from collections.abc import Iterator

# Text in which "&&" and "!" don't join or negate commands: a here-document, an escaped character, a
# comment, a string in single or double quotes, and a [[ ]] test.
OPAQUE = re.compile(r"""
      <<-?'?(?P<end>[A-Z]+)'?.*?\n\t*(?P=end)$
    | \\.
    | (?<!\S)\#[^\n]*
    | '[^']*'
    | "(?:\\.|\$\((?:[^()]|\([^()]*\))*\)|[^"\\])*"
    | \[\[\s.*?\s\]\]
    """, re.VERBOSE | re.DOTALL | re.MULTILINE)
# Arithmetic, or a subshell on one line.  "set -e" acts on the status of the whole, so the operators
# inside don't matter.
PARENTHESES = re.compile(r"\([^()\n]*\)")
# Stands for a newline inside a statement, so that the statement is one line but can be numbered.
CONTINUED = "\r"


def blank(match: re.Match[str]) -> str:
    """Return "_" for the matched text, or nothing for a comment, and CONTINUED for each newline."""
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
    """Return whether the statement can fail without "set -e" or anything else noticing."""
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
