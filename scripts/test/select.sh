# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Part of test.sh: work out from its arguments, TESTS and CASE what is to be run, and refuse a name
# that is wrong before anything is built.  The results are in these arrays:
#
#   runs         each run, with its kernel named as pick-kernel.sh names it
#   guest_tests  the programs in TESTS that run in a guest, without any ".sh"
#   host_tests   the programs in TESTS that run on the host, without any ".sh"
#   cases        the names in CASE
runs=() guest_tests=() host_tests=() cases=()

# parse_run RUN: set the caller's variables "kernel", "variant" and "programs".  "programs" lists
# the only selftests to run, and is empty if the run is to have all of them.
parse_run()
{
	kernel=${1%:*} variant=plain programs=${guest_tests[*]}
	case $1 in
	*:*_test)	programs=${1#*:} programs=${programs//,/ } ;;
	*:*)		variant=${1#*:} ;;
	esac
}

# is_guest_test NAME: succeed if NAME is a selftest that runs in a guest of some CPU.
is_guest_test()
{
	[[ $1 == *_test && $(find "$TOP/selftests" -path "$TOP/selftests/host" -prune -o \
		\( -name "$1.c" -o -name "$1.sh" \) -print) ]]
}

# is_host_test NAME: succeed if NAME is a test in selftests/host that needs no kernel.
is_host_test()
{
	[[ $1 == *_test && " ${HOST_SCRIPT[*]} " != *" $1.sh "* ]] || return
	[[ -f $TOP/selftests/host/$1.c || -f $TOP/selftests/host/$1.sh ]]
}

# Fill guest_tests and host_tests from TESTS, and cases from CASE.  Spaces or commas separate names.
read_tests_and_cases()
{
	local names name

	IFS=$' \t,' read -ra names <<<"${TESTS:-}"
	for name in "${names[@]%.sh}"; do
		if is_host_test "$name"; then
			host_tests+=("$name")
		elif is_guest_test "$name"; then
			guest_tests+=("$name")
		elif [[ -v HOST_SCRIPT[${name%_test}] ]]; then
			die "$name needs a kernel, so run it as a variant and without TESTS=:" \
				"make test KERNEL=NAME:${name%_test}"
		else
			die "no test program is called '$name'; TESTS= takes the name of a" \
				"*_test file in selftests/, such as load_test or resolve_test"
		fi
	done
	IFS=$' \t,' read -ra cases <<<"${CASE:-}"
	for name in "${cases[@]}"; do
		[[ $name =~ ^[[:alnum:]_][[:alnum:]_.-]*$ ]] ||
			die "'$name' can't be the name of a case; CASE= takes no patterns"
	done
}

# Print one line with the option -s and the names in TESTS and CASE, which decide the cases that a
# run includes.  run() saves the line, and has_passed() compares that copy with the current line.
describe_selection()
{
	echo "slow=$slow tests=${guest_tests[*]} host=${host_tests[*]} cases=${cases[*]}"
}

# default_runs: print the runs for a command line that names none.
default_runs()
{
	local each kernel variant programs all

	if [[ $slow ]]; then
		all=$(all_runs)
	elif [[ $DEBIAN ]]; then
		all="$(kernels_for test) $DEFAULT_KERNEL:ftrace-dies-before-rmmod"
	else
		all=$("$TOP/scripts/pick-kernel.sh") || return
	fi
	for each in $all; do
		parse_run "$each"
		# With TESTS, leave out the runs that wouldn't run those programs.
		if [[ $programs ]]; then
			runs_selftests "$variant" || continue
			[[ ! $(only_variant_of "$kernel") ]] || continue
		fi
		echo "$each"
	done
	echo host
}

# check_run RUN: exit with a message unless RUN's variant and programs exist, and CASE can apply.
check_run()
{
	local kernel variant programs program

	parse_run "$1"
	[[ -v GUEST_OPTIONS[$variant] || -v HOST_SCRIPT[$variant] ]] ||
		die "no variant is called '$variant'; choose one of:" \
			"${!GUEST_OPTIONS[*]} ${!HOST_SCRIPT[*]}"
	[[ $variant != server || $kernel == server ]] ||
		die "the server variant has its own kernel: run make test KERNEL=server"
	for program in $programs; do
		is_guest_test "${program%.sh}" ||
			die "no test program for a guest is called '$program'"
	done
	((${#cases[@]})) || return 0
	runs_selftests "$variant" ||
		die "CASE= can't choose among the tests of the '$variant' variant; leave it out"
	[[ $programs ]] || die "CASE= needs TESTS= too, to name the program that has the case"
}

# select_runs [RUN...]: fill the arrays that are described at the top of this file.
select_runs()
{
	local each kernel only defaults

	read_tests_and_cases
	if ((${#host_tests[@]} && !${#guest_tests[@]})); then
		runs=(host)
		return
	fi
	if ((!$#)); then
		defaults=$(default_runs)
		# shellcheck disable=SC2086 # a list of names
		set -- $defaults
	fi
	for each; do
		if [[ $each == host ]]; then
			# Whoever asks for certain programs or cases doesn't want the whole suite.
			((${#guest_tests[@]} + ${#cases[@]})) || runs+=(host)
			continue
		fi
		kernel=${each%%:*}
		each=$("$TOP/scripts/pick-kernel.sh" "$kernel")${each#"$kernel"}
		only=$(only_variant_of "${each%:*}")
		[[ ! $only ]] || each=${each%:*}:$only
		check_run "$each"
		runs+=("$each")
	done
	((!${#host_tests[@]})) || runs+=(host)
	((${#runs[@]})) || die "nothing to run: name a host test in TESTS=, or a kernel in KERNEL="
}

# Print the options that make a program with kselftest's harness run only the cases in CASE.  The
# harness calls a case FIXTURE.TEST or FIXTURE.VARIANT.TEST.  A name in CASE may be that whole name
# (-r), or any one of its parts (-f, -v, -t).
harness_options()
{
	local name

	for name in "${cases[@]}"; do
		printf -- '-r %s -f %s -v %s -t %s ' "$name" "$name" "$name" "$name"
	done
}

# cases_of_script FILE: print those names in CASE that are cases of the test script FILE.
#
# A script runs any command that it is given as a case, so CASE=true would pass.  Accept only a
# function that the script lists at its end, after "run_tests" or in its TESTS array.
cases_of_script()
{
	local name listed

	listed=$(sed -nE '/^(run_tests |TESTS=\()/,/^$/p' "$1")
	for name in "${cases[@]}"; do
		if grep -q "^$name()" "$1" && grep -qwF "$name" <<<"$listed"; then
			printf '%s ' "$name"
		fi
	done
}
