# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Checks on a file's contents, for the test scripts on the host and in guests.

# has PATTERN FILE: succeed if a line of FILE matches PATTERN.  Otherwise show FILE's start.
has()
{
	grep -aqE -- "$1" "$2" && return
	echo "# no '$1' in $2:"
	head -n 60 "$2" | sed 's/^/#   /'
	return 1
}

# lacks PATTERN FILE: succeed if FILE isn't empty, and none of its lines matches PATTERN.  Only
# grep's status 1 means that: status 2 means that it couldn't search.
lacks()
{
	local status=0

	[[ -s $2 ]] || { echo "$2 is empty"; return 1; }
	grep -aE -- "$1" "$2" || status=$?
	((status != 0)) || echo "unexpected '$1' in $2"
	((status == 1))
}
