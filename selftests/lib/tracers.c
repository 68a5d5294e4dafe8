// SPDX-License-Identifier: GPL-2.0
/* Starting and stopping the kernel's tracers and kprobe events, and matching stack traces. */
#include <fcntl.h>
#include <fnmatch.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include "programs.h"
#include "regions.h"
#include "symbols.h"
#include "tracers.h"

#define IN_FENTRY	"bpf_get_current_comm bpf_prog_*_on_entry bpf_trampoline_* "
#define FROM_PROGRAM	"bpf_prog_*_calls bpf_test_run"

/*
 * An offset past a function's prologue: its landing pad, its ftrace call site, and the instructions
 * that set up the frame pointer.
 */
#ifdef __x86_64__
#define AFTER_PROLOGUE	13
#else
#define AFTER_PROLOGUE	24
#endif

/*
 * Return the name of the function to probe: do_getpgid(), or its callee find_task_by_vpid() if the
 * compiler has inlined do_getpgid(), as clang does.
 */
const char *probed(void)
{
	static const char *name;

	if (!name)
		name = symbol_address("do_getpgid") ? "do_getpgid" : "find_task_by_vpid";
	return name;
}

static void make_instance(void)
{
	must(!mkdir(INSTANCE, 0700) || errno == EEXIST);
}

/*
 * Return the line number of the function @name in available_filter_functions, or 0 if ftrace can't
 * trace it. set_ftrace_filter takes such a number at once, while a name costs a slow search.
 */
unsigned int ftrace_index(const char *name)
{
	static const char *list;
	const char *found;
	char needle[128];

	list = list ?: read_file(TRACEFS "available_filter_functions");
	snprintf(needle, sizeof(needle), "\n%s\n", name);
	found = strstr(list, needle);
	return found ? count_of(list, "\n") - count_of(found + 1, "\n") + 1 : 0;
}

/* Start @tracer on @function in the tests' instance.  If @function is NULL, keep the filter. */
void start_tracer(const char *tracer, const char *function)
{
	make_instance();
	if (function)
		write_file(INSTANCE "set_ftrace_filter", "%s", function);
	write_file(INSTANCE "current_tracer", "%s", tracer);
}

/* This uses the top-level tracefs directory: older kernels have no function_graph in instances. */
void start_graph_tracer(const char *functions)
{
	write_file(TRACEFS "set_ftrace_filter", "%s", functions);
	write_file(TRACEFS "current_tracer", "function_graph");
}

void stop_graph_tracer(void)
{
	write_file(TRACEFS "current_tracer", "nop");
	write_file(TRACEFS "set_ftrace_filter", " ");
}

void call_getpgid(void)
{
	must(getpgid(getpid()) >= 0);
}

/*
 * Send a packet through a classic socket filter, which calls skb_get_poff().  The socket stays
 * open, so that the filter's frame still has a name when the trace is printed.
 */
void send_through_filter(void)
{
	static int sockets[2];
	char byte = 0;

	if (!sockets[0])
		must(!socketpair(AF_UNIX, SOCK_DGRAM, 0, sockets) &&
		     !attach_classic_filter(sockets[1]));
	must(write(sockets[0], &byte, 1) == 1 && read(sockets[1], &byte, 1) == 1);
}

/* Read only the start of the trace: while other tasks hit the probe, the file never ends. */
static bool probe_was_hit(void)
{
	int fd = open(INSTANCE "trace", O_RDONLY);
	char text[4096] = "";

	must(read(fd, text, sizeof(text) - 1) > 0);
	close(fd);
	return contains(text, "probe:");
}

#ifdef __x86_64__
/*
 * Return whether the kprobe at @offset in PROBED has been optimised, and so has a buffer of
 * generated code.  Look only at that kprobe's line, because the list has others too, such as those
 * that jitframe registers during its module init.
 */
