// SPDX-License-Identifier: GPL-2.0
/* Settle which region a frame is in, by its address, its symbol and its time. */
#include "abi/names.h"
#include "tool/input/module_symbols.h"
#include "tool/input/namespaces.h"
#include "tool/input/programs.h"
#include "tool/resolve/answer.h"
#include "tool/resolve/nearest.h"

#define CACHE_SIZE	4096
/* The log's clock and perf's are only close to CLOCK_MONOTONIC. */
#define CLOCK_SKEW	(2 * NSEC_PER_SEC)
#define PROGRAM_AND_TAG	(sizeof("bpf_prog_0123456789abcdef") - 1)

#define OTHER_BOOT	": is this from another boot?"

/* One address or name can have had thousands of regions, and profiles repeat both. */
static struct {
	uint64_t address;
	struct match match;
} by_address[CACHE_SIZE];

/* What the copies of a program say of the line at one offset.  It doesn't depend on the time. */
static struct copies_line {
	struct region **named;
	uint64_t offset, size;
	enum address_kind kind;
	const struct line *line, *line_of_call;	/* of any copy that has a line there */
	bool differ;
} by_symbol[CACHE_SIZE];

/* The answers for symbols whose offset lies past their end, in frames that have no time. */
static struct cached_symbol {
	struct region **named;
	uint64_t offset;
	enum address_kind kind;
	struct answer answer;
} past_the_end[CACHE_SIZE / 8];

/* The last frame with both an address and a symbol of generated code didn't fit the table. */
static bool contradicted;

/* When the table changes. */
void forget_answers(void)
{
	memset(by_address, 0, sizeof(by_address));
	memset(by_symbol, 0, sizeof(by_symbol));
	memset(past_the_end, 0, sizeof(past_the_end));
	forget_namesakes();
}

static struct match last_at(const struct table *table, uint64_t address)
{
	size_t slot = address % CACHE_SIZE;

	if (by_address[slot].address != address) {
		by_address[slot].address = address;
		by_address[slot].match = look_up(table, address);
	}
	return by_address[slot].match;
}

static bool has_time(const struct frame *frame)
{
	return frame->when.source != NO_TIME && !options.has_time;
}

/* The time to which @frame's region must be nearest.  Without one, the last to live is chosen. */
static uint64_t time_of(const struct frame *frame)
{
	if (options.has_time)
		return options.time;
	return has_time(frame) ? frame->when.time : UINT64_MAX;
}

static bool same_place(const struct line *a, const struct line *b)
{
	return a == b || (a && b && a->number == b->number && !strcmp(a->file, b->file));
}

static void find_line(struct table *table, struct answer *answer)
{
	const struct program *program = program_of(table, answer->match.region);
	uint64_t offset = answer->address - answer->match.region->start;
	const struct line *call = offset ? line_at(program, offset - 1) : NULL;

	answer->line = answer->kind == ADDRESS_RETURN && offset ? call : line_at(program, offset);
	if (answer->kind == ADDRESS_UNKNOWN && !same_place(call, answer->line))
		answer->line_of_call = call;
	answer->no_line = answer->line ? NULL : why_no_line(program);
}

/* Why the time of --at doesn't settle it, or NULL. */
static const char *doubt_about_option(const struct table *table, const struct region *region)
{
	if (options.time < table->complete_from && (!region || !region->born))
		return "the history doesn't reach back to that time";
	if (!table->source.live && table->source.time && options.time > table->source.time &&
	    (!region || !region->died))
		return "that time is after the export";
	return NULL;
}

static bool is_yet_to_come(uint64_t time)
{
	const uint64_t now = kernel_boot_time() / NSEC_PER_SEC;

	return time / NSEC_PER_SEC > now + now / 100 + 60;
}

/* A call may be a region's last instruction, and a trampoline may return to its first. */
static uint64_t place_of(const struct table *table, const struct answer *answer)
{
	return answer->address - (answer->kind == ADDRESS_RETURN &&
				  last_at(table, answer->address - 1).region);
}

static void settle_by_time(const struct table *table, const struct frame *frame, uint64_t place,
			   struct answer *answer)
{
	struct region *best = answer->match.region;

	if (time_from_life(best, frame->when.time))
		best = nearest_at(table, place, frame->when.time, NULL, NULL);
	answer->by_clock = answer->match.nr_earlier;
	answer->match = (struct match){ best };
	if (time_from_life(best, frame->when.time) > CLOCK_SKEW)
		answer->doubt = "it didn't live at that time";
}

static void find_by_address(struct table *table, const struct frame *frame, struct answer *answer)
{
	uint64_t place = place_of(table, answer);

	answer->match = last_at(table, place);
	if (!answer->match.region)
		return;
	if (has_time(frame) && table->source.live && is_yet_to_come(frame->when.time)) {
		*answer = (struct answer){ .doubt = "that time is yet to come" OTHER_BOOT };
		return;
	}
	if (has_time(frame))
		settle_by_time(table, frame, place, answer);
	find_line(table, answer);
}

