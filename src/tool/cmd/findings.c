// SPDX-License-Identifier: GPL-2.0
#include <stdarg.h>

#include "tool/base/print.h"
#include "tool/cmd/findings.h"

unsigned int problems;

/* In JSON the finding stays open, for more fields. */
void begin_finding(enum level level, const char *check, const char *message)
{
	static const char *const levels[] = { "ok", "note", "problem" };

	problems += level == LEVEL_PROBLEM;
	if (options.json) {
		json_open(NULL, '{');
		json_string("level", levels[level]);
		json_string("check", check);
		json_string("message", message);
	} else {
		printf("%-8s%-10s", levels[level], check);
		put_text(stdout, message);
		putchar('\n');
	}
}

/* End the open finding.  @cure may be NULL. */
void end_with_cure(const char *cure)
{
	if (options.json) {
		json_string("cure", cure);
		json_close('}');
	} else if (cure) {
		printf("%-8s%-10s%s\n", "", "cure", cure);
	}
}

void report(enum level level, const char *check, const char *format, ...)
{
	char message[1024];
	va_list args;

	va_start(args, format);
	vsnprintf(message, sizeof(message), format, args);
	va_end(args);
	begin_finding(level, check, message);
	if (options.json)
		json_close('}');
}
