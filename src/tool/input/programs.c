// SPDX-License-Identifier: GPL-2.0
/*
 * Find the type, the attach target and the source lines of the BPF program that a region of
 * generated code belongs to.  They come from bpf(2) while the program is loaded.  After it is
 * freed, the source lines come from the copy that the module keeps in its lines file.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <bpf/btf.h>
#include <bpf/libbpf.h>

#include "abi/names.h"
#include "tool/input/cgroups.h"
#include "tool/input/parse.h"
#include "tool/input/programs.h"
#include "tool/input/source.h"
#include "tool/input/targets.h"

/*
 * A cache of the last program fetched from the kernel.  Each subprogram is a region of its own, and
 * the regions of one program are usually looked up one after another.
 */
static struct loaded {
	struct bpf_prog_info info;
	struct bpf_line_info *lines;
	__u64 *addresses;	/* the JITed address of each of lines[] */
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

/*
 * Append @line, which starts at @address, to @region's program, which takes ownership of the line's
 * strings.  If several lines have one address, the earlier ones produced no machine code, so only
 * the last is kept.
 */
static void add_line(struct region *region, uint64_t address, struct line line)
{
	struct program *program = &region->program;

	line.offset = address - region->start;
	while (program->nr_lines && program->lines[program->nr_lines - 1].offset >= line.offset) {
		free(program->lines[--program->nr_lines].file);
		free(program->lines[program->nr_lines].text);
	}
	*append(program->lines, program->nr_lines) = line;
}

static bool holds(const struct region *region, uint64_t address)
{
	return address >= region->start && address < region->end;
}

/* Copy the cached program's lines that lie in @region.  Line number 0 means "no source line". */
static void take_lines(struct region *region)
{
	__u32 i, count = last.btf ? last.info.nr_line_info : 0;

	for (i = 0; i < count; i++)
		if (holds(region, last.addresses[i]))
			add_line(region, last.addresses[i], (struct line){
				.number = BPF_LINE_INFO_LINE_NUM(last.lines[i].line_col),
				.column = BPF_LINE_INFO_LINE_COL(last.lines[i].line_col),
				.file = btf_string(last.lines[i].file_name_off),
				.text = btf_string(last.lines[i].line_off),
			});
}

/*
 * Read the source lines that the module saved from freed programs, if @table is of the running
 * kernel.  The file is read only once, unless @again is set: that is for a program which may have
 * been freed since the last read.
 */
void read_kept_lines(struct table *table, bool again)
{
	if (!table->source.live || (table->strings[TEXT_LINES] && !again))
		return;
	free(table->source.texts[TEXT_LINES]);
	free(table->strings[TEXT_LINES]);
	table->nr_kept = 0;
	table->source.texts[TEXT_LINES] = read_debugfs(text_names[TEXT_LINES]);
	parse_kept_lines(table);
}

static bool take_kept_lines(struct table *table, struct region *region)
{
	size_t low = count_leading(i, table->nr_kept, table->kept[i].id < region->id);

	for (; low < table->nr_kept && table->kept[low].id == region->id; low++) {
		struct line line = table->kept[low].line;

		if (!holds(region, table->kept[low].address))
			continue;
		line.file = checked(strdup(line.file));
		line.text = zalloc(1, 1);
		add_line(region, table->kept[low].address, line);
	}
	return region->program.nr_lines;
}

static enum lineless ask_kernel(struct region *region)
{
	struct program *program = &region->program;
	const char *type;

	if (!load(region->id))
		return errno == ENOENT ? FREED : NO_ACCESS;
	type = libbpf_bpf_prog_type_str(last.info.type);
	program->type = type ? format_text("%s", type) : format_text("%u", last.info.type);
	take_lines(region);
	if (program->nr_lines)
		return HAS_LINES;
	return last.info.nr_line_info ? NO_ACCESS : NO_BTF;
}

static enum lineless find_lines(struct table *table, struct region *region)
{
	enum lineless why = region->died ? FREED : NOT_RECORDED;

	if (!is_built_in(region, JF_KIND_BPF_PROG))
		return NOT_A_PROGRAM;
	if (table->source.live && !region->died)
		why = ask_kernel(region);
	if (why != FREED && why != NOT_RECORDED)
		return why;
	read_kept_lines(table, false);
	if (take_kept_lines(table, region))
		return HAS_LINES;
	if (region->died)
		return why;
	read_kept_lines(table, true);
	return take_kept_lines(table, region) ? HAS_LINES : why;
}

/*
 * Return the type and source lines of @region's program, fetching them on the first call.  This
 * finds a trampoline's target too, but a program's target needs attached_program_of().
 */
const struct program *program_of(struct table *table, struct region *region)
{
	struct program *program = &region->program;

	if (program->known)
		return program;
	program->known = true;
	program->lineless = find_lines(table, region);
	if (table->source.live && is_built_in(region, JF_KIND_BPF_TRAMPOLINE)) {
		program->has_target = true;
		program->target = trampoline_target(region->name);
	}
	return program;
}

/*
 * Like program_of(), but also find what the program is attached to.  That is slow, because it
 * searches all of the system's links, perf events, network devices and cgroups.
 */
const struct program *attached_program_of(struct table *table, struct region *region)
{
	struct program *program = &region->program;

	program_of(table, region);
	if (!program->has_target && table->source.live) {
		if (program->type && load(region->id))
			find_targets(program, &last.info);
		if (region->filter.cgroup)
			add_name_to(&program->purposes[PURPOSE_CGROUPS],
				    cgroup_path(region->filter.cgroup));
	}
	program->has_target = true;
	return program;
}
