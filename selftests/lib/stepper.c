// SPDX-License-Identifier: GPL-2.0
/* Single-stepping system calls with jf_oracle, and reading its verdicts. */
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>

#include "programs.h"
#include "stepper.h"

int oracle = -1;

void open_oracle(void)
{
	load("jf_oracle", "");
	oracle = open("/dev/jf_oracle", O_RDONLY);
	must(oracle >= 0);
}

/* Return the oracle's JFO_MAX_RECORDS records.  A record whose steps member is 0 is unused. */
const struct jfo_record *read_records(void)
{
	struct jfo_record *records = calloc(JFO_MAX_RECORDS, sizeof(*records));
	ssize_t size = JFO_MAX_RECORDS * sizeof(*records);

	must(records && pread(oracle, records, size, 0) == size);
	return records;
}

/* Add up the oracle's @records for @place, which is JFO_COMPILED or JFO_HELPER. */
struct compiled_tally tally_compiled(const struct jfo_record *records, enum jfo_place place)
{
	struct compiled_tally tally = {};
	const struct jfo_record *record;

	for (record = records; record < records + JFO_MAX_RECORDS; record++) {
		if (record->place != place)
			continue;
		tally.reached += record->steps;
		tally.lacking += record->lacking;
		tally.wrong += record->wrong;
	}
	return tally;
}

/*
 * Make the system call @call, single-stepped if the oracle is open.  The number JFO_SECCOMP only
 * runs the caller's seccomp filters.  Returns the call's result, or a negative errno.
 */
long step_call(struct jfo_syscall call)
{
	long result;

	if (oracle >= 0) {
		must(!ioctl(oracle, JFO_STEP, &call));
		return call.result;
	}
	if (call.nr == JFO_SECCOMP)
		return getppid() < 0;
	result = syscall(call.nr, call.args[0], call.args[1], call.args[2], call.args[3],
			 call.args[4], call.args[5]);
	return result < 0 ? -errno : result;
}

/* Run the BPF program @fd on a packet, through step_call(), and return the program's result. */
__u32 step_program(int fd)
{
	union bpf_attr attr;

	prepare_test_run(&attr, fd);
	must(step(SYS_bpf, BPF_PROG_TEST_RUN, (uintptr_t)&attr, sizeof(attr)) == 0);
	return attr.test.retval;
}
