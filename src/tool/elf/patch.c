// SPDX-License-Identifier: GPL-2.0
/* The functions that a live patch's file would replace, from its relocations. */
#include <fcntl.h>
#include <gelf.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tool/base/util.h"
#include "tool/elf/patch.h"

/* struct klp_func begins with the old function's name and the new function. */
#define NAME_TO_FUNCTION	8
/* kpatch's struct kpatch_patch_func begins with the new function. */
#define KPATCH_SECTION		".rela.kpatch.funcs"
#define KPATCH_NAME_TO_FUNCTION	(-40)

#define PATCH_MARK		"livepatch="

struct pointer {
	uint64_t place;
	bool to_code;
	const char *string;	/* or NULL */
};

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
		fail(STATUS_FAILED, "%s is no module; if it is compressed, unpack it first", path);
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
		fail(STATUS_FAILED, "%s is no live patch", path);
	if (!found)
		fail(STATUS_FAILED, "%s names its functions only when it runs: name them", path);
	elf_end(elf);
	close(fd);
}
