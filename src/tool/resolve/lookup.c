// SPDX-License-Identifier: GPL-2.0
/*
 * Work out which region (a range of generated code) a frame is in, and at which source line.
 *
 * A frame has an address, a symbol or both, and sometimes a time.  The kernel reuses addresses, and
 * a program that is loaded many times has many regions of one name, so the address or the symbol
 * alone often fits several regions, living or dead (freed).  answer_for() is the entry point.
 */
#include "abi/names.h"
#include "tool/input/module_symbols.h"
#include "tool/input/programs.h"
#include "tool/resolve/clocks.h"
#include "tool/resolve/lookup.h"
#include "tool/resolve/nearest.h"

#define CACHE_SIZE	4096
#define PROGRAM_AND_TAG	(sizeof("bpf_prog_0123456789abcdef") - 1)

/*
 * A cache of look_up()'s results.  Thousands of regions may have been at one address, and a profile
 * repeats the same addresses many times.
 */
static struct {
	uint64_t address;
	struct match match;
} by_address[CACHE_SIZE];

/*
 * A cache for line_of_copies(): the source line at one offset in all the regions of one name.  The
 * key is named, offset, size and kind.  The result doesn't depend on the frame's time.
 */
static struct copies_line {
	struct region **named;
	uint64_t offset, size;
	enum address_kind kind;
	const struct line *line, *line_of_call;	/* from any copy that has a line there */
	bool differ;				/* two copies have different lines there */
} by_symbol[CACHE_SIZE];

/* A cache of find_past_the_end()'s answers.  It is used only for frames that have no time. */
static struct cached_symbol {
	struct region **named;
	uint64_t offset;
	enum address_kind kind;
	struct answer answer;
} past_the_end[CACHE_SIZE / 8];

/*
 * Set when a frame pairs an address with a BPF symbol, and the table has other code at that
 * address.  The text is then probably from another boot, so bare addresses get no answer until a
 * later frame's address and symbol agree with the table again.
 */
static bool contradicted;

/* Empty the caches, which point into the table.  Call this whenever the table is read again. */
void forget_answers(void)
{
	memset(by_address, 0, sizeof(by_address));
	memset(by_symbol, 0, sizeof(by_symbol));
	memset(past_the_end, 0, sizeof(past_the_end));
	forget_name_groups();
}

/* A cached look_up(): the last region at @address, or with --at the region there at that time. */
static struct match last_at(const struct table *table, uint64_t address)
{
	size_t slot = address % CACHE_SIZE;

	if (by_address[slot].address != address) {
		by_address[slot].address = address;
		by_address[slot].match = look_up(table, address);
	}
	return by_address[slot].match;
}

static bool same_place(const struct line *a, const struct line *b)
{
	return a == b || (a && b && a->number == b->number && !strcmp(a->file, b->file));
}

/*
 * Fill in the source line of @answer, whose region and address are already set.  A return address
 * gets the line of the call, which is that of the byte before it.  If the kind of address is
 * unknown and the two lines differ, the answer gets both.
 */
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

/*
 * Return the address to look up for @answer.
 *
 * If a call is the last instruction of a region, its return address lies just past that region, so
 * a return address is looked up one byte earlier.  But a trampoline may also return to the first
 * byte of a region.  So if there is no region at the byte before, use the address itself.
 */
static uint64_t place_of(const struct table *table, const struct answer *answer)
{
	return answer->address - (answer->kind == ADDRESS_RETURN &&
				  last_at(table, answer->address - 1).region);
}

/* Fill in @answer from answer->address and the frame's time.  The frame's symbol is ignored. */
static void find_by_address(struct table *table, const struct frame *frame, struct answer *answer)
{
	uint64_t place = place_of(table, answer);

	answer->match = last_at(table, place);
	if (!answer->match.region)
		return;
	if (has_time(frame))
		choose_by_time(table, frame->when.time, place, answer);
	find_line(table, answer);
}

/*
 * Could the frame's offset and size describe a region of @size bytes?  Only a return address may
 * have an offset that equals the size.
 */
