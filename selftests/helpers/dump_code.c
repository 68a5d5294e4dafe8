// SPDX-License-Identifier: GPL-2.0
/* dump_code DIR: save each region's code, after a byte for its class, to seed the fuzzer. */
#include <elf.h>
#include <fcntl.h>
#include <jitframe/layout.h>

#include "lib/regions.h"

static off_t kcore_offset(int kcore, uint64_t addr)
{
	Elf64_Ehdr header;
	Elf64_Phdr part;
	unsigned int i;

	must(pread(kcore, &header, sizeof(header), 0) == sizeof(header));
	for (i = 0; i < header.e_phnum; i++) {
		must(pread(kcore, &part, sizeof(part), header.e_phoff + i * sizeof(part)) > 0);
		if (part.p_type == PT_LOAD && addr - part.p_vaddr < part.p_memsz)
			return part.p_offset + addr - part.p_vaddr;
	}
	give_up("/proc/kcore has nothing at %lx", addr);
}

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
	int kcore = open("/proc/kcore", O_RDONLY);
	const struct region *region;

	must(argc == 2 && kcore >= 0 && !chdir(argv[1]));
	for_each_region(region, regions) {
		ssize_t size = region->end - region->start;
		char *code = malloc(size + 1), name[64];
		FILE *seed;

		must(code);
		must(pread(kcore, code + 1, size, kcore_offset(kcore, region->start)) == size);
		code[0] = class_of(region->kind);
		snprintf(name, sizeof(name), "%s-%zu", region->kind, region - regions.all);
		seed = fopen(name, "w");
		must(seed && fwrite(code, size + 1, 1, seed) && !fclose(seed));
		free(code);
	}
	return 0;
}
