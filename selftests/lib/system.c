// SPDX-License-Identifier: GPL-2.0
#include <elf.h>
#include <fcntl.h>
#include <sched.h>
#include <stdarg.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>

#include "symbols.h"
#include "system.h"

void give_up(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	printf("# ");
	vprintf(format, args);
	printf("\n");
	fflush(stdout);
	_exit(1);
}

double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec + time.tv_nsec / 1e9;
}

char *read_all(int fd)
{
	size_t size = 0, room = 0;
	char *text = NULL;
	ssize_t got;

	do {
		if (room - size <= 8192) {
			room = 2 * room + 16384;
			text = realloc(text, room);
			must(text);
		}
		got = read(fd, text + size, room - size - 1);
		size += got > 0 ? got : 0;
	} while (got > 0 || (got < 0 && errno == EPIPE));
	must(!got || errno == EAGAIN);
	text[size] = '\0';
	return text;
}

char *read_file(const char *path)
{
	int fd = open(path, O_RDONLY);
	char *text;

	if (fd < 0)
		give_up("can't read %s: %m", path);
	text = read_all(fd);
	close(fd);
	return text;
}

long read_number(const char *path)
{
	char *text = read_file(path);
	long value = atol(text);

	free(text);
	return value;
}

/* Returns 0 or a negative errno. */
int try_write(const char *path, const char *format, ...)
{
	int fd = open(path, O_WRONLY | (strstr(path, "kprobe_events") ? O_APPEND : O_TRUNC));
	char text[1024], *rest = text;
	ssize_t written;
	va_list args;
	int err;

	if (fd < 0)
		return -errno;
	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	/* ftrace's filters take one word at a time. */
	do {
		written = write(fd, rest, strlen(rest));
	} while (written > 0 && *(rest += written));
	err = written < 0 ? errno : 0;
	close(fd);
	errno = err;
	return -err;
}

/* Write @value, and return what was there. */
long swap_number(const char *path, long value)
{
	long old = read_number(path);

	if (old != value)
		write_file(path, "%ld", value);
	return old;
}

/* Modules lie beside the tests.  Returns 0 or a negative errno. */
int try_load(const char *module, const char *parameters)
{
	char path[128];
	int fd, err;

	snprintf(path, sizeof(path), "%s.ko", module);
	fd = open(path, O_RDONLY);
	if (fd < 0)
		give_up("can't read %s: %m", path);
	err = syscall(SYS_finit_module, fd, parameters, 0) ? errno : 0;
	close(fd);
	return -err;
}

/* Not in the symbol table, so that the module still imports what it did. */
static void alter_constants(char *image, const char *old, const char *new)
{
	const Elf64_Ehdr *header = (const void *)image;
	const Elf64_Shdr *section = (const void *)(image + header->e_shoff);
	const Elf64_Shdr *last = section + header->e_shnum;
	const char *names = image + section[header->e_shstrndx].sh_offset;

	for (; section < last; section++) {
		char *at = image + section->sh_offset, *end = at + section->sh_size;

		if (!strncmp(names + section->sh_name, ".rodata", strlen(".rodata")))
			while ((at = memmem(at, end - at, old, strlen(old) + 1)))
				memcpy(at++, new, strlen(new) + 1);
	}
}

/*
 * Load a copy of jitframe with some strings changed: @changes has pairs of an old
 * one and a new one that is no longer, then NULL.  Returns 0 or a negative errno.
 */
int load_altered(const char *const *changes)
{
	int fd = open("jitframe.ko", O_RDONLY), err;
	struct stat file;
	char *image;

	must(!fstat(fd, &file));
	image = mmap(NULL, file.st_size, PROT_READ | PROT_WRITE, MAP_PRIVATE, fd, 0);
	must(image != MAP_FAILED);
	for (; *changes; changes += 2)
		alter_constants(image, changes[0], changes[1]);
	err = syscall(SYS_init_module, image, file.st_size, "") ? errno : 0;
	munmap(image, file.st_size);
	close(fd);
	return -err;
}

