// SPDX-License-Identifier: GPL-2.0
/* Join a region with its BPF program: the type, the target and the source lines. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <bpf/btf.h>
#include <bpf/libbpf.h>

#include "abi/names.h"
#include "tool/input/programs.h"
#include "tool/input/targets.h"

/* The last program that was asked about: its subprograms tend to come together. */
static struct loaded {
	struct bpf_prog_info info;
	struct bpf_line_info *lines;
	__u64 *addresses;	/* of the lines */
	struct btf *btf;
} last;

static void drop_last(void)
{
	free(last.lines);
	free(last.addresses);
	btf__free(last.btf);
	last = (struct loaded){};
}

void forget_programs(void)
{
	drop_last();
	forget_targets();
}

static bool load_lines(void)
{
	__u32 count = last.info.nr_line_info;
	struct bpf_prog_info request = {
		.nr_line_info = count,
		.nr_jited_line_info = count,
		.line_info_rec_size = sizeof(*last.lines),
		.jited_line_info_rec_size = sizeof(*last.addresses),
	};

	last.lines = zalloc(count, sizeof(*last.lines));
	last.addresses = zalloc(count, sizeof(*last.addresses));
	request.line_info = (uintptr_t)last.lines;
	request.jited_line_info = (uintptr_t)last.addresses;
	if (!get_info(bpf_prog_get_fd_by_id(last.info.id), &request, sizeof(request)))
		return false;
	last.btf = btf__load_from_kernel_by_id(last.info.btf_id);
	return true;
}

static bool load(__u32 id)
{
	if (last.info.id == id)
		return true;
	drop_last();
	if (get_info(bpf_prog_get_fd_by_id(id), &last.info, sizeof(last.info)) &&
	    (!last.info.nr_line_info || load_lines()))
		return true;
	last.info.id = 0;
	return false;
}

static char *btf_string(__u32 offset)
{
	const char *text = btf__name_by_offset(last.btf, offset) ?: "";

	return checked(strdup(text + strspn(text, " \t")));
}

/* Of lines that share an address, the last has the code.  Line 0 stands for none. */
static void take_lines(struct region *region)
{
	struct program *program = &region->program;
	__u32 i, count = last.btf ? last.info.nr_line_info : 0;

	for (i = 0; i < count; i++) {
		const struct bpf_line_info *line = &last.lines[i];
		__u64 address = last.addresses[i];

		if (address < region->start || address >= region->end ||
		    (i + 1 < count && address == last.addresses[i + 1]))
			continue;
		*append(program->lines, program->nr_lines) = (struct line){
			.offset = address - region->start,
			.number = BPF_LINE_INFO_LINE_NUM(line->line_col),
			.column = BPF_LINE_INFO_LINE_COL(line->line_col),
			.file = btf_string(line->file_name_off),
			.text = btf_string(line->line_off),
		};
	}
}

static enum lineless ask_kernel(struct region *region)
{
	struct program *program = &region->program;
	const char *type;

	if (!load(region->id))
		return errno == ENOENT ? FREED : NO_ACCESS;
	type = libbpf_bpf_prog_type_str(last.info.type);
	program->type = type ? format_text("%s", type) : format_text("%u", last.info.type);
	program->target = program_target(&last.info);
	take_lines(region);
	if (program->nr_lines)
		return HAS_LINES;
	return last.info.nr_line_info ? NO_ACCESS : NO_BTF;
}

/* The kernel is asked only when the answer is first needed. */
const struct program *program_of(const struct table *table, struct region *region)
{
	struct program *program = &region->program;
	bool built_in = !region->owner || !strcmp(region->owner, "jitframe");

	if (program->known)
		return program;
	program->known = true;
	if (!built_in || strcmp(region->kind, JF_KIND_BPF_PROG))
		program->lineless = NOT_A_PROGRAM;
	else if (region->died)
		program->lineless = FREED;
	else
		program->lineless = table->source.live ? ask_kernel(region) : NOT_RECORDED;

	if (table->source.live && built_in && !region->died &&
	    !strcmp(region->kind, JF_KIND_BPF_TRAMPOLINE))
		program->target = trampoline_target(region->name);
	return program;
}
