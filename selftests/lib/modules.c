// SPDX-License-Identifier: GPL-2.0
/* Loading and unloading modules.  Their .ko files must be in the current directory. */
#include <elf.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "modules.h"

/* Load @module.ko with @parameters.  Returns 0 or a negative errno. */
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

/*
 * Replace each string @old with @new in the .rodata sections of the module file at @image.  The
 * symbol table is left alone, so the module still imports the same symbols.
 */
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
 * Load a copy of jitframe in which some strings are changed, for example to make it look up a
 * symbol that doesn't exist.  @changes holds pairs of an old string and its replacement, which must
 * not be longer, and ends with NULL.  Returns 0 or a negative errno.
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

/* Load @module with @parameters, or end the test.  Do nothing if it is loaded already. */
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

/* Unload @module if it is loaded, or end the test.  A live patch is disabled first. */
void unload(const char *module)
{
	if (is_loaded(module) && !eventually(PATIENCE, revert_and_remove(module)))
		give_up("rmmod %s: %m", module);
}
