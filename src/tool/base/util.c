// SPDX-License-Identifier: GPL-2.0
/* Helpers for reporting errors, allocating memory, and reading and parsing small files. */
#include <ctype.h>
#include <errno.h>
#include <poll.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "tool/base/print.h"
#include "tool/base/util.h"

/* Print a message on standard error.  Returns its text, which the next call overwrites. */
static const char *complain(const char *format, va_list args)
{
	static char message[8192];

	vsnprintf(message, sizeof(message), format, args);
	fputs("jitframe: ", stderr);
	put_text(stderr, message);
	fputc('\n', stderr);
	return message;
}

/*
 * Print an error and exit with @status.  With --json, also print {"error": ...} on standard output,
 * unless that would land in the middle of another JSON value.
 */
void fail(enum status status, const char *format, ...)
{
	const char *message;
	va_list args;

	va_start(args, format);
	message = complain(format, args);
	va_end(args);
	if (options.json && !json_is_open()) {
		json_open(NULL, '{');
		json_string("error", message);
		json_close('}');
	}
	exit(status);
}

void warn(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	complain(format, args);
	va_end(args);
}

void flush_output(void)
{
	if (fflush(stdout) || ferror(stdout))
		fail(STATUS_FAILED, "can't write the output: %m");
}

void *checked(void *memory)
{
	if (!memory)
		fail(STATUS_FAILED, "out of memory");
	return memory;
}

void *zalloc(size_t count, size_t size)
{
	return checked(calloc(count ?: 1, size));
}

char *format_list(const char *format, va_list args)
{
	char *text;

	return checked(vasprintf(&text, format, args) < 0 ? NULL : text);
}

char *format_text(const char *format, ...)
{
	va_list args;
	char *text;

	va_start(args, format);
	text = format_list(format, args);
	va_end(args);
	return text;
}

/*
 * Add a zeroed element of @size bytes after the @count elements of @array, and return the array,
 * which may have moved.  The capacity isn't stored: it doubles whenever @count is a power of two.
 */
void *grow(void *array, size_t count, size_t size)
{
	if (!(count & (count - 1)))
		array = checked(reallocarray(array, count ? 2 * count : 1, size));
	memset((char *)array + count * size, 0, size);
	return array;
}

/* Wait for the poll() @event on @fd.  @timeout is in milliseconds, or -1 to wait for ever. */
bool is_ready(int fd, short event, int timeout)
{
	return poll(&(struct pollfd){ fd, event }, 1, timeout) > 0;
}

/* Write all @size bytes, even if @fd is non-blocking.  On failure, return false with errno set. */
bool write_all(int fd, const char *bytes, size_t size)
{
	while (size) {
		ssize_t written = write(fd, bytes, size);

		if (written >= 0) {
			bytes += written;
			size -= written;
		} else if (errno != EAGAIN || !is_ready(fd, POLLOUT, -1)) {
			return false;
		}
	}
	return true;
}

/*
 * Return the contents of the file at @path as a string, which the caller frees.  On failure, return
 * NULL with errno set; EILSEQ means that the file contains a NUL byte.
 */
char *read_text(const char *path)
{
	FILE *file = fopen(path, "re");
	char *text = NULL;
	size_t room = 0;
	ssize_t size;
	int err;

	if (!file)
		return NULL;
	size = getdelim(&text, &room, '\0', file);
	err = ferror(file) ? errno : feof(file) ? 0 : EILSEQ;
	fclose(file);
	if (!err && size >= 0)
		return text;
	free(text);
	errno = err;
	return err ? NULL : zalloc(1, 1);
}

/* Return the decimal number in the file at @path, or @otherwise if the file can't be read. */
long read_number(const char *path, long otherwise)
{
	char *text = read_text(path);
	long value = text ? atol(text) : otherwise;

	free(text);
	return value;
}

uint64_t monotonic_time(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * NSEC_PER_SEC + now.tv_nsec;
}

/* Parse @text, which is seconds with up to nine decimals, into nanoseconds.  False if invalid. */
bool parse_time(const char *text, uint64_t *time)
{
	size_t digits = strspn(text, "0123456789");
	uint64_t unit = NSEC_PER_SEC;

	if (!digits || digits > 10)
		return false;
	*time = strtoull(text, NULL, 10) * unit;
	text += digits;
	if (*text == '.')
		while (isdigit((unsigned char)*++text) && (unit /= 10))
			*time += (*text - '0') * unit;
	return !*text;
}

/*
 * Split @line in place at its blanks, and store pointers to at most @max fields in @fields.
 * Returns the number of fields, or @max + 1 if there are more than @max.
 */
size_t split(char *line, char **fields, size_t max)
{
	size_t count = 0;
	char *field;

	while ((field = strsep(&line, " \t\r"))) {
		if (!*field)
			continue;
		if (count == max)
			return max + 1;
		fields[count++] = field;
	}
	return count;
}
