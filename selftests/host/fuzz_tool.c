// SPDX-License-Identifier: GPL-2.0
/*
 * A libFuzzer target for the command.  TARGET in the environment is one of:
 *
 * text		resolve the input as text, with the regions of the export that EXPORT names
 * export	read the input as an export.  The fuzzer can't get a change past an export's
 *		checksum, so input that isn't ELF goes straight to the parser of the debugfs files.
 */
#include <assert.h>
#include <ctype.h>
#include <libelf.h>
#include <setjmp.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "tool/elf/read.h"
#include "tool/input/load.h"
#include "tool/input/parse.h"
#include "tool/resolve/annotate.h"
#include "tool/resolve/lookup.h"
#include "tool/text/scan.h"

static struct table table;
static bool fuzzes_text, answered;
static jmp_buf refused;

/*
 * The command exits through fail() when it refuses a file.  Here fail() is wrapped to longjmp()
 * instead, so remember libelf's handle and its descriptor, for fuzz_export() to release.
 */
static Elf *open_elf;
static int open_fd = -1;

void __wrap_fail(enum status status, const char *format, ...)
{
	assert(!fuzzes_text && status == STATUS_FAILED);
	longjmp(refused, 1);
}

Elf *__real_elf_begin(int fd, Elf_Cmd command, Elf *parent);

Elf *__wrap_elf_begin(int fd, Elf_Cmd command, Elf *parent)
{
	open_fd = fd;
	open_elf = __real_elf_begin(fd, command, parent);
	return open_elf;
}

/* A small JSON validator, to check that resolve turns valid JSON into valid JSON. */
static bool take_json(struct span *text, unsigned int depth);

static bool is_space(char c)
{
	return is_blank(c) || c == '\n';
}

static bool take_mark(struct span *text, const char *mark)
{
	take_all(text, is_space);
	return take(text, mark);
}

static bool take_string(struct span *text)
{
	int digits = 0;

	if (!take_mark(text, "\""))
		return false;
	for (; !is_empty(*text) && (digits || *text->start != '"'); text->start++) {
		unsigned char c = *text->start;

		if (digits ? !isxdigit(c) : c < ' ')
			return false;
		if (digits) {
			digits--;
		} else if (take(text, "\\")) {
			if (is_empty(*text) || !memchr("\"\\/bfnrtu", *text->start, 9))
				return false;
			digits = *text->start == 'u' ? 4 : 0;
		}
	}
	return take(text, "\"");
}

static bool take_digits(struct span *text)
{
	return !is_empty(take_all(text, is_digit));
}

static bool take_number(struct span *text)
{
	take(text, "-");
	if (!(take(text, "0") || take_digits(text)) || (take(text, ".") && !take_digits(text)))
		return false;
	if (!take(text, "e") && !take(text, "E"))
		return true;
	if (!take(text, "+"))
		take(text, "-");
	return take_digits(text);
}

static bool take_items(struct span *text, const char *end, unsigned int depth)
{
	if (take_mark(text, end))
		return true;
	do {
		if (*end == '}' && !(take_string(text) && take_mark(text, ":")))
			return false;
		if (!take_json(text, depth - 1))
			return false;
	} while (take_mark(text, ","));
	return take_mark(text, end);
}

static bool take_json(struct span *text, unsigned int depth)
{
	if (take_mark(text, "[") || take(text, "{"))
		return depth && take_items(text, text->start[-1] == '[' ? "]" : "}", depth);
	if (starts_with(*text, "\""))
		return take_string(text);
	return take(text, "true") || take(text, "false") || take(text, "null") || take_number(text);
}

static bool is_json(struct span text)
{
	return take_json(&text, 100) && take_mark(&text, "") && is_empty(text);
}

static size_t count_lines(struct span text)
{
	size_t count;

	for (count = 0; (text.start = find_byte(text, '\n')); text.start++)
		count++;
	return count;
}

static void on_frame(const struct frame *frame, struct edits *edits)
{
	struct answer answer = answer_for(&table, frame);

	answered |= says_something(&answer);
	if (says_something(&answer))
		annotate(frame, &answer, edits);
}

/*
 * Resolve @input.  Assert that it is unchanged unless a frame got an answer, that it keeps its
 * number of lines, and that JSON stays valid.
 */
static void fuzz_text(struct span input)
{
	struct scanner scanner = { .found = on_frame };
	struct span output;

	answered = false;
	assert(scan(&scanner, input, INPUT_ENDS) == size_of(input));
	output = span_of(buffer_string(&scanner.out), NULL);
	output.end = output.start + scanner.out.size;
	assert(answered || (size_of(output) == size_of(input) &&
			    !memcmp(output.start, input.start, size_of(input))));
	assert(count_lines(output) == count_lines(input));
	assert(!is_json(input) || is_json(output));
	free_scanner(&scanner);
}

/* Resolve the start, the end and the name of each of the @count @regions. */
static void ask_about(const struct region *regions, size_t count)
{
	struct buffer text = {};

	while (count--)
		add_format(&text, "%016lx\n[<%016lx>]\n %.99s+0x10\n", regions[count].start,
			   regions[count].end, regions[count].name);
	forget_answers();
	buffer_string(&text);
	fuzz_text(span_of(text.data, text.data + text.size));
	free(text.data);
}

static void read_as_export(struct span input)
{
	static char path[32];
	static int fd;

	if (!fd)
		fd = memfd_create("input", 0);
	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	assert(!ftruncate(fd, 0) && pwrite(fd, input.start, size_of(input), 0) >= 0);
	table.source.path = path;
	read_export(&table.source);
	open_fd = -1;
}

/*
 * Load a table from @input, and resolve its regions.  Input that isn't an ELF file is taken as the
 * debugfs files that an export contains, each ended by a NUL.
 */
static void fuzz_export(struct span input)
{
	enum text which;

	table = (struct table){};
	if (setjmp(refused)) {
		if (open_fd >= 0) {
			elf_end(open_elf);
			close(open_fd);
		}
		open_fd = -1;
		free_table(&table);
		return;
	}
	if (starts_with(input, ELFMAG))
		read_as_export(input);
	for (which = 0; which < NR_TEXTS && !table.source.path && !is_empty(input); which++) {
		table.source.texts[which] = strndup(input.start, size_of(input));
		input.start += strlen(table.source.texts[which]);
		input.start += !is_empty(input);
	}
	parse_table(&table);
	if (!table.hidden) {
		ask_about(table.living, table.nr_living);
		ask_about(table.dead, table.nr_dead);
	}
	free_table(&table);
}

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
	fuzzes_text = !strcmp(getenv("TARGET"), "text");
	options.from = getenv("EXPORT");
	if (fuzzes_text)
		read_table(&table);
	return 0;
}

int LLVMFuzzerTestOneInput(const char *data, size_t size)
{
	(fuzzes_text ? fuzz_text : fuzz_export)(span_of(data, data + size));
	return 0;
}