static bool fits(uint64_t size, const struct frame *frame, enum address_kind kind)
{
	return (!frame->size || frame->size == size) &&
	       (frame->offset < size || (frame->offset == size && size && kind == ADDRESS_RETURN));
}

/*
 * Is there a living region between the symbol at @start and the region @hit, born before @hit died?
 * A symbolizer would have named an address in @hit after that nearer region, so the text can't mean
 * the symbol at @start.  Kprobes' buffers and slots don't count.
 */
static bool has_nearer_symbol(const struct table *table, uint64_t start, const struct region *hit)
{
	const struct region *other = living_from(table, start);

	for (; other && other->start < hit->start; other = living_from(table, other->start))
		if (strncmp(other->kind, "kprobe-", strlen("kprobe-")) &&
		    (!hit->died || other->born < hit->died))
			return true;
	return false;
}

/*
 * Suppose that the frame's symbol starts at @start, and put into @answer the region that the
 * frame's offset then leads to, if any.  @is_only says not to rule @start out because of a nearer
 * symbol.  Returns false if an earlier call, with another @start, found a region at a different
 * address.
 */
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

/* Iterate over the addresses that the frame could mean if its symbol belongs to a module. */
static uint64_t next_past_module(const struct frame *frame, size_t *cursor)
{
	return next_address_past_symbol(frame->name.start, size_of(frame->name), frame->offset,
					cursor);
}

/*
 * Handle a frame whose offset is beyond the end of its symbol.
 *
 * bpftrace and bcc symbolize a stack when they print it.  If the code has been freed by then, they
 * print the nearest remaining symbol below the address, with a large offset.  Recover the address
 * by adding the offset to that symbol's start, and look the address up.
 *
 * @named holds the @count regions that have the symbol's name, with the living ones first.  The
 * dead ones are tried only if none is living.  If @count is 0, try the running kernel's module
 * symbols.
 */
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

/*
 * Return the source line at the frame's offset in those of the @count regions in @named that fit
 * the frame, and whether they disagree about it.  The result is valid until the next call.
 */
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

/*
 * Answer a frame from its symbol, given the @count regions in @named that have that name.
 *
 * If several regions fit, choose the one that lived nearest to the frame's time.  That is safe for
 * copies of one BPF program, which are the same code, and a copy without source lines can use
 * another copy's.  The answer is only a doubt if the copies' lines differ, or if the regions are
 * classic filters with known processes, which have nothing in common but their name.  Even then
 * there is an answer if exactly one of the regions existed at the frame's time.
 */
static void find_among(struct table *table, const struct frame *frame, struct region **named,
		       size_t count, struct answer *answer)
{
	const struct name_group *group = count ? group_of_name(table, named, count) : NULL;
	const struct copies_line *shared = NULL;
	struct region *best = NULL;
	bool with_process = false;
	size_t fitting = 0, living = 0, i;

	for (i = 0; group && i < group->nr_sizes; i++) {
		const struct copies *copies = &group->sizes[i];

		if (!fits(copies->size, frame, answer->kind))
			continue;
		fitting += copies->count;
		living += has_time(frame) ? count_living_at(copies, frame->when.time) : 0;
		with_process |= copies->with_process;
		best = nearest_copy(copies, time_of(frame), best);
	}
	*answer = (struct answer){ .kind = answer->kind };
	if (fitting > 1 && group->may_have_lines)
		shared = line_of_copies(table, frame, named, count, answer->kind);
	answer->by_clock = (fitting > 1 && with_process) || (shared && shared->differ);

	if (answer->by_clock && living != 1) {
		*answer = (struct answer){ .doubt = "several regions fit that symbol" };
	} else if (best) {
		answer->match.region = best;
		answer->address = best->start + frame->offset;
		answer->is_named = true;
		find_line(table, answer);
		if (shared && shared->line && !shared->differ && !answer->line) {
			answer->line = shared->line;
			answer->line_of_call = shared->line_of_call;
			answer->no_line = NULL;
		}
	}
	answer->nr_copies = fitting > 1 ? fitting : 0;
}

