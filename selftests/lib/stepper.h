/* SPDX-License-Identifier: GPL-2.0 */
/* Run system calls under the oracle, or plainly if it hasn't been opened. */
#ifndef _JFT_STEPPER_H
#define _JFT_STEPPER_H

#include "../modules/oracle_uapi.h"
#include "system.h"

extern int oracle;	/* its device, or -1 */

/* Counts of distinct compiled instructions. */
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
