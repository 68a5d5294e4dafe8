// SPDX-License-Identifier: GPL-2.0
/*
 * dump_code DIR
 *
 * Save the code of each of jitframe's regions in a file in DIR, as seeds for the fuzzer.  Each file
 * starts with one byte that holds the code's enum jitframe_code.
 */
#include <jitframe/layout.h>

#include "lib/regions.h"
#include "lib/symbols.h"

static enum jitframe_code class_of(const char *kind)
{
	if (!strcmp(kind, "bpf-prog") || !strcmp(kind, "bpf-classic"))
		return JITFRAME_CODE_BPF_PROG;
	if (!strcmp(kind, "bpf-trampoline") || !strcmp(kind, "bpf-struct-ops"))
		return JITFRAME_CODE_BPF_TRAMPOLINE;
	return strcmp(kind, "ftrace-trampoline") ? JITFRAME_CODE_PLAIN : JITFRAME_CODE_THEN_DATA;
}

int main(int argc, char **argv)
{
	struct regions regions = read_regions();
	const struct region *region;

	must(argc == 2 && !chdir(argv[1]));
	for_each_region(region, regions) {
		ssize_t size = region->end - region->start;
		char *code = malloc(size + 1), name[64];
		FILE *seed;

		must(code);
		read_kernel(code + 1, region->start, size);
		code[0] = class_of(region->kind);
		snprintf(name, sizeof(name), "%s-%zu", region->kind, region - regions.all);
		seed = fopen(name, "w");
		must(seed && fwrite(code, size + 1, 1, seed) && !fclose(seed));
		free(code);
	}
	return 0;
}
