# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154 # test.sh and select.sh set the shared variables
#
# Part of test.sh: carry out one run, in a guest or on the host.
#
# A run prints KTAP as run_kselftest.sh does, which results.sh reads later: a case's verdict starts
# with "# ok" or "# not ok", and a whole program's verdict has no "# ".  File descriptor 3 is the
# user's standard error, for messages that must not be hidden in the run's log.
#
# run() calls these functions on the left of "||", where "set -e" has no effect.

# stage KERNEL: build and install the modules and the selftests for KERNEL, unless this test.sh has
# done so already.  Staging again would rewrite files that another guest may be running.
stage()
{
	(
		flock 9
		[[ -s $STAGED/$1 ]] || { "$TOP/scripts/stage.sh" "$1" && echo staged >&9; }
	) 9>>"$STAGED/$1"
}

# wants_program PROGRAM: succeed if the current run, as parse_run() has described it, includes the
# selftest PROGRAM.  USE_*slow_test needs -s, the plain variant, and USE among the kernel's USES in
# kernels.conf.
wants_program()
{
	if [[ $1 == *_slow_test* ]]; then
		[[ $slow && $variant == plain ]] || return
		kernel_lists "$kernel" uses "${1%%_*}" || return
	fi
	[[ ! $programs || " ${programs//.sh/} " == *" ${1%.sh} "* ]]
}

