// SPDX-License-Identifier: GPL-2.0
/*
 * JFO_SURVEY on arm64: count the instructions in a range of generated code, and how many of them
 * the oracle has single-stepped.  Tests use this to prove that their workloads cover the code.
 */
#include <linux/uaccess.h>

#include "oracle.h"

#define FILLER		0xd4202000	/* brk #0x100 */
#define PLT_START	0x5800004a	/* ldr x10, . + 8 */
#define CALL_BY_RETURN	0x1000005e	/* adr x30, . + 8 */

int jfo_survey_init(void)
{
	return 0;
}

/* Is @instruction a br or a ret? */
static bool jumps_out(u32 instruction)
{
	return (instruction & 0xffbffc1f) == 0xd61f0000;
}

/*
 * Is @instruction one of those with which prologues, epilogues and tail calls change sp, x29 or
 * x30?
 */
static bool moves_frame(u32 instruction)
{
	const unsigned int result = instruction & 31;

	return (instruction & 0xfe8003e0) == 0xa88003e0 ||	/* ldp or stp that updates sp */
	       ((instruction & 0xbf800000) == 0x91000000 && result >= 29) ||	/* add, sub */
	       ((instruction & 0xffe0ffe0) == 0xaa0003e0 && result >= 29);	/* mov */
}

int jfo_survey(struct jfo_survey *survey)
{
	u32 instruction, last = 0;
	unsigned long ip;

	for (ip = survey->start; ip < survey->end; ip += sizeof(instruction), last = instruction) {
		const struct jfo_record *record = jfo_record_for(ip, JFO_GENERATED);
		bool reached = record && record->steps, leaves;

		if (get_kernel_nofault(instruction, (u32 *)ip))
			return -EILSEQ;
		/*
		 * A BPF program ends with a PLT entry, which runs only if a trampoline is out of a
		 * direct branch's range.  If it never ran, end the count here.
		 */
		if (instruction == PLT_START && !reached)
			break;
		if (instruction == FILLER)
			continue;

		leaves = jumps_out(instruction) && last != CALL_BY_RETURN;
		survey->instructions++;
		survey->reached += reached;
		if (!reached && (leaves || moves_frame(instruction)) && !survey->missed_frame_ops++)
			survey->first_missed = ip;
		if (leaves && survey->one_exit)
			break;
	}
	return 0;
}
