// SPDX-License-Identifier: GPL-2.0
#include <glob.h>
#include <stdlib.h>
#include <unistd.h>

#include "abi/names.h"
#include "tool/base/buffer.h"
#include "tool/base/print.h"
#include "tool/cmd/findings.h"
#include "tool/cmd/tasks.h"
#include "tool/input/targets.h"

#define WAKE_IT	"wake the task, or end it"

static const struct reason {
	const char *cause, *cure;	/* there is no cure for what ends by itself */
} reasons[ARRAY_SIZE(jf_blocked_names)] = {
	[JF_RUNNING] = { "it is on a CPU, and can switch once it sleeps or leaves the kernel" },
	[JF_INTERRUPTED] = { "it was preempted, and can switch once it sleeps" },
	[JF_TOO_DEEP] = { "its stack has more frames than livepatch examines", WAKE_IT },
	[JF_NO_UNWIND_DATA] = { "the kernel has no unwind data for that compiled code", WAKE_IT },
	[JF_UNREGISTERED_CODE] = { "that is generated code which nobody has registered",
				   WAKE_IT "; the code's maker can register it with jitframe" },
	[JF_UNKNOWN_LAYOUT] = { "that region's layout is unknown there",
				WAKE_IT "; the region's owner can give rows" },
	[JF_DISTRUSTED] = { "cautious mode is on, or the hook is off",
			    "write 0 to /sys/module/jitframe/parameters/cautious" },
	[JF_PATCHED_FUNCTION] = { "the patch replaces that function",
				  "it must return from there: " WAKE_IT },
};

/* Those that only the tool finds. */
static const struct reason wrong_rows = {
	"the rows that its owner gave contradict that code",
	WAKE_IT "; the owner must mend its rows",
};

static const struct reason no_layout = {
	"the kernel may not know that generated code's layout",
	"run 'modprobe jitframe', or " WAKE_IT,
};

static const struct reason unexplained = {
	"it is running, or the kernel doesn't trust its stack",
	"run 'modprobe jitframe', and ask again",
};

struct task {
	long pid;
	/* The innermost frame of each sort on its stack, or NULL. */
	char *patched, *generated, *trampoline, *disputed;
};

struct verdict {
	const char *word;
	struct reason reason;
	uint64_t frame;
	const char *symbol;
};

static char *read_of_task(long pid, const char *name)
{
	char *path = format_text("/proc/%ld/%s", pid, name), *text = read_text(path);

	free(path);
	return text;
}

/* A line is "[<0>] NAME+OFFSET/SIZE [MODULE]".  A patch's own functions are in its module. */
static void read_frame(struct task *task, char *line, const struct patch *patch,
		       const struct dispute *dispute)
{
	char *fields[3] = {}, *symbol;
	struct span name;

	if (split(line, fields, ARRAY_SIZE(fields)) < 2)
		return;
	symbol = fields[1];
	name = span_of(symbol, strchrnul(symbol, '+'));
	if (patch && patch->state == REVERTING && fields[2]) {
		fields[2][strlen(fields[2]) - 1] = '\0';
		if (!strcmp(fields[2] + 1, patch->name))
			task->patched = task->patched ?: symbol;
	} else if (patch && patch->state != REVERTING && replaces(patch, name)) {
		task->patched = task->patched ?: symbol;
	}
	if (starts_with(name, "bpf_trampoline_"))
		task->trampoline = task->trampoline ?: symbol;
	if (starts_with(name, "bpf_trampoline_") || starts_with(name, "bpf_prog_") ||
	    starts_with(name, "0x"))
		task->generated = task->generated ?: symbol;
	for (; dispute && dispute->name; dispute++)
		if (is_text(dispute->name, name))
			task->disputed = task->disputed ?: symbol;
}

/* A newer module may use a word that we don't know.  Then the word must do. */
static struct verdict verdict_of(const struct blocker *blocker)
{
	struct verdict verdict = {
		blocker->reason, { blocker->reason, WAKE_IT }, blocker->frame, blocker->symbol
	};
	size_t i;

	for (i = JF_RUNNING; i < ARRAY_SIZE(reasons); i++)
		if (!strcmp(jf_blocked_names[i], blocker->reason))
			verdict.reason = reasons[i];
	return verdict;
}

/* Its word is NULL if the task is no obstacle.  @blocker is NULL if the module can't say. */
static struct verdict judge(const struct task *task, const struct patch *patch,
			    const struct blocker *blocker)
{
	const char *patched = jf_blocked_names[JF_PATCHED_FUNCTION];
	const bool under_way = patch && patch->state != PLANNED;
	/* The module's word on a patched function is for the patch that is under way. */
	const bool blocked = blocker && blocker->reason &&
			     (under_way || strcmp(blocker->reason, patched));

	if (task->patched && !(blocked && !strcmp(blocker->reason, patched)))
		return (struct verdict){ patched, reasons[JF_PATCHED_FUNCTION], 0, task->patched };
	if (blocked && task->disputed)
		return (struct verdict){ "wrong-rows", wrong_rows, 0, task->disputed };
	if (blocked)
		return verdict_of(blocker);
	if (!blocker && patch && task->generated)
		return (struct verdict){ "generated-code", no_layout, 0, task->generated };
	if (!blocker && under_way)
		return (struct verdict){ "unknown", unexplained };
	return (struct verdict){};
}

