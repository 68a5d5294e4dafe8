// SPDX-License-Identifier: GPL-2.0
/*
 * "jitframe resolve" without arguments: copy standard input to standard output, and annotate each
 * frame that is in generated code.  The input may be a live stream, so the table of regions is read
 * again when the kernel's generated code has changed.
 */
#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tool/input/load.h"
#include "tool/input/source.h"
#include "tool/resolve/annotate.h"
#include "tool/resolve/filter.h"
#include "tool/resolve/lookup.h"
#include "tool/resolve/notes.h"
#include "tool/text/scan.h"

#define CHUNK		(1 << 16)
/*
 * Reading the table is slow.  While the regions keep changing, catch_up() therefore gathers input
 * before it reads the table again: up to MAX_BATCH bytes, for at most GATHER_FACTOR times as long
 * as the last reading took.
 */
#define MAX_BATCH	(32 << 20)
#define GATHER_FACTOR	3
/* How many milliseconds to wait for the lines that may affect the last lines of a live stream. */
#define PAUSE		100
/* How much of the input is_binary() is given, and where it expects the first binary byte. */
#define SAMPLE_SIZE	256
#define HEADER_SIZE	16

static struct table table;
static uint64_t reading_time;	/* how long load_table() last took, in nanoseconds */
static struct buffer input;
static bool at_end;		/* standard input has reached end of file */
static bool must_copy_input;	/* if we exit early, pass_the_rest() must copy the input */

/* Does @frame have the name of BPF code, or of any other region? */
static bool has_generated_name(const struct frame *frame)
{
	size_t count;

	regions_named(&table, frame->name.start, size_of(frame->name), &count);
	return count || starts_with(frame->name, "bpf_");
}

/* Explain, once for each cause, why a frame that may be in generated code has no answer. */
static void report_damage(const struct frame *frame)
{
	static bool said_quoted, said_cut;

	if (frame->damage == QUOTED_PRINTABLE && !said_quoted) {
		said_quoted = true;
		warn("the input is quoted-printable, which has broken a frame on line %" PRIu64
		     "; decode the input first, as with 'python3 -m quopri -d'", frame->input_line);
	} else if (frame->damage != QUOTED_PRINTABLE && !said_cut &&
		   (frame->damage == MAY_BE_CUT || has_generated_name(frame))) {
		said_cut = true;
		warn("a frame on line %" PRIu64 " seems cut off or wrapped, so it has no answer; "
		     "give the text with its lines whole",
		     frame->input_line);
	}
}

static void on_frame(const struct frame *frame, struct edits *edits)
{
	struct answer answer = answer_for(&table, frame);

	if (answer.is_half)
		report_damage(frame);
	if (!says_something(&answer))
		return;
	if (options.json)
		json_answer(&answer, frame->input_line);
	else
		annotate(frame, &answer, edits);
}

static struct scanner scanner = { .found = on_frame };
static size_t nr_scanned;	/* how many bytes at the start of input have been scanned */

/* Append up to CHUNK bytes to input, even if that means waiting.  Returns false on error. */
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

/*
 * An atexit() handler.  If the command fails, for example because the module isn't loaded, copy the
 * rest of the input to the output unchanged, so that a pipeline doesn't lose a log.
 */
static void pass_the_rest(void)
{
	if (!must_copy_input || options.json)
		return;
	while (write_all(STDOUT_FILENO, input.data + nr_scanned, input.size - nr_scanned) &&
	       !at_end) {
		input.size = 0;
		nr_scanned = 0;
		if (!try_read())
			return;
	}
}

/* Exit with "can't @what" unless @ok.  After an I/O error, don't try to copy the rest. */
static void need_io(bool ok, const char *what)
{
	if (ok)
		return;
	must_copy_input = false;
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
	must_copy_input = !isatty(STDIN_FILENO);
	need_addresses(&table);
}

/*
 * Read the table again if the kernel's regions have changed.  Call this after reading input and
 * before scanning it: the input can only mention code that existed before it was read, so a table
 * that is read afterwards has all of that code.
 */
static void catch_up(void)
{
	const uint64_t deadline = monotonic_time() + GATHER_FACTOR * reading_time;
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
	must_copy_input = false;
	fail(STATUS_FAILED, "the input isn't text: decompress it, or convert it to UTF-8 text %s",
	     "with a command such as iconv, 'perf script' or 'journalctl --file'");
}

/*
 * Scan and print as much of input as @supply allows, and keep the remainder for the next call.
 * Work CHUNK bytes at a time, so that the output of a large batch is never all in memory.  The step
 * doubles while it is too small to hold a whole line.
 */
static void scan_input(enum supply supply)
{
	size_t step = CHUNK, done;

	do {
		size_t left = input.size - nr_scanned;
		const char *start = input.data + nr_scanned;

		done = scan(&scanner, span_of(start, start + (step < left ? step : left)),
			    step >= left ? supply : INPUT_FLOWS);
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
	/*
	 * If the file of --from can't be read, fail without copying the input: the user can correct
	 * the option and try again.  If the running kernel can't be read, still copy the input,
	 * which may be the only copy of a log.
	 */
	must_copy_input = !options.from && !isatty(STDIN_FILENO);
	atexit(pass_the_rest);
	load_table(read_table_without_rows);
	need_text();
	for (;;) {
		if (flowing)
			catch_up();
		scan_input(at_end ? INPUT_ENDS : INPUT_FLOWS);
		if (at_end)
			break;
		if (flowing && input.size && !is_ready(STDIN_FILENO, POLLIN, PAUSE))
			scan_input(INPUT_PAUSES);
		read_more();
	}
	must_copy_input = false;
}
