// SPDX-License-Identifier: GPL-2.0
/*
 * JFO_SURVEY on x86-64: count the instructions in a range of generated code, and how many of them
 * the oracle has single-stepped.  Tests use this to prove that their workloads cover the code.
 */
#include <linux/uaccess.h>
#include <asm/insn.h>

#include "oracle.h"

IMPORT(insn_decode);

int jfo_survey_init(void)
{
	return BIND(insn_decode) ? 0 : -ENOENT;
}

static bool jumps_out(const struct insn *insn, unsigned long ip, const struct jfo_survey *survey)
{
	unsigned long target = ip + insn->length + insn->immediate.value;
	u8 opcode = insn->opcode.bytes[0];

	return opcode == 0xc3 || (opcode == 0xff && X86_MODRM_REG(insn->modrm.value) == 4) ||
	       (opcode == 0xe9 && (target < survey->start || target >= survey->end));
}

/*
 * Is @insn one of those with which prologues, epilogues and tail calls change the frame: a push, a
 * pop, leave, or arithmetic or a move whose destination is rsp or rbp?
 */
static bool moves_frame(const struct insn *insn)
{
	u8 opcode = insn->opcode.bytes[0], modrm = insn->modrm.value;

	if ((opcode & 0xf0) == 0x50 || opcode == 0x9c || opcode == 0x9d || opcode == 0xc9)
		return true;
	return (opcode == 0x81 || opcode == 0x83 || opcode == 0x89) && X86_MODRM_MOD(modrm) == 3 &&
	       insn->rex_prefix.value == 0x48 && (X86_MODRM_RM(modrm) & 6) == 4;
}

int jfo_survey(struct jfo_survey *survey)
{
	unsigned long ip;
	struct insn insn;

	for (ip = survey->start; ip < survey->end; ip += insn.length) {
		int room = min_t(unsigned long, MAX_INSN_SIZE, survey->end - ip);
		const struct jfo_record *record = jfo_record_for(ip, JFO_GENERATED);
		bool reached = record && record->steps, leaves;
		u8 code[MAX_INSN_SIZE];

		if (copy_from_kernel_nofault(code, (void *)ip, room) ||
		    CALL(insn_decode)(&insn, code, room, INSN_MODE_64))
			return -EILSEQ;
		if (code[0] == 0xcc && !reached)
			continue;

		leaves = jumps_out(&insn, ip, survey);
		survey->instructions++;
		survey->reached += reached;
		if (!reached && (leaves || moves_frame(&insn)) && !survey->missed_frame_ops++)
			survey->first_missed = ip;
		if (leaves && survey->one_exit)
			break;
	}
	return 0;
}
