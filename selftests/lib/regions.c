// SPDX-License-Identifier: GPL-2.0
/* Parsing jitframe's files in debugfs, and comparing them with the kernel's own lists. */
#include "faults.h"
#include "programs.h"
#include "regions.h"
#include "symbols.h"

static void parse(char *line, struct region *region)
{
	char *field[13], *end;
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(field); i++)
		field[i] = strtok_r(i ? NULL : line, " ", &end);
	must(field[11] && !field[12] && strlen(field[0]) == 33 && field[0][16] == '-');
	*region = (struct region){
		.start = strtoull(field[0], NULL, 16),
		.end = strtoull(field[0] + 17, NULL, 16),
		.kind = field[1],
		.layout = field[2],
		.id = atoi(field[3]),
		.born = atof(field[4]),
		.owner = field[5],
		.name = field[11],
	};
}

/*
 * Read and parse the regions file.  This also checks its format, and ends the test unless each line
 * has twelve fields and the regions are sorted and don't overlap.
 */
struct regions read_regions(void)
{
	/*
	 * bpf_jit_harden hides the addresses of BPF code, so turn it off during the read.  Programs
	 * whose constants are already blinded stay blinded.
	 */
	long harden = swap_number(HARDEN, 0);
	struct regions regions = { .text = read_file(REGIONS) };
	char *rest = regions.text, *line;
	uint64_t last = 0;

	swap_number(HARDEN, harden);
	regions.all = calloc(count_of(rest, "\n"), sizeof(*regions.all));
	must(regions.all && *strsep(&rest, "\n") == '#');
	while (*(line = strsep(&rest, "\n"))) {
		struct region *region = &regions.all[regions.count++];

		parse(line, region);
		must(region->start >= last && region->end > region->start);
		last = region->end;
	}
	return regions;
}

void free_regions(struct regions regions)
{
	free(regions.all);
	free(regions.text);
}

const struct region *region_at(struct regions regions, uint64_t addr)
{
	const struct region *region;

	for_each_region(region, regions)
		if (addr >= region->start && addr < region->end)
			return region;
	return NULL;
}

/* Return the first of @regions whose name contains @part, or NULL if there is none. */
const struct region *region_named(struct regions regions, const char *part)
{
	const struct region *region;

	for_each_region(region, regions)
		if (strstr(region->name, part))
			return region;
	return NULL;
}

/* Return the region of the main function of the BPF program @fd, or end the test. */
struct region region_of(int fd)
{
	__u32 main_size = 0;
	struct bpf_prog_info info = {
		.nr_jited_func_lens = 1,
		.jited_func_lens = (uintptr_t)&main_size,
	};
	struct regions regions = read_regions();
	const struct region *region;

	must(!bpf_prog_get_info_by_fd(fd, &info, &(__u32){ sizeof(info) }));
	for_each_region(region, regions)
		if (region->id == info.id && contains(region->name, info.name) &&
		    region->end - region->start == main_size)
			return *region;
	give_up("program %u has no region", info.id);
}

struct region youngest_region(const char *kind)
{
	struct regions regions = read_regions();
	struct region youngest = {};
	const struct region *region;

	for_each_region(region, regions)
		if (!strcmp(region->kind, kind) && region->born > youngest.born)
			youngest = *region;
	must(youngest.born);
	return youngest;
}

unsigned int count_regions(const char *kind)
{
	struct regions regions = read_regions();
	const struct region *region;
	unsigned int count = 0;

	for_each_region(region, regions)
		count += !strcmp(region->kind, kind);
	free_regions(regions);
	return count;
}

/*
 * Compare the regions with the generated code in /proc/kallsyms, and count the differences: symbols
 * of BPF or ftrace that have no region of the same address and name, symbols that are listed twice,
 * and regions that have no symbol.
 */
