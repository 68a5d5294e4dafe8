// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>

#include "symbols.h"
#include "system.h"

#define KALLSYMS	"/proc/kallsyms"

static char *vmlinux;
static unsigned int nr_vmlinux;

/* The lines of /proc/kallsyms that never change.  They take seconds to read under emulation. */
const char *vmlinux_symbols(void)
{
	char *end;

	if (vmlinux)
		return vmlinux;
	vmlinux = read_file(KALLSYMS);
	/* All the others have a tab. */
	end = memrchr(vmlinux, '\n', strcspn(vmlinux, "\t"));
	must(end);
	end[1] = '\0';
	nr_vmlinux = count_of(vmlinux, "\n");
	return vmlinux;
}

/* The rest of /proc/kallsyms, as it is now, from the last of those lines on. */
char *read_added_symbols(void)
{
	int fd = open(KALLSYMS, O_RDONLY);
	char *text;

	must(vmlinux_symbols() && fd >= 0);
	load("jf_target", "");
	target("skip-symbols %d %u", fd, nr_vmlinux - 1);
	text = read_all(fd);
	close(fd);
	/* A first line of vmlinux's shows that no other was skipped. */
	must(text[strcspn(text, "\t\n")] == '\n');
	return text;
}

/* The line of the first symbol in vmlinux with that name. */
static const char *symbol_line(const char *name)
{
	char needle[600];
	const char *found;

	snprintf(needle, sizeof(needle), " %s\n", name);
	found = strstr(vmlinux_symbols(), needle);
	return found ? found - strlen("ffffffff00000000 t") : NULL;
}

/* 0 if the kernel has no such symbol. */
uint64_t symbol_address(const char *name)
{
	const char *line = symbol_line(name);

	return line ? strtoull(line, NULL, 16) : 0;
}

uint64_t symbol_end(const char *name)
{
	const char *line = symbol_line(name);
	uint64_t start = symbol_address(name);

	must(line);
	while (strtoull(line, NULL, 16) == start)
		line = strchr(line, '\n') + 1;
	return strtoull(line, NULL, 16);
}

/* The function that this kernel calls when a BPF trampoline is written. */
const char *finalizing_site(void)
{
	if (symbol_address("arch_protect_bpf_trampoline"))
		return "arch_protect_bpf_trampoline";
	return symbol_address("set_memory_rox") ? "set_memory_rox" : "set_memory_x";
}

bool has_frame_pointers(void)
{
	return !symbol_address("__start_orc_unwind");
}

bool is_realtime(void)
{
	return symbol_address("rt_spin_lock");
}
