// SPDX-License-Identifier: GPL-2.0
/* Read an export, the ELF file that jitframe export writes, back into the module's texts. */
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tool/elf/format.h"
#include "tool/elf/read.h"

static void need(const struct source *source, bool ok, const char *fault)
{
	if (!ok)
		fail(STATUS_FAILED,
		     "%s is damaged or not an export (%s): copy or export it again",
		     source->path, fault);
}

static void take_note(const struct source *source, const Elf_Data *data, struct export_note *note)
{
	need(source, data->d_size >= offsetof(struct export_note, checksum), "its note is short");
	memcpy(note, data->d_buf, data->d_size < sizeof(*note) ? data->d_size : sizeof(*note));
	need(source, note->header.n_type == NOTE_TYPE && note->version &&
	     !memcmp(note->owner, NOTE_OWNER, sizeof(NOTE_OWNER)), "its note is wrong");
	if (note->version > EXPORT_VERSION)
		fail(STATUS_FAILED,
		     "%s has format version %u, and this jitframe reads up to %u: use a newer one",
		     source->path, note->version, EXPORT_VERSION);
}

static void take_text(struct source *source, const char *name, const Elf_Data *data)
{
	enum text which;

	if (strncmp(name, TEXT_PREFIX, strlen(TEXT_PREFIX)))
		return;
	for (which = 0; which < NR_TEXTS; which++)
		if (!source->texts[which] && !strcmp(name + strlen(TEXT_PREFIX), text_names[which]))
			source->texts[which] = checked(strndup(data->d_buf ?: "", data->d_size));
}

/*
 * Copy the texts from @elf into @source, and verify the checksum.  The note with the format version
 * is the first section.  So a file from a newer tool is reported as too new, before anything else
 * in it can make it look damaged.
 */
static void read_sections(struct source *source, Elf *elf)
{
	struct export_note note = {};
	Elf_Scn *section = NULL;
	uint32_t checksum = 0;
	enum text which;
	size_t names;

	need(source, elf64_getehdr(elf), "it isn't a 64-bit ELF file");
	need(source, !elf_getshdrstrndx(elf, &names) && elf_nextscn(elf, NULL), "it is cut short");
	while ((section = elf_nextscn(elf, section))) {
		const Elf64_Shdr *header = elf64_getshdr(section);
		const char *name = header ? elf_strptr(elf, names, header->sh_name) : NULL;
		const Elf_Data *data = elf_rawdata(section, NULL);

		need(source, name && data, "a section is unreadable");
		if (header->sh_type == SHT_NOBITS)
			continue;
		if (note.version) {
			checksum = add_to_checksum(checksum, data->d_buf, data->d_size);
			take_text(source, name, data);
			continue;
		}
		need(source, !strcmp(name, NOTE_SECTION), "it has no " NOTE_SECTION);
		take_note(source, data, &note);
		source->time = (uint64_t)note.time_high << 32 | note.time_low;
		checksum = add_to_checksum(0, &source->time, sizeof(source->time));
	}
	need(source, checksum == note.checksum, "its checksum is wrong");
	for (which = 0; which < TEXT_LINES; which++)
		need(source, source->texts[which], "a section is missing");
}

void read_export(struct source *source)
{
	int fd = open(source->path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	struct stat file;
	Elf *elf;

	if (fd < 0 || fstat(fd, &file))
		fail(STATUS_FAILED, "can't read %s: %m", source->path);
	if (!S_ISREG(file.st_mode))
		fail(STATUS_FAILED, "can't read %s: it isn't a regular file", source->path);
	elf_version(EV_CURRENT);
	elf = elf_begin(fd, ELF_C_READ, NULL);
	read_sections(source, elf);
	elf_end(elf);
	close(fd);
}