unsigned int count_differences_from_kallsyms(void)
{
	long harden = swap_number(HARDEN, 0);
	struct regions regions = read_regions();
	char *text = read_added_symbols(), *rest = text, *line;
	bool *listed = calloc(regions.count + 1, sizeof(*listed));
	unsigned int differences = 0;
	const struct region *region;

	swap_number(HARDEN, harden);
	while (*(line = strsep(&rest, "\n"))) {
		char *module = strchr(line, '\t');
		uint64_t addr;

		if (!module ||
		    (strcmp(module, "\t[bpf]") && strcmp(module, "\t[__builtin__ftrace]")))
			continue;
		*module = '\0';
		addr = strtoull(line, NULL, 16);
		region = region_at(regions, addr);
		if (region && region->start == addr && !strcmp(region->name, line + 19) &&
		    !listed[region - regions.all])
			listed[region - regions.all] = true;
		else
			differences++;
	}
	/* Skip kprobes' regions: kallsyms lists only the pages that hold them. */
	for_each_region(region, regions)
		differences += !listed[region - regions.all] && strncmp(region->kind, "kprobe-", 7);
	free_regions(regions);
	free(text);
	free(listed);
	return differences;
}

long read_stat(const char *name)
{
	char *text = read_file(STATS), *rest = text, *line;
	long value;

	while (*(line = strsep(&rest, "\n"))) {
		if (strcmp(strsep(&line, " "), name))
			continue;
		value = atol(line);
		free(text);
		return value;
	}
	give_up("stats has no %s", name);
}

/*
 * Return whether the features file shows the feature @name in @state.  Reading that file also makes
 * jitframe run an audit, which compares its regions with the kernel's code.
 */
bool feature_is(const char *name, const char *state)
{
	char *text = read_file(FEATURES), line[64];
	bool found;

	snprintf(line, sizeof(line), "\n%-17s %s ", name, state);
	found = strstr(text, line);
	free(text);
	return found;
}

/* Add up the counters in which jitframe records that its regions had gone out of date. */
long count_faults_noticed(void)
{
	return read_stat("missed_births") + read_stat("missed_deaths") + read_stat("stuck_pending");
}

/* Return true if jitframe is unloaded, and has left no file, kprobe, ftrace hook or symbol. */
bool nothing_is_left(void)
{
	return !is_loaded("jitframe") && access(REGIONS, F_OK) &&
	       !*read_file(DEBUGFS "kprobes/list") &&
	       !strstr(read_file(TRACEFS "enabled_functions"), UNWINDER_SITE) &&
	       !strstr(read_file(TRACEFS "enabled_functions"), "bpf_jit_free") &&
	       !strstr(read_added_symbols(), "bpf_classic_filter");
}

bool has_region_at(uint64_t addr)
{
	struct regions regions = read_regions();
	const bool found = region_at(regions, addr);

	free_regions(regions);
	return found;
}

/* Close the BPF program @fd, and wait until its region has gone. */
void free_program(int fd)
{
	const uint64_t start = region_of(fd).start;

	close(fd);
	must(eventually(PATIENCE, !has_region_at(start)));
}

/*
 * Load and free a program of @old_length instructions, and then load programs of @new_length until
 * one overlaps its addresses.
 *
 * In a pack, a program goes into the lowest gap that fits, so keep the programs that miss.  Without
 * packs, a program gets a random place in a page of its own, and the kernel may have given the
 * freed page to something else.  So free each program that misses, and after four tries start again
 * from the first step.  The page is reused only if the two lengths are close.
 */
struct reuse reuse_an_address(unsigned int old_length, unsigned int new_length)
{
	unsigned int round, tries;
	struct reuse reuse;
	int fd;

	for (round = 0; round < 100; round++) {
		fd = load_long_program(old_length);
		reuse.old = region_of(fd);
		reuse.while_old = now();
		free_program(fd);
		reuse.between = now();
		for (tries = 0; tries < 4; tries++) {
			fd = load_long_program(new_length);
			reuse.new = region_of(fd);
			if (reuse.new.start < reuse.old.end && reuse.new.end > reuse.old.start)
				return reuse;
			if (!packs_programs())
				free_program(fd);
		}
	}
	give_up("the kernel put no new program at the address of a freed one");
}
