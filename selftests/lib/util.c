// SPDX-License-Identifier: GPL-2.0
/* Ending a test on an error, reading the clock, and searching text. */
#include <stdarg.h>
#include <time.h>

#include "util.h"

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

/* One of the kernel's.  Names have tags of as many digits, and a mask may have more ones. */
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
