// SPDX-License-Identifier: GPL-2.0
/* The jitframe command: its options, and the choice of a subcommand. */
#include <getopt.h>
#include <limits.h>
#include <locale.h>
#include <string.h>
#include <bpf/libbpf.h>

#include "abi/version.h"
#include "tool/base/util.h"
#include "tool/cmd/commands.h"

static const struct command {
	const char *name;
	const char *args;
	const char *summary;
	enum status (*run)(char **args);
	int min_args, max_args;
	bool takes_from, takes_time;
} commands[] = {
	{ "list", "", "list the regions, with their BPF programs", do_list, 0, 0, true },
	{ "show", "NAME|ADDRESS", "show a region's stack layout and source lines", do_show, 1, 1,
	  true },
	{ "resolve", "[ADDRESS...]", "name addresses; with none, annotate standard input",
	  do_resolve, 0, INT_MAX, true, true },
	{ "export", "FILE", "write symbols and unwind data for debuggers", do_export, 1, 1, true },
	{ "doctor", "", "check the kernel, the module, and what would stall a live patch",
	  do_doctor },
	{ "verify", "", "make each kind of generated code, and prove its stacks", do_verify },
};

static void put_usage(FILE *file)
{
	const struct command *command;

	fputs("Usage: jitframe [OPTION...] COMMAND [ARGUMENT...]\n\nCommands:\n", file);
	for (command = commands; command < commands + ARRAY_SIZE(commands); command++)
		fprintf(file, "  %-7s %-13s %s\n", command->name, command->args, command->summary);
	fputs("\nOptions:\n"
	      "  -j, --json            print JSON\n"
	      "  -f, --from PATH       read an export, or a copy of the debugfs directory\n"
	      "  -a, --at TIME         resolve as of TIME, in seconds of CLOCK_MONOTONIC\n"
	      "  -h, --help            print this text\n"
	      "  -V, --version         print the version\n"
	      "\nExit status: 0 success, 1 not found or a problem found, 2 bad usage,\n"
	      "3 can't read or write, 4 module not loaded.  See jitframe(8).\n", file);
}

/* People paste times from the log and from perf script, punctuation and all. */
static void set_time(const char *arg)
{
	const char *start = arg + strspn(arg, "[ ");
	size_t length = strspn(start, "0123456789.");
	const char *rest = start + length;

	if (rest[strspn(rest, "]: \r\n")] || !parse_time(strndupa(start, length), &options.time))
		fail(STATUS_USAGE, "--at takes seconds since boot, such as 1234.5678, not '%s'",
		     arg);
	options.has_time = true;
}

static const struct command *find_command(const char *name)
{
	const struct command *command;

	for (command = commands; command < commands + ARRAY_SIZE(commands); command++)
		if (!strcmp(command->name, name))
			return command;
	fail(STATUS_USAGE, "there is no command '%s'; try 'jitframe --help'", name);
}

static enum status run(int count, char **args)
{
	const struct command *command;

	if (!count || !strcmp(*args, "help")) {
		put_usage(count ? stdout : stderr);
		return count ? STATUS_OK : STATUS_USAGE;
	}
	command = find_command(*args);
	if (count - 1 < command->min_args || count - 1 > command->max_args)
		fail(STATUS_USAGE, "%s takes %s", command->name,
		     *command->args ? command->args : "no arguments");
	if (options.from && !command->takes_from)
		fail(STATUS_USAGE, "%s examines the running kernel, and takes no --from", *args);
	if (options.has_time && !command->takes_time)
		fail(STATUS_USAGE, "only resolve takes --at");
	return command->run(args + 1);
}

static enum status parse_and_run(int argc, char **argv)
{
	static const struct option long_options[] = {
		{ "json", no_argument, NULL, 'j' },
		{ "from", required_argument, NULL, 'f' },
		{ "at", required_argument, NULL, 'a' },
		{ "help", no_argument, NULL, 'h' },
		{ "version", no_argument, NULL, 'V' },
		{}
	};
	int option;

	while ((option = getopt_long(argc, argv, ":jf:a:hV", long_options, NULL)) != -1) {
		switch (option) {
		case 'j':
			options.json = true;
			break;
		case 'f':
			options.from = optarg;
			break;
		case 'a':
			set_time(optarg);
			break;
		case 'h':
			put_usage(stdout);
			return STATUS_OK;
		case 'V':
			puts("jitframe " JF_VERSION);
			return STATUS_OK;
		case ':':
			fail(STATUS_USAGE, "%s needs a value", argv[optind - 1]);
		default:
			fail(STATUS_USAGE, "there is no option '%s'; try 'jitframe --help'",
			     optopt ? (char[]){ '-', optopt, '\0' } : argv[optind - 1]);
		}
	}
	return run(argc - optind, argv + optind);
}

int main(int argc, char **argv)
{
	enum status status;

	setlocale(LC_CTYPE, "C.UTF-8");
	libbpf_set_print(NULL);
	status = parse_and_run(argc, argv);
	flush_output();
	return status;
}
