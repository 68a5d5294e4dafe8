// SPDX-License-Identifier: GPL-2.0
/* The jitframe command: its options, and the choice of a subcommand. */
#include <ctype.h>
#include <getopt.h>
#include <limits.h>
#include <locale.h>
#include <string.h>
#include <bpf/libbpf.h>

#include "abi/version.h"
#include "tool/base/util.h"
#include "tool/cmd/commands.h"

#define SELECTORS_HELP \
	"A SELECTOR is 'id NUMBER', 'name NAME', 'tag TAG', 'kind KIND' or 'pid NUMBER'.\n" \
	"A region (a range of generated code) is chosen only if it matches every SELECTOR.\n"

static const struct command {
	const char *name;
	const char *args;
	const char *summary;
	enum status (*run)(char **args);
	int min_args, max_args;
	bool takes_from, resolves;
	const char *details;
} commands[] = {
	{ "list", "[SELECTOR...]", "list the kernel's generated code, with its BPF programs",
	  do_list, 0, INT_MAX, true, .details = SELECTORS_HELP },
	{ "show", "NAME|ADDRESS|SELECTOR...", "show a region's stack layout and source lines",
	  do_show, 1, INT_MAX, true, .details = SELECTORS_HELP },
	{ "history", "[SELECTOR...]", "list the code that has been freed", do_history, 0, INT_MAX,
	  true, .details = SELECTORS_HELP },
	{ "resolve", "[ADDRESS|SYMBOL...]", "give the symbols and source lines of stack frames",
	  do_resolve, 0, INT_MAX, true, true,
	  "A SYMBOL is NAME+OFFSET, or NAME+OFFSET/SIZE.  With no argument, copy standard input\n"
	  "to standard output and annotate the frames in it.  The input may be a log, or stack\n"
	  "traces from perf, ftrace, bpftrace, bcc, gdb, crash or drgn, even inside JSON.\n" },
	{ "export", "FILE|-", "write symbols and unwind data for debuggers", do_export, 1, 1, true,
	  .details = "FILE is replaced atomically.  '-' means standard output.\n" },
	{ "stats", "[SECONDS [COUNT]]", "count the frames that the module fixed, or couldn't fix",
	  do_stats, 0, 2, true,
	  .details = "With SECONDS, print a line for each interval, COUNT times or for ever.\n"
		     "The first line covers all the time since the module was loaded.\n" },
	{ "doctor", "[PATCH|FUNCTION...]", "check the kernel, the module and live patches",
	  do_doctor, 0, INT_MAX,
	  .details = "Given a live patch's .ko file, or the functions that a patch would replace,\n"
		     "also list the tasks that would keep that patch from completing.\n" },
	{ "verify", "", "check stack traces through each kind of generated code", do_verify,
	  .details = "This loads small BPF programs and traces one kernel function for a few\n"
		     "seconds.  It removes the programs and the tracers when it ends.\n" },
};

/* Print the options that @command takes, or every option if @command is NULL. */
static void put_options(FILE *file, const struct command *command)
{
	fputs("\nOptions:\n  -j, --json            print JSON\n", file);
	if (!command || command->takes_from)
		fputs("  -f, --from PATH       read an export, or a copy of debugfs's files\n",
		      file);
	if (!command || command->resolves)
		fputs("  -a, --at TIME         resolve as of TIME, in seconds of CLOCK_MONOTONIC\n"
		      "      --assume KIND     if the input doesn't show what an address is, take\n"
		      "                        it as 'exact' (the instruction that was running)\n"
		      "                        or as a 'return' address\n", file);
	fputs("  -h, --help            print this text\n"
	      "  -V, --version         print the version\n"
	      "\nExit status: 0 success, 1 not found or a problem found, 2 bad usage,\n"
	      "3 can't read or write, 4 module not loaded.  See jitframe(8).\n", file);
}

static void put_usage(FILE *file)
{
	const struct command *command;

	fputs("Usage: jitframe [OPTION...] COMMAND [ARGUMENT...]\n\nCommands:\n", file);
	for (command = commands; command < commands + ARRAY_SIZE(commands); command++)
		fprintf(file, "  %-8s %s\n", command->name, command->summary);
	fputs("\n'jitframe COMMAND --help' gives a command's arguments.\n", file);
	put_options(file, NULL);
}

static void put_help(const struct command *command)
{
	printf("Usage: jitframe [OPTION...] %s%s%s\n\n%c%s.\n%s", command->name,
	       *command->args ? " " : "", command->args, toupper(*command->summary),
	       command->summary + 1, command->details);
	put_options(stdout, command);
}

static void set_assumption(const char *arg)
{
	if (strcmp(arg, "exact") && strcmp(arg, "return"))
		fail(STATUS_USAGE, "--assume takes 'exact' or 'return', not '%s'", arg);
	options.assumed = *arg == 'e' ? ADDRESS_EXACT : ADDRESS_RETURN;
}

/*
 * Parse the argument of --at.  Users paste times from the kernel log and from perf script, so
 * accept the punctuation around those: "[ 12.5]" and "12.5:".
 */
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

static enum status run(int count, char **args, bool wants_help)
{
	const struct command *command;

	if (count && !strcmp(*args, "help"))
		return run(count - 1, args + 1, true);
	if (!count) {
		put_usage(wants_help ? stdout : stderr);
		return wants_help ? STATUS_OK : STATUS_USAGE;
	}
	command = find_command(*args);
	if (wants_help) {
		put_help(command);
		return STATUS_OK;
	}
	if (count - 1 < command->min_args || count - 1 > command->max_args)
		fail(STATUS_USAGE, "%s takes %s", command->name,
		     *command->args ? command->args : "no arguments");
	if (options.from && !command->takes_from)
		fail(STATUS_USAGE, "%s examines the running kernel, and takes no --from", *args);
	if ((options.has_time || options.assumed) && !command->resolves)
		fail(STATUS_USAGE, "only resolve takes %s", options.has_time ? "--at" : "--assume");
	return command->run(args + 1);
}

static enum status parse_and_run(int argc, char **argv)
{
	static const struct option long_options[] = {
		{ "json", no_argument, NULL, 'j' },
		{ "from", required_argument, NULL, 'f' },
		{ "at", required_argument, NULL, 'a' },
		{ "assume", required_argument, NULL, 'A' },
		{ "help", no_argument, NULL, 'h' },
		{ "version", no_argument, NULL, 'V' },
		{}
	};
	bool wants_help = false;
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
		case 'A':
			set_assumption(optarg);
			break;
		case 'h':
			wants_help = true;
			break;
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
	return run(argc - optind, argv + optind, wants_help);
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