/* Could a region of @size bytes, and of @frame's name, have been printed as @frame? */
static bool fits(uint64_t size, const struct frame *frame, enum address_kind kind)
{
	return (!frame->size || frame->size == size) &&
	       (frame->offset < size || (frame->offset == size && size && kind == ADDRESS_RETURN));
}

/* A symbolizer would have taken a nearer symbol that was there all the while. */
static bool has_nearer_symbol(const struct table *table, uint64_t start, const struct region *hit)
{
	const struct region *other = living_from(table, start);

	for (; other && other->start < hit->start; other = living_from(table, other->start))
		if (strncmp(other->kind, "kprobe-", strlen("kprobe-")) &&
		    (!hit->died || other->born < hit->died))
			return true;
	return false;
}

/* Returns false if this and an earlier @start lead to different places. */
static bool try_past(struct table *table, const struct frame *frame, uint64_t start, bool is_only,
		     struct answer *answer)
{
	struct answer found = { .address = start + frame->offset, .kind = answer->kind };

	find_by_address(table, frame, &found);
	if (!found.match.region ||
	    (!is_only && has_nearer_symbol(table, start, found.match.region)))
		return true;
	if (answer->match.region && answer->address != found.address)
		return false;
	*answer = found;
	return true;
}

static uint64_t next_past_module(const struct frame *frame, size_t *cursor)
{
	return next_past_bystander(frame->name.start, size_of(frame->name), frame->offset, cursor);
}

/* bpftrace and bcc name code that has gone by the nearest symbol that is left. */
static void find_past_the_end(struct table *table, const struct frame *frame,
			      struct region **named, size_t count, struct answer *answer)
{
	size_t cursor = 0, living = 0, i;
	bool agreed = true;
	uint64_t address;

	for (i = 0; i < count; i++) {
		if (frame->offset <= named[i]->end - named[i]->start - !!answer->kind)
			return;
		living += !named[i]->died;
	}
	for (i = 0; i < (living ?: count) && agreed; i++)
		agreed = try_past(table, frame, named[i]->start, count == 1, answer);
	while (!count && table->source.live && agreed &&
	       (address = next_past_module(frame, &cursor)))
		agreed = try_past(table, frame, address - frame->offset, true, answer);
	if (!agreed)
		*answer = (struct answer){ .doubt = "several symbols have that name" };
	answer->is_outside = count || says_something(answer);
}

static const struct copies_line *line_of_copies(struct table *table, const struct frame *frame,
						struct region **named, size_t count,
						enum address_kind kind)
{
	struct copies_line *found =
		&by_symbol[((uintptr_t)named + frame->offset) % ARRAY_SIZE(by_symbol)];
	size_t i;

	if (found->named == named && found->offset == frame->offset &&
	    found->size == frame->size && found->kind == kind)
		return found;
	*found = (struct copies_line){ named, frame->offset, frame->size, kind };
	for (i = 0; i < count; i++) {
		struct answer each = { { named[i] }, named[i]->start + frame->offset, kind };

		if (!fits(named[i]->end - named[i]->start, frame, kind) ||
		    (options.has_time && !lived_at(named[i], options.time)))
			continue;
		find_line(table, &each);
		if (!each.line)
			continue;
		found->differ |= found->line && !same_place(each.line, found->line);
		found->line = each.line;
		found->line_of_call = each.line_of_call;
	}
	return found;
}

/* Copies of a program are the same code.  Other regions have only their name in common. */
static void find_among(struct table *table, const struct frame *frame, struct region **named,
		       size_t count, struct answer *answer)
{
	const struct namesakes *namesakes = count ? index_namesakes(table, named, count) : NULL;
	const struct copies_line *shared = NULL;
	struct region *best = NULL;
	bool with_process = false;
	size_t fitting = 0, i;

	for (i = 0; namesakes && i < namesakes->nr_sizes; i++) {
		const struct copies *copies = &namesakes->sizes[i];

		if (!fits(copies->size, frame, answer->kind))
			continue;
		fitting += copies->count;
		with_process |= copies->with_process;
		best = nearest_copy(copies, time_of(frame), best);
	}
	*answer = (struct answer){ .kind = answer->kind };
	if (fitting > 1 && namesakes->may_have_lines)
		shared = line_of_copies(table, frame, named, count, answer->kind);

	if ((fitting > 1 && with_process) || (shared && shared->differ)) {
		*answer = (struct answer){ .doubt = "several regions fit that symbol" };
	} else if (best) {
		answer->match.region = best;
		answer->address = best->start + frame->offset;
		answer->is_named = true;
		find_line(table, answer);
		if (shared && shared->line && !answer->line) {
			answer->line = shared->line;
			answer->line_of_call = shared->line_of_call;
			answer->no_line = NULL;
		}
	}
	answer->nr_copies = fitting > 1 ? fitting : 0;
}

static struct region **namesakes_of(struct table *table, const struct frame *frame, size_t *count)
{
	return regions_named(table, frame->name.start, size_of(frame->name), count);
}

