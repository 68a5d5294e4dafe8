// SPDX-License-Identifier: GPL-2.0
/* Running a shell command, and matching what it printed. */
#include <regex.h>
#include <stdarg.h>
#include <sys/wait.h>

#include "command.h"

char *output;

/*
 * Run the command line that @format gives, and return its exit status.  What the command printed,
 * on both standard output and standard error, is left in the variable output.
 */
int shell(const char *format, ...)
{
	char line[1024] = "exec 2>&1; ";
	size_t room = 0;
	va_list args;
	FILE *pipe;
	int status;

	va_start(args, format);
	vsnprintf(line + strlen(line), sizeof(line) - strlen(line), format, args);
	va_end(args);
	pipe = popen(line, "r");
	must(pipe);
	output = NULL;
	if (getdelim(&output, &room, '\0', pipe) < 0)
		output = "";
	status = pclose(pipe);
	must(WIFEXITED(status));
	return WEXITSTATUS(status);
}

/*
 * Return whether the output of the last shell() matches the extended regular expression that
 * @format gives.  If it doesn't, print both the expression and the output.
 */
bool printed(const char *format, ...)
{
	char pattern[1024], *rest, *line;
	regex_t compiled;
	va_list args;
	bool found;

	va_start(args, format);
	vsnprintf(pattern, sizeof(pattern), format, args);
	va_end(args);
	must(!regcomp(&compiled, pattern, REG_EXTENDED | REG_NEWLINE | REG_NOSUB));
	found = !regexec(&compiled, output, 0, NULL, 0);
	regfree(&compiled);
	if (found)
		return true;

	for (rest = pattern; (line = strsep(&rest, "\n"));)
		printf("# expected: %s\n", line);
	for (rest = strdup(output); (line = strsep(&rest, "\n"));)
		printf("#      got: %s\n", line);
	return false;
}
