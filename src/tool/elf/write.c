// SPDX-License-Identifier: GPL-2.0
/* Write a table of regions as an export: the ELF file that docs/formats.md describes. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "tool/base/print.h"
#include "tool/elf/dwarf.h"
#include "tool/elf/format.h"
#include "tool/elf/write.h"

#define PAGE_SHIFT	12
#define MAX_AREAS	(SHN_LORESERVE - 32)

static const struct table *table;
static const char *destination;

static struct {
	Elf *elf;
	struct bytes section_names, symbols, symbol_names, programs, targets, purposes;
	struct dwarf dwarf;
	struct export_note note;
} out;

static void need_elf(bool ok)
{
	if (!ok)
		fail(STATUS_FAILED, "can't write %s: %s", destination,
		     errno ? strerror(errno) : elf_errmsg(-1));
}

static Elf64_Word add_string(struct bytes *strings, const char *prefix, const char *name)
{
	long offset = ftell(strings->file);

	fputs(prefix, strings->file);
	put_name(strings->file, name);
	fputc('\0', strings->file);
	return offset;
}

/*
 * Add a section and return its index.  Its contents are added to the export's checksum, which
 * therefore depends on the order of the sections.  The note and SHT_NOBITS sections are left out.
 */
static size_t add_section(Elf64_Shdr header, void *contents, size_t size)
{
	Elf_Scn *section = elf_newscn(out.elf);
	Elf_Data *data = section ? elf_newdata(section) : NULL;

	need_elf(data && elf64_getshdr(section));
	*elf64_getshdr(section) = header;
	data->d_buf = contents;
	data->d_size = size;
	data->d_align = header.sh_addralign ?: 1;
	if (header.sh_type != SHT_NOBITS && header.sh_type != SHT_NOTE)
		out.note.checksum = add_to_checksum(out.note.checksum, contents, size);
	return elf_ndxscn(section);
}

static Elf64_Shdr named(const char *prefix, const char *name, Elf64_Word type)
{
	return (Elf64_Shdr){
		.sh_name = add_string(&out.section_names, prefix, name),
		.sh_type = type,
	};
}

static size_t add_closed(Elf64_Shdr header, struct bytes *bytes)
{
	bytes_close(bytes);
	return add_section(header, bytes->data, bytes->size);
}

/*
 * Add one .text section without contents that covers @first and the following regions on the same
 * or adjacent pages, and a symbol for each of them.  Returns the next region, or @end.  One section
 * can't cover all regions, because the code of kernel modules may lie between them.
 */
static const struct region *add_area(const struct region *first, const struct region *end)
{
	Elf64_Shdr header = named("", ".text", SHT_NOBITS);
	const struct region *last = first, *region;
	size_t index;

	while (last + 1 < end && last[1].start >> PAGE_SHIFT <= ((last->end - 1) >> PAGE_SHIFT) + 1)
		last++;
	header.sh_flags = SHF_ALLOC | SHF_EXECINSTR;
	header.sh_addr = first->start;
	index = add_section(header, NULL, last->end - first->start);
	if (index > MAX_AREAS)
		fail(STATUS_FAILED, "an export holds at most %d separate areas of code", MAX_AREAS);

	for (region = first; region <= last; region++) {
		const Elf64_Sym symbol = {
			.st_name = add_string(&out.symbol_names, "", region->name),
			.st_info = ELF64_ST_INFO(STB_GLOBAL, STT_FUNC),
			.st_shndx = index,
			.st_value = region->start,
			.st_size = region->end - region->start,
		};

		fwrite(&symbol, sizeof(symbol), 1, out.symbols.file);
	}
	return last + 1;
}

static void add_symbols(void)
{
	const struct region *region = table->living, *end = region + table->nr_living;
	Elf64_Shdr header = named("", ".symtab", SHT_SYMTAB);

	bytes_open(&out.symbols);
	bytes_open(&out.symbol_names);
	fwrite(&(Elf64_Sym){}, sizeof(Elf64_Sym), 1, out.symbols.file);
	fputc('\0', out.symbol_names.file);
	while (region < end)
		region = add_area(region, end);

	header.sh_link = add_closed(named("", ".strtab", SHT_STRTAB), &out.symbol_names);
	header.sh_info = 1;
	header.sh_entsize = sizeof(Elf64_Sym);
	header.sh_addralign = 8;
	add_closed(header, &out.symbols);
}

static void put_field(FILE *file, const char *field, char after)
{
	put_name(file, field);
	fputc(after, file);
}

