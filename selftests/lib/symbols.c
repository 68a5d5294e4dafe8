// SPDX-License-Identifier: GPL-2.0
/* Looking up the kernel's symbols in /proc/kallsyms, and reading its memory in /proc/kcore. */
#include <elf.h>
#include <fcntl.h>

#include "modules.h"
#include "symbols.h"

#define KALLSYMS	"/proc/kallsyms"
#define KEPT		"/run/jitframe-tests.kallsyms"	/* a cache that lasts until the next boot */
#define BEFORE_NAME	"ffffffff00000000 t "

static char *vmlinux;
static size_t vmlinux_size;
static unsigned int nr_vmlinux;

static void keep_vmlinux_symbols(void)
{
	char *text = read_file(KALLSYMS), *end;
	int fd = open(KEPT ".new", O_WRONLY | O_CREAT | O_TRUNC, 0600);

	/* vmlinux's symbols come first.  Every later line has a tab, before its [module]. */
	end = memrchr(text, '\n', strcspn(text, "\t"));
	must(end);
	if (!contains(text, "\nffff"))
		give_up("/proc/kallsyms hides its addresses: see kernel.kptr_restrict");
	must(write(fd, text, end + 1 - text) == end + 1 - text && !close(fd));
	must(!rename(KEPT ".new", KEPT));
	free(text);
}

/*
 * Return vmlinux's lines of /proc/kallsyms.  They never change, and take seconds to read under
 * emulation, so the first test program saves them in the file KEPT for the others.
 */
static const char *vmlinux_symbols(void)
{
	if (vmlinux)
		return vmlinux;
	if (access(KEPT, F_OK))
		keep_vmlinux_symbols();
	vmlinux = read_file(KEPT);
	vmlinux_size = strlen(vmlinux);
	nr_vmlinux = count_of(vmlinux, "\n");
	return vmlinux;
}

/*
 * Return the current symbols of modules and generated code: the part of /proc/kallsyms that begins
 * with vmlinux's last line.  This loads jf_target, which skips the earlier lines quickly.
 */
char *read_added_symbols(void)
{
	int fd = open(KALLSYMS, O_RDONLY);
	char *text;

	must(vmlinux_symbols() && fd >= 0);
	load("jf_target", "");
	target("skip-symbols %d %u", fd, nr_vmlinux - 1);
	text = read_all(fd);
	close(fd);
	/* If the first line is one of vmlinux's, with no tab, then no later symbol was skipped. */
	must(text[strcspn(text, "\t\n")] == '\n');
	return text;
}

/* Return the kallsyms line of vmlinux's first symbol called @name, or NULL if there is none. */
static const char *symbol_line(const char *name)
{
	char needle[600];
	const char *found;

	snprintf(needle, sizeof(needle), " %s\n", name);
	found = strstr(vmlinux_symbols(), needle);
	return found ? found - strlen(BEFORE_NAME) + 1 : NULL;
}

/* Return the address of vmlinux's symbol @name, or 0 if there is no such symbol. */
uint64_t symbol_address(const char *name)
{
	const char *line = symbol_line(name);

	return line ? strtoull(line, NULL, 16) : 0;
}

/* Does vmlinux have a definition of @name that is more than a weak default? */
bool is_implemented(const char *name)
{
	const char *line = symbol_line(name);

	return line && strchr(line, ' ')[1] != 'W';
}

/* Return the address of the next symbol above vmlinux's symbol @name, which must exist. */
uint64_t symbol_end(const char *name)
{
	const char *line = symbol_line(name);
	uint64_t start = symbol_address(name);

	must(line);
	while (strtoull(line, NULL, 16) == start)
		line = strchr(line, '\n') + 1;
	return strtoull(line, NULL, 16);
}

/*
 * Return the first of vmlinux's lines whose address is at least @addr, or the end of the text if
 * there is none.  The lines are sorted by address, so this is a binary search.
 */
static const char *first_line_from(uint64_t addr)
{
	const char *low = vmlinux_symbols(), *high = low + vmlinux_size;

	while (low < high) {
		const char *before = memrchr(low, '\n', (high - low) / 2);
		const char *line = before ? before + 1 : low;

		if (strtoull(line, NULL, 16) < addr)
			low = strchr(line, '\n') + 1;
		else
			high = line;
	}
	return low;
}

/*
 * Return the name of the nearest symbol below @addr, in vmlinux or in @added, which is the result
 * of read_added_symbols().  The name ends at a tab or a newline, not at a NUL.
 */
const char *name_below(uint64_t addr, const char *added)
{
	const char *line = first_line_from(addr), *best = "0000000000000000 t ?\n";

	/* Of several names for one address, the kernel prints the first. */
	line = line > vmlinux ? memrchr(vmlinux, '\n', line - 1 - vmlinux) : NULL;
	if (line)
		best = first_line_from(strtoull(line + 1, NULL, 16));
	for (line = added; *line; line = strchr(line, '\n') + 1) {
		uint64_t start = strtoull(line, NULL, 16);

		if (start < addr && start > strtoull(best, NULL, 16))
			best = line;
	}
	return best + strlen(BEFORE_NAME);
}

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

void read_kernel(void *buffer, uint64_t addr, size_t size)
{
	int kcore = open("/proc/kcore", O_RDONLY);

	must(kcore >= 0 && pread(kcore, buffer, size, kcore_offset(kcore, addr)) == size);
	close(kcore);
}

/*
 * Return the name of the function that this kernel calls once it has finished writing a BPF
 * trampoline.  jitframe traces that function to know when it can analyse the trampoline.
 */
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