static bool probe_has_generated_code(unsigned int offset)
{
	char *list = read_file(DEBUGFS "kprobes/list"), *line, place[128];
	bool optimized;

	snprintf(place, sizeof(place), " %s+%#x ", PROBED, offset);
	line = strstr(list, place);
	optimized = line && contains(strsep(&line, "\n"), "[OPTIMIZED]");
	free(list);
	return optimized;
}

/* Wait until the kprobe optimiser has replaced the int3 at @address with a jump. */
static void await_probe_jump(uint64_t address)
{
	load("jf_target", "");
	target("await-jump %lx", address);
}
#else
/*
 * Return whether the kprobe at @offset in PROBED has a slot, in which a copy of the probed
 * instruction runs.  Branches and PC-relative instructions have none: the kernel simulates them.
 */
static bool probe_has_generated_code(unsigned int offset)
{
	uint32_t instruction;

	write_file(PROBE_EVENT "enable", "0");
	read_kernel(&instruction, symbol_address(PROBED) + offset, sizeof(instruction));
	write_file(PROBE_EVENT "enable", "1");
	return (instruction & 0x1c000000) != 0x14000000 &&
	       (instruction & 0x1f000000) != 0x10000000 &&
	       (instruction & 0x3b000000) != 0x18000000;
}

static void await_probe_jump(uint64_t address)
{
}
#endif

/*
 * Try a kprobe event at @offset in PROBED.  Keep it, and return true, if getpgid() hits it and the
 * kernel generates code for it.
 */
static bool probe_works_at(unsigned int offset)
{
	if (try_write(TRACEFS "kprobe_events", "p:jitframe/probe %s+%u", PROBED, offset))
		return false;
	write_file(PROBE_EVENT "enable", "1");
	write_file(INSTANCE "trace", " ");
	call_getpgid();
	if (probe_has_generated_code(offset) && probe_was_hit())
		return true;
	write_file(PROBE_EVENT "enable", "0");
	write_file(TRACEFS "kprobe_events", "-:jitframe/probe");
	return false;
}

/*
 * Put a kprobe event in the middle of PROBED, at an instruction for which the kernel generates code
 * of the kind PROBE_KIND.  Returns the probed address, once that code is in use.
 */
uint64_t start_inner_probe(void)
{
	static unsigned int offset = AFTER_PROLOGUE;

	make_instance();
	while (!probe_works_at(offset))
		must((offset += INSN_SIZE) < 128);
	await_probe_jump(symbol_address(PROBED) + offset);
	return symbol_address(PROBED) + offset;
}

void stop_tracers(void)
{
	rmdir(INSTANCE);
	try_write(TRACEFS "kprobe_events", "-:jitframe/probe");
}

/* Set kernel.ftrace_enabled to 0.  Returns false on newer kernels, which don't allow that. */
bool turn_ftrace_off(void)
{
	return !try_write(FTRACE_ENABLED, "0") && !read_number(FTRACE_ENABLED);
}

/*
 * Store in @name the function that one @line of a stack trace names, without its offset, its module
 * or a suffix from the compiler.
 */
static void name_in(const char *line, char *name, size_t size)
{
	const char *end = strchrnul(line, '\n'), *plus = memchr(line, '+', end - line), *start;

	end = plus ?: end;
	for (start = end; start > line && start[-1] != ' ' && start[-1] != ';';)
		start--;
	/* Treat foo.part.0, foo.isra.0 and the like as foo. */
	end = memchr(start, '.', end - start) ?: end;
	/* Keep the "?" with which an oops marks an unreliable frame. */
	if (start - line >= 2 && start[-2] == '?')
		snprintf(name, size, "?%.*s", (int)(end - start), start);
	else
		snprintf(name, size, "%.*s", (int)(end - start), start);
}

