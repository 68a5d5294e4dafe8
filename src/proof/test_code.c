// SPDX-License-Identifier: GPL-2.0
#include "api/api.h"
#include "base/stats.h"
#include "compat/kallsyms.h"
#include "hook/trust.h"
#include "proof/proof.h"
#include "providers/providers.h"

/* These callers of a proof are in this module, whatever else is on the stack. */
#define CALLERS	2

static unsigned int wrong_walks;

/* It starts at our caller, even if somebody's trampoline lies around stack_trace_save(). */
noinline void jf_take_trace(struct jf_trace *trace)
{
	unsigned int length = stack_trace_save(trace->frames, JF_MAX_FRAMES, 0), first = 0;

	while (first < length && trace->frames[first] != _RET_IP_)
		first++;
	first = first < length ? first : 0;
	trace->length = length - first;
	memmove(trace->frames, trace->frames + first, trace->length * sizeof(*trace->frames));
}

/* Until the hook is enabled, only the proof's walks count here. */
static unsigned long count_steps(void)
{
	return jf_stat_total(JF_HIT) + jf_stat_total(JF_MISS_CAUTIOUS);
}

/* @site should have reported it by now. */
void jf_check_birth(struct jf_piece *piece, enum jf_site site)
{
	struct jitframe_info info;

	jf_witness_start(piece->witness, piece->start);
	jf_rescan_flush();
	jf_worker_flush();
	if (jitframe_query(piece->start, &info))
		jf_turn_off(piece->feature, "%s didn't report a birth at load",
				 jf_sites[site].names[0]);
	else
		piece->size = info.size;
	piece->steps_before = count_steps();
}

static const unsigned long *first_frame_in(const struct jf_piece *piece)
{
	const struct jf_trace *trace = &piece->through;
	unsigned int i;

	for (i = 0; i < trace->length; i++)
		if (trace->frames[i] - piece->start < piece->size)
			return &trace->frames[i];
	return NULL;
}

bool jf_trace_enters(const struct jf_piece *piece)
{
	return first_frame_in(piece);
}

static unsigned long function_at(unsigned long addr)
{
	unsigned long offset;

	return jf_symbol_offset(addr, &offset) ? addr - offset : 0;
}

static bool is_exact(const struct jf_piece *piece, const struct jf_trace *direct)
{
	const unsigned long *end = piece->through.frames + piece->through.length;
	const unsigned long *frame = first_frame_in(piece);

	if (!frame++ || end - frame < !!piece->traced + 1 + CALLERS || direct->length <= CALLERS)
		return false;
	if (piece->traced && function_at(*frame++) != function_at((unsigned long)piece->traced))
		return false;
	return function_at(*frame) == function_at(*direct->frames) &&
	       !memcmp(frame + 1, direct->frames + 1, CALLERS * sizeof(*frame));
}

/* @direct was taken in the function that ran the piece, with no generated code in between. */
void jf_check_walk(struct jf_piece *piece, const struct jf_trace *direct)
{
	if (!piece->size || !piece->through.length)
		return;
	/* The stock unwinder may well be right by itself, in the middle of a piece. */
	piece->exact = is_exact(piece, direct) && count_steps() != piece->steps_before;
	/* Kprobes may have been disarmed in the middle of it. */
	if (piece->exact || !jf_hook_is_armed())
		return;
	wrong_walks++;
	jf_turn_off(piece->feature, "a walk at load was wrong, or missed the hook");
}

/* The piece has been freed.  @features rely on @site to report that. */
void jf_check_death(const struct jf_piece *piece, enum jf_site site, enum jf_feature features)
{
	if (!jf_witness_saw(piece->witness, site))
		jf_turn_off(features, "%s didn't report a death at load",
				 jf_sites[site].names[0]);
	else if (piece->exact)
		jf_feature_set_proven(piece->feature);
}

unsigned int jf_wrong_walks(void)
{
	return wrong_walks;
}
