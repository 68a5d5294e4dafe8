# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# For the test scripts, on the host and in guests.

# has PATTERN FILE: does a line match?  If not, show the file.
has()
{
	grep -aqE -- "$1" "$2" && return
	echo "# no '$1' in $2:"
	head -n 60 "$2" | sed 's/^/#   /'
	return 1
}

# lacks PATTERN FILE: FILE has lines, and none matches.  grep's status is 2 if it couldn't search.
lacks()
{
	local status=0

	[[ -s $2 ]] || { echo "$2 is empty"; return 1; }
	grep -aE -- "$1" "$2" || status=$?
	((status != 0)) || echo "unexpected '$1' in $2"
	((status == 1))
}
