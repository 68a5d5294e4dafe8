// SPDX-License-Identifier: GPL-2.0
/* Copy standard input to standard output, with answers. */
#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tool/input/load.h"
#include "tool/input/source.h"
#include "tool/resolve/annotate.h"
#include "tool/resolve/filter.h"
#include "tool/resolve/notes.h"
#include "tool/text/scan.h"

#define CHUNK		(1 << 16)
/* While the regions keep changing, gather this much before each new reading of them... */
#define MAX_BATCH	(32 << 20)
/* ...or for this many times as long as the last reading took. */
#define PATIENCE	3
/* How much of the input is_binary() is given, and where it expects the first binary byte. */
#define SAMPLE_SIZE	256
#define HEADER_SIZE	16

static struct table table;
static uint64_t reading_time;
static struct buffer input;
static bool at_end;
static bool owes_copy;	/* the input must reach the output, whatever fails */

static void on_frame(const struct frame *frame, struct edits *edits)
{
	struct answer answer = answer_for(&table, frame);

	if (!says_something(&answer))
		return;
	if (options.json)
		json_answer(&answer, frame->input_line);
	else
		annotate(frame, &answer, edits);
}

static struct scanner scanner = { .found = on_frame };
static size_t nr_scanned;	/* bytes of the input */

static bool try_read(void)
{
	ssize_t size;

	buffer_reserve(&input, CHUNK);
	while ((size = read(STDIN_FILENO, input.data + input.size, CHUNK)) < 0)
		if (errno != EAGAIN || !is_ready(STDIN_FILENO, POLLIN, -1))
			return false;
	input.size += size;
	at_end = !size;
	return true;
}

static void pass_the_rest(void)
{
	if (!owes_copy || options.json)
		return;
	while (write_all(STDOUT_FILENO, input.data + nr_scanned, input.size - nr_scanned) &&
	       !at_end) {
		input.size = 0;
		nr_scanned = 0;
		if (!try_read())
			return;
	}
}

static void need_io(bool ok, const char *what)
{
	if (ok)
		return;
	owes_copy = false;
	fail(STATUS_FAILED, "can't %s: %m", what);
}

static void read_more(void)
{
	need_io(try_read(), "read the input");
}

static void load_table(void (*load)(struct table *table))
{
	uint64_t start = monotonic_time();

	load(&table);
	forget_answers();
	reading_time = monotonic_time() - start;
	owes_copy = !isatty(STDIN_FILENO);
	need_addresses(&table);
}

/* Text can only be of code that was born before it was read, so read the regions after it. */
static void catch_up(void)
{
	const uint64_t deadline = monotonic_time() + PATIENCE * reading_time;
	uint64_t now;

	if (!source_has_changed(&table.source))
		return;
	while (!at_end && input.size < MAX_BATCH && (now = monotonic_time()) < deadline &&
	       is_ready(STDIN_FILENO, POLLIN, (deadline - now) / 1000000))
		read_more();
	load_table(reread_table);
}

/* Is @c a control character that is neither white space nor a terminal's BEL, BS or ESC? */
static bool is_binary_byte(unsigned char c)
{
	return c < '\a' || (c > '\r' && c < ' ' && c != '\033');
}

/*
 * Does @sample, the start of the input, look like something other than text?  Compressed files,
 * perf.data, journal files, UTF-16 and UTF-32 all have a binary byte within their first HEADER_SIZE
 * bytes, and more soon after.
 *
 * A damaged log must still count as text, so these are allowed: NULs at the very start, which
 * logrotate's copytruncate leaves; a single stray byte; any damage that begins after HEADER_SIZE
 * bytes; and all bytes above 127, since the log may be in any 8-bit encoding.
 */
static bool is_binary(struct span sample)
{
	const char *at = sample.start;
	size_t count = 0;

	while (at < sample.end && !*at)
		at++;
	for (; at < sample.end && (count || at - sample.start < HEADER_SIZE); at++)
		count += is_binary_byte(*at);
	return count > 1;
}

/* Exit with an error unless the input is text.  A live stream waits only for its first line. */
static void need_text(void)
{
	while (!at_end && input.size < SAMPLE_SIZE && !memchr(input.data, '\n', input.size))
		read_more();
	if (!is_binary(span_of(input.data,
			       input.data + (input.size < SAMPLE_SIZE ? input.size : SAMPLE_SIZE))))
		return;
	owes_copy = false;
	fail(STATUS_FAILED, "the input isn't text: decompress it, or convert it to UTF-8 text %s",
	     "with a command such as iconv, 'perf script' or 'journalctl --file'");
}

/* In steps, so that the output of a large batch needs no memory of its own. */
static void scan_input(void)
{
	size_t step = CHUNK, done;

	do {
		size_t left = input.size - nr_scanned;
		const char *start = input.data + nr_scanned;

		done = scan(&scanner, span_of(start, start + (step < left ? step : left)),
			    at_end && step >= left);
		if (!options.json)
			need_io(write_all(STDOUT_FILENO, scanner.out.data, scanner.out.size),
				"write the output");
		scanner.out.size = 0;
		nr_scanned += done;
		if (step >= left)
			break;
		step = done ? CHUNK : 2 * step;
	} while (true);

	memmove(input.data, input.data + nr_scanned, input.size - nr_scanned);
	input.size -= nr_scanned;
	nr_scanned = 0;
	flush_output();
}

void run_filter(void)
{
	struct stat file;
	bool flowing = !fstat(STDIN_FILENO, &file) && !S_ISREG(file.st_mode);

	buffer_reserve(&input, CHUNK);
	/* A wrong --from is the user's to mend at once.  The kernel's state mustn't cost a log. */
	owes_copy = !options.from && !isatty(STDIN_FILENO);
	atexit(pass_the_rest);
	load_table(read_table_without_rows);
	need_text();
	for (;;) {
		if (flowing)
			catch_up();
		scan_input();
		if (at_end)
			break;
		read_more();
	}
	owes_copy = false;
}