static void find_by_symbol(struct table *table, const struct frame *frame, struct answer *answer)
{
	size_t count;
	struct region **named = namesakes_of(table, frame, &count);
	struct cached_symbol *cached =
		&past_the_end[((uintptr_t)named + frame->offset) % ARRAY_SIZE(past_the_end)];
	const bool may_cache = count && !has_time(frame);
	const enum address_kind kind = answer->kind;

	find_among(table, frame, named, count, answer);
	if (says_something(answer) || frame->size)
		return;
	if (may_cache && cached->named == named && cached->offset == frame->offset &&
	    cached->kind == kind) {
		*answer = cached->answer;
		return;
	}
	find_past_the_end(table, frame, named, count, answer);
	if (may_cache)
		*cached = (struct cached_symbol){ named, frame->offset, kind, *answer };
}

/*
 * perf makes its own names for programs.  Their ends may differ from the kernel's, or else their
 * tags: it has that of the main function where the kernel has that of the whole program.
 */
static bool has_name(const struct region *region, const struct frame *frame)
{
	struct span end = frame->name;

	if (!starts_with(end, "bpf_prog_") || size_of(end) < PROGRAM_AND_TAG)
		return is_text(region->name, frame->name);
	if (!strncmp(region->name, end.start, PROGRAM_AND_TAG))
		return true;
	end.start += PROGRAM_AND_TAG;
	/* It calls a function "F" if there is no BTF. */
	return !frame->size && is_built_in(region, JF_KIND_BPF_PROG) &&
	       strlen(region->name) >= PROGRAM_AND_TAG &&
	       (is_text("_F", end) ||
		(!is_empty(end) && is_text(region->name + PROGRAM_AND_TAG, end)));
}

static bool agrees(const struct region *region, const void *data)
{
	const struct frame *frame = data;

	return has_name(region, frame) &&
	       (!frame->has_offset || frame->address - region->start == frame->offset) &&
	       (!frame->size || frame->size == region->end - region->start);
}

/* The symbol settles an address that was reused. */
static struct region *find_agreeing(const struct table *table, const struct frame *frame,
				    uint64_t place)
{
	struct region *best = last_at(table, place).region;

	if (!best || (agrees(best, frame) && !best->died &&
		      (!has_time(frame) || lived_at(best, frame->when.time))))
		return best;
	return nearest_at(table, place, time_of(frame), agrees, frame);
}

/* Is the frame's symbol only the nearest below its address? */
static bool is_bystander(struct table *table, const struct frame *frame)
{
	size_t cursor = 0, count;
	struct region **named = namesakes_of(table, frame, &count);
	uint64_t address;

	if (!frame->has_offset || frame->size)
		return false;
	while (table->source.live && (address = next_past_module(frame, &cursor)))
		if (address == frame->address)
			return true;
	while (count--)
		if (named[count]->start + frame->offset == frame->address &&
		    frame->address >= named[count]->end)
			return true;
	return false;
}

static void find_by_both(struct table *table, const struct frame *frame, struct answer *answer)
{
	const bool generated = starts_with(frame->name, "bpf_prog_") ||
			       starts_with(frame->name, "bpf_trampoline_");
	const uint64_t place = place_of(table, answer);
	const struct region *there = last_at(table, place).region;

	if (!there && !generated)
		return;
	answer->match.region = find_agreeing(table, frame, place);
	if (answer->match.region) {
		contradicted = false;
		answer->is_named = true;
		find_line(table, answer);
	} else if (ends_with(frame->name, "insn_page")) {
		/* That is all that the kernel calls a page of kprobes' code. */
		find_by_address(table, frame, answer);
	} else if (is_bystander(table, frame)) {
		find_by_address(table, frame, answer);
		answer->is_outside = true;
	} else if (there && (generated || !there->died)) {
		contradicted |= generated;
		answer->doubt = "the registry has other code at this address" OTHER_BOOT;
	} else if (!there && frame->has_offset) {
		find_by_symbol(table, frame, answer);
		if (!answer->is_named || !answer->line)
			*answer = (struct answer){};
		answer->only_line = true;
	}
}

struct answer answer_for(struct table *table, const struct frame *frame)
{
	struct answer answer = {
		.address = frame->address,
		.kind = frame->kind ?: options.assumed,
	};

	if (!frame->address) {
		find_by_symbol(table, frame, &answer);
	} else if (!is_empty(frame->name)) {
		find_by_both(table, frame, &answer);
	} else {
		find_by_address(table, frame, &answer);
		if (answer.match.region && contradicted)
			answer = (struct answer){
				.doubt = "an earlier frame contradicted the registry" OTHER_BOOT
			};
	}
	if (frame->address)
		answer.address = answer.only_line ? answer.address : frame->address;
	if (options.has_time && !answer.doubt && (answer.match.region || !frame->input_line))
		answer.doubt = doubt_about_option(table, answer.match.region);
	return answer;
}
