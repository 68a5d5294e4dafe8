// SPDX-License-Identifier: GPL-2.0
/* Print the findings of jitframe doctor, as text or as JSON, and count the problems. */
#include <stdarg.h>

#include "tool/base/print.h"
#include "tool/cmd/findings.h"

unsigned int problems;

/*
 * Print a finding.  @check is the word for its subject, such as "hook".  With --json the object
 * stays open, so that the caller can add members; end_with_cure() or json_close() closes it.
 */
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

/* End the finding that begin_finding() started.  @cure says what to do about it, or is NULL. */
void end_with_cure(const char *cure)
{
	if (options.json) {
		json_string("cure", cure);
		json_close('}');
	} else if (cure) {
		printf("%-8s%-10s%s\n", "", "cure", cure);
	}
}

/* Print a complete finding that has no extra JSON members and no separate cure. */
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
