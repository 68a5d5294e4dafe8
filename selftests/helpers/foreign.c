// SPDX-License-Identifier: GPL-2.0
/*
 * foreign OBJECT...
 *
 * Load every program that the kernel accepts from BPF objects that somebody else wrote, such as the
 * kernel's selftests.  Check that jitframe, which must be loaded, has a region with an exact layout
 * for each of their functions.
 *
 * libbpf abandons an object at the first program that the verifier rejects, and many of these
 * programs are meant to be rejected.  So the linker's --wrap sends libbpf's system calls to
 * wrapped_syscall(), which makes a rejected load seem to succeed.
 */
#include <stdarg.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "lib/programs.h"
#include "lib/regions.h"

#define TIME_LIMIT	120	/* seconds for an object; some keep the verifier busy on purpose */

static struct {
	unsigned int programs, functions, bytes, refused, inexact;
} *totals;

static const char *path;
static struct bpf_object *object;
static int placeholder;

long real_syscall(long number, ...) __asm__("__real_syscall");
long wrapped_syscall(long number, ...) __asm__("__wrap_syscall");

/* Check the regions of the newly loaded program @fd, and add them to the totals. */
static void check(int fd)
{
	struct regions regions = read_regions();
	unsigned int found = 0, exact = 0;
	struct bpf_prog_info info = {};
	const struct region *region;

	must(!bpf_prog_get_info_by_fd(fd, &info, &(__u32){ sizeof(info) }));
	for_each_region(region, regions) {
		found += region->id == info.id;
		exact += region->id == info.id && !strcmp(region->layout, "exact");
	}
	free_regions(regions);

	totals->programs++;
	totals->functions += found;
	totals->bytes += info.jited_prog_len;
	/* There may be an extra region: nr_jited_ksyms leaves out a default exception callback. */
	if (exact && exact == found && exact >= info.nr_jited_ksyms)
		return;
	totals->inexact++;
	printf("%s: %s has %u exact regions for %u functions\n", path, info.name, exact,
	       info.nr_jited_ksyms);
}

/*
 * Return whether @attr loads one of the object's programs, and not one of those that libbpf loads
 * to probe the kernel's features.
 */
static bool is_the_objects(const union bpf_attr *attr)
{
	struct bpf_program *program;

	bpf_object__for_each_program(program, object)
		if (!strncmp(bpf_program__name(program), attr->prog_name, BPF_OBJ_NAME_LEN - 1))
			return true;
	return false;
}

long wrapped_syscall(long number, ...)
{
	long args[6], result;
	unsigned int i;
	va_list list;

	va_start(list, number);
	for (i = 0; i < ARRAY_SIZE(args); i++)
		args[i] = va_arg(list, long);
	va_end(list);
	result = real_syscall(number, args[0], args[1], args[2], args[3], args[4], args[5]);
	if (number != SYS_bpf || (int)args[0] != BPF_PROG_LOAD || !object ||
	    !is_the_objects((void *)args[1]))
		return result;
	if (result >= 0) {
		check(result);
		return result;
	}
	totals->refused++;
	return dup(placeholder);
}

static void load_object(void)
{
	struct bpf_program *program;

	alarm(TIME_LIMIT);
	object = bpf_object__open_file(path, NULL);
	if (!object)
		return;
	bpf_object__for_each_program(program, object)
		bpf_program__set_autoload(program, true);
	bpf_object__load(object);
}

int main(int argc, char **argv)
{
	int status;

	totals = mmap(NULL, sizeof(*totals), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS,
		      -1, 0);
	must(totals != MAP_FAILED);
	setvbuf(stdout, NULL, _IOLBF, 0);
	libbpf_set_print(NULL);
	placeholder = load_long_program(2);
	while ((path = *++argv)) {
		if (!must_fork()) {
			load_object();
			_exit(0);
		}
		must(wait(&status) > 0 && (WIFSIGNALED(status) || !status));
		if (status)
			printf("loading %s was ended by a signal: %s\n", path,
			       strsignal(WTERMSIG(status)));
	}
	printf("%u programs loaded, with %u functions and %u bytes, from %d objects; %u refused\n",
	       totals->programs, totals->functions, totals->bytes, argc - 1, totals->refused);
	printf("%u programs lack exact regions; jitframe noticed %ld faults\n", totals->inexact,
	       count_faults_noticed());
	return totals->inexact || count_faults_noticed();
}
