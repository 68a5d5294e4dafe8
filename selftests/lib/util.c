// SPDX-License-Identifier: GPL-2.0
/* Ending a test on an error, reading the clock, and searching text. */
#include <stdarg.h>
#include <time.h>

#include "util.h"

/* Print a message as a TAP comment, and exit with status 1, which fails the test. */
void give_up(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	printf("# ");
	vprintf(format, args);
	printf("\n");
	fflush(stdout);
	_exit(1);
}

/* Return the time of CLOCK_MONOTONIC, in seconds. */
double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec + time.tv_nsec / 1e9;
}

bool contains(const char *text, const char *needle)
{
	return strstr(text, needle);
}

/*
 * Return whether @text contains a kernel address: 16 hex digits that begin with ffff.  The tag in a
 * BPF program's name, which follows an underscore, doesn't count.  Nor does the mask
 * ffff000000000000, or a longer run of digits.
 */
bool has_an_address(const char *text)
{
	for (; (text = strstr(text, "ffff")); text++)
		if (strspn(text, "0123456789abcdef") == 16 && text[-1] != '_' &&
		    strspn(text + 4, "0") < 12)
			return true;
	return false;
}

unsigned int count_of(const char *text, const char *needle)
{
	unsigned int count = 0;

	for (; (text = strstr(text, needle)); text++)
		count++;
	return count;
}

char *skip_reason;

/* End the case as kselftest's SKIP() does, from a helper.  Outside a case, fail instead. */
void skip_case(const char *why)
{
	enum { KSFT_SKIP = 4 };

	if (!skip_reason)
		give_up("%s", why);
	sprintf(skip_reason, "%s", why);
	_exit(KSFT_SKIP);
}