static void put_program(FILE *file, const struct region *region)
{
	const struct program *program = &region->program;
	const struct line *line;
	size_t i;

	fprintf(file, "%016" PRIx64 " ", region->start);
	put_field(file, program->type, ' ');
	put_field(file, program->target, ' ');
	put_field(file, lineless_names[program->lineless], '\n');
	for (i = 0; i < program->nr_lines; i++) {
		line = &program->lines[i];
		fprintf(file, "\t+0x%04x %u %u ", line->offset, line->number, line->column);
		put_field(file, line->file, ' ');
		put_field(file, line->text, '\n');
	}
}

static void put_target(FILE *file, const struct region *dead)
{
	if (!dead->program.target)
		return;
	put_field(file, dead->name, ' ');
	put_field(file, dead->program.target, '\n');
}

static void put_purposes(FILE *file, const struct region *region)
{
	enum purpose which;
	size_t i;

	for (which = 0; which < NR_PURPOSES; which++) {
		const struct names *names = &region->program.purposes[which];

		for (i = 0; i < names->count; i++) {
			fprintf(file, "%016" PRIx64 " %s ", region->start, purpose_names[which]);
			put_field(file, names->all[i], '\n');
		}
	}
}

static void add_texts(void)
{
	enum text which;
	size_t i;

	bytes_open(&out.programs);
	bytes_open(&out.purposes);
	for (i = 0; i < table->nr_living; i++) {
		put_program(out.programs.file, &table->living[i]);
		put_purposes(out.purposes.file, &table->living[i]);
	}
	bytes_close(&out.programs);
	bytes_close(&out.purposes);
	bytes_open(&out.targets);
	for (i = 0; i < table->nr_dead; i++)
		put_target(out.targets.file, &table->dead[i]);
	bytes_close(&out.targets);

	for (which = 0; which < NR_TEXTS; which++) {
		char *text = table->source.texts[which];

		if (which == TEXT_PROGRAMS)
			text = out.programs.data;
		else if (which == TEXT_TARGETS)
			text = out.targets.data;
		else if (which == TEXT_PURPOSES)
			text = out.purposes.data;
		add_section(named(TEXT_PREFIX, text_names[which], SHT_PROGBITS), text,
			    text ? strlen(text) : 0);
	}
}

static void add_dwarf(void)
{
	static const char *const names[] = { "frame", "abbrev", "info", "line" };
	struct dwarf *dwarf = &out.dwarf;
	struct bytes *sections[] = { &dwarf->frame, &dwarf->abbrev, &dwarf->info, &dwarf->line };
	size_t i;

	for (i = 0; i < ARRAY_SIZE(sections); i++)
		bytes_open(sections[i]);
	make_dwarf(table, dwarf);
	for (i = 0; i < ARRAY_SIZE(sections); i++)
		add_closed(named(".debug_", names[i], SHT_PROGBITS), sections[i]);
}

static void add_note(void)
{
	Elf64_Shdr header = named("", NOTE_SECTION, SHT_NOTE);

	out.note = (struct export_note){
		.header = {
			.n_namesz = sizeof(NOTE_OWNER),
			.n_descsz = sizeof(out.note) - offsetof(struct export_note, version),
			.n_type = NOTE_TYPE,
		},
		.owner = NOTE_OWNER,
		.version = table->cpu->export_version,
		.checksum = add_to_checksum(0, &table->source.time, sizeof(table->source.time)),
		.time_low = table->source.time,
		.time_high = table->source.time >> 32,
	};
	header.sh_addralign = 4;
	add_section(header, &out.note, sizeof(out.note));
}

/*
 * Write @regions to @fd, which must be seekable.  The caller must have called program_of() for each
 * region.  @path is used only in error messages.
 */
void write_export(const struct table *regions, int fd, const char *path)
{
	Elf64_Ehdr *header;

	table = regions;
	destination = path;
	elf_version(EV_CURRENT);
	out.elf = elf_begin(fd, ELF_C_WRITE, NULL);
	header = elf64_newehdr(out.elf);
	need_elf(header);
	header->e_ident[EI_DATA] = ELFDATA2LSB;
	header->e_type = ET_EXEC;
	header->e_machine = table->cpu->elf_machine;
	header->e_version = EV_CURRENT;

	bytes_open(&out.section_names);
	fputc('\0', out.section_names.file);
	add_note();
	add_texts();
	add_symbols();
	add_dwarf();
	header->e_shstrndx = add_closed(named("", ".shstrtab", SHT_STRTAB), &out.section_names);
	errno = 0;
	need_elf(elf_update(out.elf, ELF_C_WRITE) >= 0);
	elf_end(out.elf);
}