bool is_loaded(const char *module)
{
	char path[128];

	snprintf(path, sizeof(path), "/sys/module/%s", module);
	return !access(path, F_OK);
}

void load(const char *module, const char *parameters)
{
	int err = is_loaded(module) ? 0 : try_load(module, parameters);

	if (err)
		give_up("insmod %s: %s", module, strerror(-err));
}

static bool revert_and_remove(const char *module)
{
	char path[128];

	snprintf(path, sizeof(path), "/sys/kernel/livepatch/%s/enabled", module);
	try_write(path, "0");
	return !syscall(SYS_delete_module, module, O_NONBLOCK);
}

void unload(const char *module)
{
	if (is_loaded(module) && !eventually(PATIENCE, revert_and_remove(module)))
		give_up("rmmod %s: %m", module);
}

/* For good, and with no capabilities. */
void become(uid_t user)
{
	must(!setresgid(user, user, user) && !setresuid(user, user, user));
}

void run_on_cpu(unsigned int cpu)
{
	cpu_set_t one = {};

	CPU_SET(cpu, &one);
	must(!sched_setaffinity(0, sizeof(one), &one));
}

pid_t must_fork(void)
{
	pid_t pid = fork();

	must(pid >= 0);
	return pid;
}

/* Wait for a child, which must succeed. */
void reap(pid_t pid)
{
	int status;

	must(waitpid(pid, &status, 0) == pid && !status);
}

static int log_fd = -1;

void log_mark(void)
{
	if (log_fd < 0)
		log_fd = open("/dev/kmsg", O_RDONLY | O_NONBLOCK);
	must(lseek(log_fd, 0, SEEK_END) == 0);
}

char *log_since_mark(void)
{
	return read_all(log_fd);
}

bool contains(const char *text, const char *needle)
{
	return strstr(text, needle);
}

/* One of the kernel's.  Names have tags of as many digits, and a mask may have more ones. */
bool has_an_address(const char *text)
{
	for (; (text = strstr(text, "ffff")); text++)
		if (strspn(text, "0123456789abcdef") == 16 && text[-1] != '_' &&
		    strspn(text + 4, "0") < 12)
			return true;
	return false;
}

unsigned int count_of(const char *text, const char *needle)
{
	unsigned int count = 0;

	for (; (text = strstr(text, needle)); text++)
		count++;
	return count;
}

static struct {
	const char *path;
	long value;
} settings[] = {
	{ HARDEN }, { KPTR_RESTRICT }, { FTRACE_ENABLED }, { UNPRIVILEGED }, { KPROBES_ENABLED },
	{ PARANOID },
#ifdef __x86_64__
	{ OPTIMIZE },
#endif
};

/* Once, before the tests fork. */
void save_system(void)
{
	unsigned int i;

	if (geteuid() || access(DEBUGFS "kprobes", F_OK) || access(TRACEFS "trace", F_OK))
		give_up("these tests need root, and debugfs and tracefs mounted");
	if (is_loaded("jitframe"))
		give_up("these tests load jitframe themselves: unload it first");
	for (i = 0; i < ARRAY_SIZE(settings); i++)
		settings[i].value = read_number(settings[i].path);
	must(symbol_address(SYSCALL_ENTRY));
}

/* Undo what a test did, however it ended. */
void restore_system(void)
{
	static const char *const modules[] = {
		"jf_wrap", "jf_patch_b", "jf_patch_a", "jf_target", "jf_api", "jitframe_sample",
		"jitframe", "jf_oracle", "jf_sampler", "jf_bench", "jf_faults", "jf_leaves",
	};
	unsigned int i;

	/* A sleeper may hold a mutex that the steps below need. */
	if (is_loaded("jf_target"))
		target("wake");
	for (i = 0; i < ARRAY_SIZE(settings); i++)
		swap_number(settings[i].path, settings[i].value);
	rmdir(TRACEFS "instances/jitframe");
	try_write(TRACEFS "current_tracer", "nop");
	try_write(TRACEFS "kprobe_events", "-:jitframe/probe");
	for (i = 0; i < ARRAY_SIZE(modules); i++)
		unload(modules[i]);
}
