// SPDX-License-Identifier: GPL-2.0
#include "programs.h"
#include "regions.h"
#include "symbols.h"

static void parse(char *line, struct region *region)
{
	char *field[12], *end;
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(field); i++)
		field[i] = strtok_r(i ? NULL : line, " ", &end);
	must(field[10] && !field[11] && strlen(field[0]) == 33 && field[0][16] == '-');
	*region = (struct region){
		.start = strtoull(field[0], NULL, 16),
		.end = strtoull(field[0] + 17, NULL, 16),
		.kind = field[1],
		.layout = field[2],
		.id = atoi(field[3]),
		.born = atof(field[4]),
		.owner = field[5],
		.name = field[10],
	};
}

/* Every reading checks the format: eleven fields, sorted, never overlapping. */
struct regions read_regions(void)
{
	/* Hardening hides BPF's addresses; programs that are already blinded stay so. */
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

const struct region *region_named(struct regions regions, const char *part)
{
	const struct region *region;

	for_each_region(region, regions)
		if (strstr(region->name, part))
			return region;
	return NULL;
}

/* The region of a program's main function. */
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

/* Generated code in kallsyms that has no such region or is there twice, and the reverse. */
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
	/* kallsyms has only the pages that kprobes' slots are in. */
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

/* Reading the file makes the module audit itself. */
bool feature_is(const char *name, const char *state)
{
	char *text = read_file(FEATURES), line[64];
	bool found;

	snprintf(line, sizeof(line), "\n%-17s %s ", name, state);
	found = strstr(text, line);
	free(text);
	return found;
}

long count_faults_noticed(void)
{
	return read_stat("missed_births") + read_stat("missed_deaths") + read_stat("stuck_pending");
}

bool nothing_is_left(void)
{
	return !is_loaded("jitframe") && access(REGIONS, F_OK) &&
	       !*read_file(DEBUGFS "kprobes/list") &&
	       !strstr(read_file(TRACEFS "enabled_functions"), UNWINDER_SITE) &&
	       !strstr(read_file(TRACEFS "enabled_functions"), "bpf_jit_free") &&
	       !strstr(read_added_symbols(), "bpf_classic_filter");
}
