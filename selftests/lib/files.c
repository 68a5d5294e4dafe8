// SPDX-License-Identifier: GPL-2.0
/* Reading and writing small files.  Every function but try_write() ends the test if it fails. */
#include <fcntl.h>
#include <stdarg.h>

#include "files.h"

/*
 * Read @fd to its end, or until it would block, and return the text in allocated memory.  EPIPE is
 * ignored: /dev/kmsg returns it when unread messages have been overwritten.
 */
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

/*
 * Write the text that @format gives to the existing file @path.  Returns 0 or a negative errno.
 * kprobe_events and dynamic_events are appended to, because truncating them deletes every event.
 */
int try_write(const char *path, const char *format, ...)
{
	int fd = open(path, O_WRONLY | (strstr(path, "_events") ? O_APPEND : O_TRUNC));
	char text[1024], *rest = text;
	ssize_t written;
	va_list args;
	int err;

	if (fd < 0)
		return -errno;
	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	/* set_ftrace_filter consumes only one word in each write(). */
	do {
		written = write(fd, rest, strlen(rest));
	} while (written > 0 && *(rest += written));
	err = written < 0 ? errno : 0;
	close(fd);
	errno = err;
	return -err;
}

/* Write @value to the file @path, and return the number that the file held before. */
long swap_number(const char *path, long value)
{
	long old = read_number(path);

	if (old != value)
		write_file(path, "%ld", value);
	return old;
}
