// SPDX-License-Identifier: GPL-2.0
/*
 * Find out which functions a live patch module would replace, without loading it.
 *
 * The module's data has a structure for each function, with a pointer to the old function's name
 * and a pointer to the new function.  Both pointers have relocations.  So look for a pointer to a
 * string and a pointer to code that lie the right distance apart.
 */
#include <fcntl.h>
#include <gelf.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tool/base/util.h"
#include "tool/elf/patch.h"

/* In struct klp_func, the pointer to the new function is 8 bytes after that to the name. */
#define NAME_TO_FUNCTION	8
/* In kpatch's struct kpatch_patch_func, the new function is 40 bytes before the name. */
#define KPATCH_SECTION		".rela.kpatch.funcs"
#define KPATCH_NAME_TO_FUNCTION	(-40)

#define PATCH_MARK		"livepatch="

struct pointer {
	uint64_t place;		/* the pointer's own offset in its section */
	bool to_code;
	const char *string;	/* the read-only string that it points to, or NULL */
};

/* Work out what the pointer that @relocation fills in will point to. */
static struct pointer follow(Elf *elf, Elf_Data *symbols, const GElf_Rela *relocation)
{
	struct pointer pointer = { relocation->r_offset };
	const Elf_Data *data;
	GElf_Shdr header;
	uint64_t offset;
	GElf_Sym symbol;

	if (!gelf_getsym(symbols, GELF_R_SYM(relocation->r_info), &symbol) ||
	    !gelf_getshdr(elf_getscn(elf, symbol.st_shndx), &header))
		return pointer;
	pointer.to_code = header.sh_flags & SHF_EXECINSTR;
	data = elf_rawdata(elf_getscn(elf, symbol.st_shndx), NULL);
	offset = symbol.st_value + relocation->r_addend;
	if (!pointer.to_code && !(header.sh_flags & SHF_WRITE) && data && data->d_buf &&
	    offset < data->d_size && memchr((char *)data->d_buf + offset, 0, data->d_size - offset))
		pointer.string = (char *)data->d_buf + offset;
	return pointer;
}

static int by_place(const void *left, const void *right)
{
	const struct pointer *a = left, *b = right;

	return (a->place > b->place) - (a->place < b->place);
}

/*
 * Among the relocations in @section, find each pointer to a string that has a pointer to code
 * @distance bytes after it, and call @visit with the string.  Returns how many were found.
 */
static size_t search(Elf *elf, Elf_Scn *section, const GElf_Shdr *header, int distance,
		     void (*visit)(const char *function))
{
	Elf_Data *symbols = elf_getdata(elf_getscn(elf, header->sh_link), NULL);
	struct pointer *pointers = NULL;
	size_t count = 0, found = 0, i;
	GElf_Rela relocation;

	while (gelf_getrela(elf_getdata(section, NULL), count, &relocation))
		*append(pointers, count) = follow(elf, symbols, &relocation);
	if (count)
		qsort(pointers, count, sizeof(*pointers), by_place);
	for (i = 0; i < count; i++) {
		const struct pointer key = { pointers[i].place + distance };
		const struct pointer *function = bsearch(&key, pointers, count, sizeof(key),
							 by_place);

		if (pointers[i].string && *pointers[i].string && function && function->to_code) {
			visit(pointers[i].string);
			found++;
		}
	}
	free(pointers);
	return found;
}

/*
 * Call @visit with the name of each function that the live patch module at @path replaces.  Exits
 * with an error if the file isn't a live patch, or if its data names no function.
 */
void each_function_of_patch(const char *path, void (*visit)(const char *function))
{
	int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	Elf_Scn *section = NULL;
	bool is_patch = false;
	size_t names, found = 0;
	Elf *elf;

	if (fd < 0)
		fail(STATUS_FAILED, "can't read %s: %m", path);
	elf_version(EV_CURRENT);
	elf = elf_begin(fd, ELF_C_READ, NULL);
	if (elf_getshdrstrndx(elf, &names))
		fail(STATUS_FAILED, "%s isn't a kernel module; if it is compressed, unpack it",
		     path);
	while ((section = elf_nextscn(elf, section))) {
		const Elf_Data *data;
		GElf_Shdr header, target;
		const char *name;

		if (!gelf_getshdr(section, &header))
			continue;
		name = elf_strptr(elf, names, header.sh_name) ?: "";
		data = !strcmp(name, ".modinfo") ? elf_rawdata(section, NULL) : NULL;
		if (data && data->d_buf)
			is_patch = memmem(data->d_buf, data->d_size, PATCH_MARK,
					  strlen(PATCH_MARK));
		if (header.sh_type == SHT_RELA &&
		    gelf_getshdr(elf_getscn(elf, header.sh_info), &target) &&
		    (target.sh_flags & (SHF_ALLOC | SHF_EXECINSTR)) == SHF_ALLOC &&
		    !strstr(name, "__param") && !strstr(name, "__bug_table"))
			found += search(elf, section, &header, strcmp(name, KPATCH_SECTION) ?
					NAME_TO_FUNCTION : KPATCH_NAME_TO_FUNCTION, visit);
	}
	if (!is_patch)
		fail(STATUS_FAILED, "%s isn't a live patch", path);
	if (!found)
		fail(STATUS_FAILED, "%s chooses the functions to patch at run time: %s", path,
		     "give doctor their names instead of the file");
	elf_end(elf);
	close(fd);
}