/* Return the regions that have the name in @frame, and put their number in *@count. */
static struct region **regions_named_in(struct table *table, const struct frame *frame,
					size_t *count)
{
	return regions_named(table, frame->name.start, size_of(frame->name), count);
}

/*
 * Fill in @answer from the frame's symbol and offset.  A frame that gives the symbol's size was
 * printed by the kernel, which never names an address after a symbol that ends before it.
 */
static void find_by_symbol(struct table *table, const struct frame *frame, struct answer *answer)
{
	size_t count;
	struct region **named = regions_named_in(table, frame, &count);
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
 * Is the frame's symbol a name for @region?
 *
 * perf builds its own "bpf_prog_TAG_NAME" for a BPF program, and either part may differ from the
 * kernel's.  For the main function, perf uses that function's tag where the kernel uses the whole
 * program's.  So a match of either TAG or NAME is enough.
 */
static bool has_name(const struct region *region, const struct frame *frame)
{
	struct span end = frame->name;

	if (!starts_with(end, "bpf_prog_") || size_of(end) < PROGRAM_AND_TAG)
		return is_text(region->name, frame->name);
	if (!strncmp(region->name, end.start, PROGRAM_AND_TAG))
		return true;
	end.start += PROGRAM_AND_TAG;
	/* perf names a function "F" if the program has no BTF. */
	return !frame->size && is_built_in(region, JF_KIND_BPF_PROG) &&
	       strlen(region->name) >= PROGRAM_AND_TAG &&
	       (is_text("_F", end) ||
		(!is_empty(end) && is_text(region->name + PROGRAM_AND_TAG, end)));
}

/* A region_test_t: do the name, offset and size in the frame @data all match @region? */
static bool agrees(const struct region *region, const void *data)
{
	const struct frame *frame = data;

	return has_name(region, frame) &&
	       (!frame->has_offset || frame->address - region->start == frame->offset) &&
	       (!frame->size || frame->size == region->end - region->start);
}

/*
 * Of the regions that have been at @place, return the one that matches the frame's symbol and lived
 * nearest to the frame's time.  Returns NULL if none matches.
 */
static struct region *find_agreeing(const struct table *table, const struct frame *frame,
				    uint64_t place)
{
	struct region *best = last_at(table, place).region;

	if (!best || (agrees(best, frame) && !best->died &&
		      (!has_time(frame) || lived_at(best, frame->when.time))))
		return best;
	return nearest_at(table, place, time_of(frame), EITHER_SIDE, agrees, frame);
}

/*
 * Does the frame's address lie past the end of the frame's symbol, at just the offset given?  Then
 * the symbolizer printed the nearest symbol below the address, and the frame doesn't contradict the
 * table.
 */
static bool is_only_nearest_symbol(struct table *table, const struct frame *frame)
{
	size_t cursor = 0, count;
	struct region **named = regions_named_in(table, frame, &count);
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

static bool is_generated_name(struct span name)
{
	return starts_with(name, "bpf_prog_") || starts_with(name, "bpf_trampoline_");
}

/*
 * Some region has been at @place.  Could a tool still have printed the frame's symbol for @place in
 * this boot?  perf, bpftrace and gdb name an address after the nearest symbol that they know when
 * they print it.  But they give no size, they can't invent the name or the place of BPF code, and
 * no symbol starts inside code that still exists.
 */
static bool may_be_guessed(struct table *table, const struct frame *frame, uint64_t place)
{
	const struct region *region = nearest_at(table, place, time_of(frame), EITHER_SIDE, NULL,
						 NULL);
	struct region **named;
	size_t count;

	if (frame->size)
		return false;
	if (!is_generated_name(frame->name))
		return !frame->has_offset || region->died ||
		       frame->address - frame->offset < region->start;
	for (named = regions_named_in(table, frame, &count); count--; named++)
		if (frame->has_offset ? (*named)->start + frame->offset == frame->address :
					(*named)->start <= frame->address)
			return true;
	return false;
}

/*
 * @answer has the region that matches the frame's symbol.  If the frame has no size, some tool has
 * chosen that symbol, perhaps from a /proc/kallsyms of long after the frame's time.  So if another
 * region was at @place at that time, answer with that region instead.
 */
static void prefer_the_time(const struct table *table, const struct frame *frame, uint64_t place,
			    struct answer *answer)
{
	struct region *named = answer->match.region, *then;
	const uint64_t time = time_of(frame);

	if (frame->size || time == UINT64_MAX || lived_at(named, time))
		return;
	then = nearest_at(table, place, time, NOT_YET_FREED, NULL, NULL);
	if (!then || !lived_at(then, time))
		return;
	answer->match.region = then;
	answer->is_named = false;
	answer->by_clock = has_time(frame);
	if (may_have_lived(named, frame)) {
		answer->rival = named;
		answer->doubt = "the symbol and the time disagree";
		answer->is_likely = true;
	}
}

/*
 * Answer a frame whose symbol may be a guess, by its address.  A module can be loaded where
 * generated code has been, so the symbol may also be right, unless the region was still there at
 * the frame's time.
 */
static void overrule_guess(struct table *table, const struct frame *frame, struct answer *answer)
{
	const struct region *region;

	find_by_address(table, frame, answer);
	region = answer->match.region;
	if (!may_have_lived(region, frame)) {
		*answer = (struct answer){};
		return;
	}
	answer->is_outside = frame->offset > frame->address - region->start;
	if (region->died && time_of(frame) == UINT64_MAX)
		answer->doubt = "the frame has no time, and its own symbol may be right";
}

/*
 * Fill in @answer for a frame that has both an address and a symbol.  If the two contradict the
 * table, the answer is a doubt.  If no region is known at the address, another copy of the named
 * program may still supply the source line.
 */
static void find_by_both(struct table *table, const struct frame *frame, struct answer *answer)
{
	const bool generated = is_generated_name(frame->name);
	const uint64_t place = place_of(table, answer);
	const struct region *there = last_at(table, place).region;

	if (!there && !generated)
		return;
	answer->match.region = find_agreeing(table, frame, place);
	if (answer->match.region) {
		contradicted = false;
		answer->is_named = true;
		prefer_the_time(table, frame, place, answer);
		find_line(table, answer);
	} else if (ends_with(frame->name, "insn_page")) {
		/*
		 * kallsyms has only one symbol, such as kprobe_insn_page, for a whole page of
		 * kprobes' slots or buffers.
		 */
		find_by_address(table, frame, answer);
	} else if (is_only_nearest_symbol(table, frame)) {
		find_by_address(table, frame, answer);
		answer->is_outside = true;
	} else if (there && may_be_guessed(table, frame, place)) {
		overrule_guess(table, frame, answer);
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

/*
 * Return what @table knows about @frame.  Give the frames in the order of the input, because one
 * that contradicts the table affects the answers for those after it.
 */
struct answer answer_for(struct table *table, const struct frame *frame)
{
	struct answer answer = {
		.address = frame->address,
		.kind = frame->kind ?: options.assumed,
	};

	if (frame->lacks_context && answer.kind == ADDRESS_RETURN && table->cpu->has_unmarked_pc)
		answer.kind = options.assumed;
	if (frame->damage > MAY_BE_CUT)
		return (struct answer){ .is_half = true };
	if (!frame->address)
		find_by_symbol(table, frame, &answer);
	else if (!is_empty(frame->name))
		find_by_both(table, frame, &answer);
	else
		find_by_address(table, frame, &answer);
	/* If one more digit would still give an offset inside the region, it may have been cut. */
	if (frame->damage && answer.match.region && !frame->address &&
	    frame->offset * frame->offset_base <=
	    answer.match.region->end - answer.match.region->start)
		return (struct answer){ .is_half = true };
	if (contradicted && frame->address && answer.match.region && !answer.is_named)
		answer = (struct answer){
			.doubt = "an earlier frame contradicted the registry" OTHER_BOOT
		};
	check_time(table, frame, &answer);
	if (frame->address && !answer.only_line)
		answer.address = frame->address;
	if (answer.rival) {
		struct answer other = { { answer.rival }, answer.address, answer.kind };

		find_line(table, &other);
		answer.rival_line = other.line;
	}
	return answer;
}
