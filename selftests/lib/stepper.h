/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Running system calls under the oracle.  The oracle is the test module jf_oracle, which
 * single-steps the kernel and compares the unwinder's result at each instruction with a shadow
 * stack.  Until open_oracle() has been called, the system calls run without it.
 */
#ifndef _JFT_STEPPER_H
#define _JFT_STEPPER_H

#include "../modules/oracle_uapi.h"
#include "system.h"

extern int oracle;	/* the file descriptor of /dev/jf_oracle, or -1 */

/*
 * Counts of distinct instructions in compiled code: all that were stepped, those at which the stack
 * lacked a caller, and those at which the stack was wrong.
 */
struct compiled_tally {
	unsigned int reached, lacking, wrong;
};

struct compiled_tally tally_compiled(const struct jfo_record *records, enum jfo_place place);
void open_oracle(void);
const struct jfo_record *read_records(void);
long step_call(struct jfo_syscall call);
__u32 step_program(int fd);

#define step(number, ...) step_call((struct jfo_syscall){ number, { __VA_ARGS__ } })

#endif /* _JFT_STEPPER_H */