/* Return whether the lines from @line on begin with @frames.  See has_frames(). */
static bool match_from(const char *line, const char *frames)
{
	char name[600], pattern[128], *word;

	while (*frames) {
		size_t length = strcspn(frames, " ");
		bool optional = frames[length - 1] == '~';

		snprintf(pattern, sizeof(pattern), "%.*s", (int)length - optional, frames);
		word = strstr(pattern, "PROBED");
		if (word)
			snprintf(word, pattern + sizeof(pattern) - word, "%s", PROBED);
		frames += length + (frames[length] == ' ');
		name_in(line, name, sizeof(name));
		while (*name == '?') {
			line = strchr(line, '\n') + 1;
			name_in(line, name, sizeof(name));
		}
		if (*line && !fnmatch(pattern, name, 0))
			line = strchr(line, '\n') + 1;
		else if (!optional)
			return false;
	}
	return true;
}

/*
 * Return whether the stack trace @trace contains @frames on consecutive lines.  @frames is a list
 * of shell patterns, innermost first, with spaces between.  A pattern that ends in ~ may be absent,
 * for a function that the compiler may have inlined.  The word PROBED stands for the result of
 * probed().  Frames that an oops marks with "?" are skipped.
 */
bool has_frames(const char *trace, const char *frames)
{
	for (; *trace; trace = strchr(trace, '\n') + 1)
		if (match_from(trace, frames))
			return true;
	return false;
}

/* Like has_frames(), but print @frames and @trace if they don't match. */
bool expect_frames(const char *trace, const char *frames)
{
	if (has_frames(trace, frames))
		return true;
	printf("# expected %s in:\n%s", frames, trace);
	return false;
}

/*
 * Return whether the kernel marked @trace, which catch_trace() returned, as reliable.  This is
 * always true on a CPU whose kernel doesn't judge that.
 */
bool is_reliable(const char *trace)
{
	return !JUDGES_RELIABILITY || contains(trace, "(reliable)");
}

/* Like expect_frames(), but @trace must also pass is_reliable(). */
bool expect_reliable(const char *trace, const char *frames)
{
	return expect_frames(trace, frames) && is_reliable(trace);
}

/*
 * Call @action, and return the stack trace that jf_target's ftrace handler or kprobe took in this
 * task meanwhile.  The caller must have set one up, with target("ftrace ...") for example.
 */
char *catch_trace(void (*action)(void))
{
	target("catch");
	action();
	return read_file("/dev/jf_target");
}

/* Call getpgid(), and return the dump_stack() that jf_target's "kprobe-dump" probe logs. */
char *dump_in_probe(void)
{
	target("catch");
	log_mark();
	call_getpgid();
	return log_since_mark();
}

static struct programs traced;

static void run_traced_program(void)
{
	test_run(program_fd(&traced, "calls"));
}

/*
 * Take a stack in a helper that an fentry program calls.  Returns whether the stack is reliable,
 * and goes through the program and its trampoline to the system call's entry.  If the kernel can't
 * trace its own functions in that way, trace a BPF program.
 */
bool unwinds_through_bpf(void)
{
	const bool on_function = has_fentry();
	struct programs fentry;
	char *trace;

	if (on_function) {
		fentry = attach_program("tracing", "on_entry", PROBED, 0);
	} else {
		traced = load_programs("progs");
		fentry = attach_program("tracing", "on_entry", "calls",
					program_fd(&traced, "calls"));
	}
	load("jf_target", "");
	target("ftrace bpf_get_current_comm");
	/*
	 * On PREEMPT_RT, jitframe can't allocate at a site that it shares with another tracer, and
	 * leaves the new code for a later scan to find.  Reading stats waits for that scan.
	 */
	if (is_realtime() && is_loaded("jitframe"))
		read_stat("rescans");
	trace = catch_trace(on_function ? call_getpgid : run_traced_program);
	target("untrace");
	close_programs(&fentry);
	close_programs(&traced);
	return has_frames(trace, on_function ? IN_FENTRY FROM_PROBED : IN_FENTRY FROM_PROGRAM) &&
	       is_reliable(trace);
}