/* Or NULL. */
static char *attachment_of(const struct task *task)
{
	char *function, *programs, *text;

	if (!task->trampoline)
		return NULL;
	function = trampoline_target(task->trampoline);
	programs = trampoline_programs(task->trampoline);
	text = format_text("%s%s on %s", programs ? "BPF program " : "a detached BPF program",
			   programs ?: "", function ?: "a function");
	free(function);
	free(programs);
	return text;
}

static void report_task(const struct task *task, const struct patch *patch, struct verdict verdict)
{
	char *comm = read_of_task(task->pid, "comm") ?: zalloc(1, 1);
	char *attachment = attachment_of(task);
	struct buffer message = {};

	comm[strlen(comm) - !!*comm] = '\0';
	add_format(&message, "task %ld (%s) %s %s", task->pid, comm,
		   patch && patch->state != PLANNED ? "holds up" : "would hold up",
		   patch ? patch->name : "a patch");
	if (verdict.symbol)
		add_format(&message, " at %s", verdict.symbol);
	else if (verdict.frame)
		add_format(&message, " at %016" PRIx64, verdict.frame);
	if (attachment)
		add_format(&message, ", under %s", attachment);
	add_format(&message, ": %s", verdict.reason.cause);

	begin_finding(verdict.reason.cure ? LEVEL_PROBLEM : LEVEL_NOTE, "livepatch",
		      buffer_string(&message));
	if (options.json) {
		json_number("pid", task->pid);
		json_string("comm", comm);
		json_string("reason", verdict.word);
		json_address("frame", verdict.frame);
		json_string("symbol", verdict.symbol);
		json_string("patch", patch && patch->state != PLANNED ? patch->name : NULL);
		json_string("attachment", attachment);
	}
	end_with_cure(verdict.reason.cure);
	free(message.data);
	free(attachment);
	free(comm);
}

static bool has_switched(long pid, const struct patch *patch)
{
	char *state = read_of_task(pid, "patch_state");
	bool switched = !state || atoi(state) != (patch->state == REVERTING);

	free(state);
	return switched;
}

static void check_task(long pid, const struct patch *patch, const struct blocker *blocker,
		       const struct dispute *disputes)
{
	struct task task = { pid };
	struct verdict verdict;
	char *stack, *rest, *line;

	while (blocker && blocker->pid && blocker->pid != pid)
		blocker++;
	if (pid == getpid() || (patch ? patch->state != PLANNED && has_switched(pid, patch) :
					!blocker || !blocker->pid))
		return;
	stack = read_of_task(pid, "stack");
	for (rest = stack; (line = strsep(&rest, "\n"));)
		read_frame(&task, line, patch, disputes);
	verdict = judge(&task, patch, blocker);
	if (verdict.word)
		report_task(&task, patch, verdict);
	free(stack);
}

static void check_each_task(const struct patch *patch, const struct blocker *blockers,
			    const struct dispute *disputes)
{
	const unsigned int before = problems;
	glob_t threads;
	size_t i;

	if (!glob("/proc/[0-9]*/task/[0-9]*", GLOB_NOSORT, NULL, &threads)) {
		for (i = 0; i < threads.gl_pathc; i++)
			check_task(atol(basename(threads.gl_pathv[i])), patch, blockers, disputes);
		globfree(&threads);
	}
	if (problems > before)
		return;
	if (patch && patch->state != PLANNED)
		report(LEVEL_NOTE, "livepatch", "no sleeping task holds it up now: %s",
		       "the kernel tries again every second");
	else if (blockers)
		report(LEVEL_OK, "livepatch", "no sleeping task would hold up %s",
		       patch ? patch->name : "a patch");
	else
		report(LEVEL_NOTE, "livepatch", "no task is in those functions, but %s",
		       "only the module can tell whether every stack is trusted");
}

void check_tasks(const struct patch *planned, const struct blocker *blockers,
		 const struct dispute *disputes)
{
	const struct patch *under_way = patch_under_way();

	if (under_way)
		report(planned ? LEVEL_PROBLEM : LEVEL_NOTE, "livepatch",
		       "%s is being %s, and no other patch can start; %s %d to %s%s/enabled",
		       under_way->name, under_way->state == APPLYING ? "applied" : "reverted",
		       "to go back, write", under_way->state == REVERTING, PATCHES,
		       under_way->name);
	if ((under_way || planned) && geteuid()) {
		report(LEVEL_PROBLEM, "livepatch", "only root can see stacks: run this with sudo");
		return;
	}
	if (under_way)
		check_each_task(under_way, blockers, disputes);
	if (planned || (blockers && !under_way))
		check_each_task(planned, blockers, disputes);
}