# run_selftests RUN GUEST-OPTION...: boot a guest, and run RUN's selftests in it through
# run_kselftest.sh.  The caller has called parse_run() and stage().
run_selftests()
{
	local install=$TOP/build/$kernel/kselftest options=("${@:2}")
	local program arguments name found='' tests=() environment=("PERF_BPF=$perf")

	# TESTS applies to several kernels, so it may name a program that only another CPU has.  But
	# each program in KERNEL:PROGRAM,... must exist for that kernel's CPU.
	if [[ $1 == *:*_test ]]; then
		for program in $programs; do
			grep -qxF "jitframe:$program" "$install/kselftest-list.txt" ||
				die "$kernel has no test program called $program" 2>&3
		done
	fi
	while IFS=: read -r _ program; do
		wants_program "$program" || continue
		found=1
		[[ $program != @(tools|names)_slow_test* ]] || export ARM64_TOOLS=1
		if ((${#cases[@]})); then
			arguments=$(harness_options)
			[[ $program != *.sh ]] ||
				arguments=$(cases_of_script "$install/jitframe/$program")
			[[ $arguments ]] || continue
			# kselftest's runner takes a program's arguments from this variable.
			name=${program//./_}
			environment+=("KSELFTEST_${name^^}_ARGS=$arguments")
		fi
		tests+=(-t "jitframe:$program")
	done <"$install/kselftest-list.txt"
	[[ $found ]] || die "$1 can't run $programs: either it is for another CPU, or it is a" \
		"slow test, which only 'make test-all' runs, where kernels.conf asks for it" 2>&3
	# No program has any of the cases.  check_cases() will report that.
	((${#tests[@]})) || return 0

	options+=(-a "$SHORT_GRACE_PERIODS")
	# arm64's kernel clears a page with "dc zva".  If the page held code, Debian 12's QEMU keeps
	# some of its translations of that code, and from then on checks every store to the page.  A
	# test that is given such a page can run twenty times slower.  page_poison=on fills each
	# freed page by plain stores, which do make QEMU drop the translations.
	! is_arm64 "$kernel" || options+=(-a page_poison=on)
	# With the *_slow_test programs, a guest can run for over half an hour.  So raise guest.sh's
	# time limit from one hour to two.
	[[ ! $slow ]] || options+=(-t 7200)
	# On a kernel with KASAN or lockdep, single-stepping one RCU read-side section can take most
	# of a minute, which RCU would report as a stall.  kmemleak would only slow down each
	# allocation, because none of these tests asks it to scan; the stress test does.
	if kernel_lists "$kernel" uses slow; then
		options+=(-t 7200 -a rcupdate.rcu_cpu_stall_timeout=300 -a kmemleak=off)
	fi
	"$TOP/scripts/guest.sh" -t 3600 -o "$RESULTS/$1" "${options[@]}" "$kernel" bash -c \
		"${BOOT_CHECK[$variant]:-true} ||
			{ echo 'the kernel ignored the boot options of this variant'; exit 1; }
		\"\$@\"" - \
		env "${environment[@]}" "$install/run_kselftest.sh" "${tests[@]}"
}

# run_on_kernel RUN: carry out any run but "host".
run_on_kernel()
{
	local kernel variant programs options

	parse_run "$1"
	[[ $(only_variant_of "$kernel") ]] || stage "$kernel" >&3 2>&3 || return
	if [[ -v HOST_SCRIPT[$variant] ]]; then
		"$TOP/selftests/host/${HOST_SCRIPT[$variant]}" "$kernel" "$RESULTS/$1" 2>&1 |
			sed -u 's/^/# /'
		return
	fi
	read -ra options <<<"${GUEST_OPTIONS[$variant]}"
	[[ $variant != fatal ]] || ! is_arm64 "$kernel" || options[-1]+=$UNFINISHED_EXCEPTION
	if [[ -v GUEST_PROGRAM[$variant] ]]; then
		"$TOP/scripts/guest.sh" -o "$RESULTS/$1" "${options[@]}" "$kernel" \
			env -C "$TOP/build/$kernel/kselftest/jitframe" \
			bash -c "./${GUEST_PROGRAM[$variant]}" | sed -u 's/^/# /'
		return
	fi
	options+=(-w "$STOCK_WARNING")
	run_selftests "$1" "${options[@]}"
}

# Run every host test, and then each fuzzer for a fixed number of inputs.  test.sh has put code from
# $first_kernel into $SEEDS, for the analyser's fuzzer to start from.
run_host_suite()
{
	local target

	MAKEFLAGS='' nice make -s -C "$TOP/selftests/host" run_tests | sed 's/^/# /' || return
	nice "$TOP/scripts/fuzz.sh" "$first_kernel" "$SEEDS" -seed=1 -runs=200000 |
		sed 's/^/# # /' && echo "# ok 1 fuzzing_finds_nothing" || return
	for target in text export; do
		nice "$TOP/scripts/fuzz-tool.sh" $target "$SEEDS" -seed=1 -runs=3000 |
			sed 's/^/# # /' && echo "# ok 1 fuzzing_${target}_finds_nothing" || return
	done
	[[ ! $slow ]] || run_host_test rpm_test | sed 's/^/# /'
}

# build_for_host FILE...: make the FILEs by selftests/host/Makefile, and show the user any errors.
build_for_host()
{
	MAKEFLAGS='' make -s -j"$(nproc)" -C "$TOP/selftests/host" "$@" >&3 2>&3
}

# run_host_test NAME: build only what the host test NAME needs, and run the test.  A test in C is
# built and run once for each CPU's analyser.  A script that tests the jitframe command is given
# the build of that command that has the sanitisers.
run_host_test()
{
	local host=$TOP/selftests/host output=$TOP/build/host status=0 each files=() options chosen

	if [[ -f $host/$1.c ]]; then
		for each in "$host"/arch/*; do
			files+=("$output/${each##*/}/$1")
		done
		build_for_host "${files[@]}" || return
		read -ra options <<<"$(harness_options)"
		for each in "${files[@]}"; do
			env -C "$host" "$each" "${options[@]}" || status=1
		done
		return $status
	fi
	chosen=$(cases_of_script "$host/$1.sh")
	[[ $chosen || ${#cases[@]} == 0 ]] || return 0
	if grep -qE '(tool|resolve)_lib\.sh' "$host/$1.sh"; then
		files=("$output/jitframe")
		build_for_host "${files[@]}" || return
	fi
	env -C "$host" ${chosen:+"CASES=$chosen"} "./$1.sh" "${files[@]}"
}

# Run the host tests that TESTS names.
run_chosen_host_tests()
{
	local name status=0

	for name in "${host_tests[@]}"; do
		run_host_test "$name" 2>&1 | sed -u 's/^/# /' || status=1
	done
	return $status
}

# run RUN: carry out RUN.  Write all of its output to its output.log, and print only the verdicts.
# If the run itself fails, say because its guest crashed, add a failed verdict with the number 0.
#
# When RUN has ended, write the files "commit" and "selection" beside output.log.  An interrupted
# run has neither file, so has_passed() rejects that run, and RESUME=1 repeats it.
run()
{
	local runner=run_on_kernel

	if [[ $1 == host ]]; then
		runner=run_host_suite
		((!${#host_tests[@]})) || runner=run_chosen_host_tests
	fi
	rm -rf "${RESULTS:?}/$1"
	mkdir -p "$RESULTS/$1"
	{ "$runner" "$1" 2>&1 || echo "not ok 0 the run as a whole: status $?"; } |
		tee "$RESULTS/$1/output.log" | sed -unE "s/^(# )?((not )?ok .*)/[$1] \\2/p"
	echo "$COMMIT" >"$RESULTS/$1/commit"
	describe_selection >"$RESULTS/$1/selection"
}
