// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <fnmatch.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include "programs.h"
#include "regions.h"
#include "symbols.h"
#include "tracers.h"

#define IN_FENTRY	"bpf_get_current_comm bpf_prog_*_on_entry bpf_trampoline_* " FROM_PROBED

/* A landing pad, the tracing site, and a frame pointer's set-up. */
#ifdef __x86_64__
#define AFTER_PROLOGUE	13
#else
#define AFTER_PROLOGUE	24
#endif

/* clang inlines the first. */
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
 * ftrace's filters take the number of a function's line in its list at once, and its name only
 * after a slow search.  Returns 0 if ftrace can't trace the function.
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

/* If @function is NULL, the filter stays as it is. */
void start_tracer(const char *tracer, const char *function)
{
	make_instance();
	if (function)
		write_file(INSTANCE "set_ftrace_filter", "%s", function);
	write_file(INSTANCE "current_tracer", "%s", tracer);
}

/* Older kernels have it only outside instances. */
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

/* The filter calls skb_get_poff().  It stays, so that its frame keeps its name. */
void send_through_filter(void)
{
	static int sockets[2];
	char byte = 0;

	if (!sockets[0])
		must(!socketpair(AF_UNIX, SOCK_DGRAM, 0, sockets) &&
		     !attach_classic_filter(sockets[1]));
	must(write(sockets[0], &byte, 1) == 1 && read(sockets[1], &byte, 1) == 1);
}

/* Only the trace's start is read: it has no end while others hit the probe. */
static bool probe_was_hit(void)
{
	int fd = open(INSTANCE "trace", O_RDONLY);
	char text[4096] = "";

	must(read(fd, text, sizeof(text) - 1) > 0);
	close(fd);
	return contains(text, "probe:");
}

#ifdef __x86_64__
/* Others have kprobes too: jitframe, for one, while it loads. */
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

static void await_probe_jump(uint64_t address)
{
	load("jf_target", "");
	target("await-jump %lx", address);
}
#else
/* The kernel simulates branches, and whatever is relative to the pc.  The rest gets a slot. */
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

/* Put a kprobe event in the middle of PROBED, and return its address once it has PROBE_KIND. */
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

/* Newer kernels refuse. */
bool turn_ftrace_off(void)
{
	return !try_write(FTRACE_ENABLED, "0") && !read_number(FTRACE_ENABLED);
}

/* The function that a line of a trace names: its last word, less suffixes and module. */
static void name_in(const char *line, char *name, size_t size)
{
	const char *end = strchrnul(line, '\n'), *plus = memchr(line, '+', end - line), *start;

	end = plus ?: end;
	for (start = end; start > line && start[-1] != ' ' && start[-1] != ';';)
		start--;
	/* Parts and clones of a function stand for it. */
	end = memchr(start, '.', end - start) ?: end;
	/* Keep an oops's mark of doubt. */
	if (start - line >= 2 && start[-2] == '?')
		snprintf(name, size, "?%.*s", (int)(end - start), start);
	else
		snprintf(name, size, "%.*s", (int)(end - start), start);
}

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
 * Has @trace these frames in a row?  @frames are shell patterns with spaces
 * between; one that ends in ~ may be absent, as the compiler decides.  An oops's
 * guesses, marked ?, are passed over.
 */
bool has_frames(const char *trace, const char *frames)
{
	for (; *trace; trace = strchr(trace, '\n') + 1)
		if (match_from(trace, frames))
			return true;
	return false;
}

/* The same, showing the trace if it has not. */
bool expect_frames(const char *trace, const char *frames)
{
	if (has_frames(trace, frames))
		return true;
	printf("# expected %s in:\n%s", frames, trace);
	return false;
}

/* Of a trace of jf_target's. */
bool is_reliable(const char *trace)
{
	return !JUDGES_RELIABILITY || contains(trace, "(reliable)");
}

/* The same as expect_frames(), for one that must also be reliable. */
bool expect_reliable(const char *trace, const char *frames)
{
	return expect_frames(trace, frames) && is_reliable(trace);
}

/* The trace that jf_target's tracer or kprobe takes during @action. */
char *catch_trace(void (*action)(void))
{
	target("catch");
	action();
	return read_file("/dev/jf_target");
}

/* What jf_target's "kprobe-dump" logs during getpgid(). */
char *dump_in_probe(void)
{
	target("catch");
	log_mark();
	call_getpgid();
	return log_since_mark();
}

/* Is the stack right and reliable in a helper under an fentry program? */
bool unwinds_through_bpf(void)
{
	struct programs fentry = attach_program("tracing", "on_entry", PROBED, 0);
	char *trace;

	load("jf_target", "");
	target("ftrace bpf_get_current_comm");
	/* On PREEMPT_RT, a birth at a site that we share is left to a scan.  Wait for that. */
	if (is_realtime() && is_loaded("jitframe"))
		read_stat("rescans");
	trace = catch_trace(call_getpgid);
	target("untrace");
	close_programs(&fentry);
	return has_frames(trace, IN_FENTRY) && is_reliable(trace);
}
