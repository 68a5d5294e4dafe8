// SPDX-License-Identifier: GPL-2.0
/*
 * The part of jitframe doctor that finds the tasks which hold up a live patch.
 *
 * livepatch switches a sleeping task to the new code only if the task's stack trace is reliable and
 * has no frame in a function that is being replaced.  This file applies those tests to each task,
 * for the patch in transition or for a patch that the user plans to load.
 */
#include <stdlib.h>
#include <unistd.h>

#include "abi/names.h"
#include "tool/base/buffer.h"
#include "tool/base/print.h"
#include "tool/cmd/findings.h"
#include "tool/cmd/tasks.h"
#include "tool/input/namespaces.h"
#include "tool/input/source.h"
#include "tool/input/targets.h"
#include "tool/input/tracers.h"

#define WAKE_IT	"wake the task, or end it"

/* An explanation for each reason in the module's blockers and stacks files. */
static const struct reason {
	const char *cause, *cure;	/* cure is NULL if the user need not do anything */
} reasons[ARRAY_SIZE(jf_blocked_names)] = {
	[JF_RUNNING] = { "it is on a CPU, and can switch once it sleeps or leaves the kernel" },
	[JF_INTERRUPTED] = { "it was preempted, and can switch once it sleeps" },
	[JF_TOO_DEEP] = { "its stack has more frames than livepatch examines", WAKE_IT },
	[JF_NO_UNWIND_DATA] = { "the kernel has no unwind data for that compiled code", WAKE_IT },
	[JF_UNREGISTERED_CODE] = { "that is generated code which nobody has registered",
				   WAKE_IT "; the code's maker can register it with jitframe" },
	[JF_UNKNOWN_LAYOUT] = { "the stack layout of that generated code is unknown there",
				WAKE_IT "; the module that registered the code can supply rows" },
	[JF_DISTRUSTED] = { "cautious mode is on, or jitframe's unwinder hook is off",
			    "write 0 to /sys/module/jitframe/parameters/cautious" },
	[JF_RETURN_HOOK] = { "a return probe hides the caller there",
			     "remove the probe, and " WAKE_IT "; or turn cautious mode off" },
	[JF_PATCHED_FUNCTION] = { "the patch replaces that function",
				  "it must return from there: " WAKE_IT },
};

/* The next four reasons are worked out by this tool.  The module never reports them. */
static const struct reason wrong_rows = {
	"that code was registered with wrong unwind rows",
	WAKE_IT "; the module that registered the code must fix its rows",
};

static const struct reason no_layout = {
	"the kernel may be unable to unwind that generated code reliably",
	"run 'modprobe jitframe', or " WAKE_IT,
};

static const struct reason unexplained = {
	"it is running, or the kernel marks its stack trace unreliable",
	"run 'modprobe jitframe', and ask again",
};

static const struct reason earlier_patch = {
	"that is an earlier patch's function, which matters only if the new patch is cumulative",
};

struct task {
	long pid;
	/* Each of these is the symbol of the innermost such frame on the task's stack, or NULL. */
	const char *patched;		/* in a function that the patch replaces */
	const char *of_earlier_patch;	/* in a function that an earlier patch supplied */
	const char *generated;		/* in BPF code, or at an address with no symbol */
	const char *trampoline;		/* in a BPF trampoline */
	const char *disputed;		/* in a region that was registered with wrong rows */
};

/* Why a task holds up a patch, and at which frame.  @word is the "reason" in the JSON output. */
struct verdict {
	const char *word;
	struct reason reason;
	uint64_t frame;
	const char *symbol;
};

/* Would @frame, which is in the function @name, keep its task from switching to or from @patch? */
static bool is_patched(const struct thread_frame *frame, struct span name,
		       const struct patch *patch)
{
	if (patch->state == REVERTING)
		return frame->module && !strcmp(frame->module, patch->name);
	/* Where an earlier patch has replaced a function, livepatch looks for the replacement. */
	if (frame->replaces)
		name = span_of(frame->replaces, strchr(frame->replaces, '\0'));
	return replaces(patch, name);
}

/*
 * Record @frame in each field of @task that describes it and isn't set yet.  The caller passes the
 * frames from the innermost outwards.  @patch and the array @dispute may be NULL.
 */
static void note_frame(struct task *task, const struct thread_frame *frame,
		       const struct patch *patch, const struct dispute *dispute)
{
	const char *symbol = frame->symbol;
	const struct span name = span_of(symbol, strchrnul(symbol, '+'));

	if (patch && is_patched(frame, name, patch))
		task->patched = task->patched ?: symbol;
	if (patch && patch->state == PLANNED && frame->replaces)
		task->of_earlier_patch = task->of_earlier_patch ?: symbol;
	if (starts_with(name, "bpf_trampoline_"))
		task->trampoline = task->trampoline ?: symbol;
	if (starts_with(name, "bpf_trampoline_") || starts_with(name, "bpf_prog_") ||
	    starts_with(name, "0x"))
		task->generated = task->generated ?: symbol;
	for (; dispute && dispute->name; dispute++)
		if (is_text(dispute->name, name))
			task->disputed = task->disputed ?: symbol;
}

/*
 * Turn the reason that the module gave for @blocker into a verdict.  A newer module may give a
 * reason that this tool doesn't know; then the reason's own word serves as the explanation.
 */
static struct verdict verdict_of(const struct thread *blocker)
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

/*
 * Decide whether @task holds up @patch, or any patch at all if @patch is NULL.  @blocker is the
 * task's entry in the module's stacks file, or NULL if the frames came from /proc/PID/stack.  The
 * result's word is NULL if the task holds up nothing.
 */
static struct verdict judge(const struct task *task, const struct patch *patch,
			    const struct thread *blocker)
{
	const char *patched = jf_blocked_names[JF_PATCHED_FUNCTION];
	const bool under_way = patch && patch->state != PLANNED;
	/*
	 * The module's reason "patched-function" refers to the patch in transition, so ignore that
	 * reason when checking any other patch.
	 */
	const bool blocked = blocker && blocker->reason &&
			     (under_way || strcmp(blocker->reason, patched));

	if (task->patched && !(blocked && !strcmp(blocker->reason, patched)))
		return (struct verdict){ patched, reasons[JF_PATCHED_FUNCTION], 0, task->patched };
	if (blocked && task->disputed)
		return (struct verdict){ "wrong-rows", wrong_rows, 0, task->disputed };
	if (blocked)
		return verdict_of(blocker);
	if (task->of_earlier_patch)
		return (struct verdict){
			"earlier-patch", earlier_patch, 0, task->of_earlier_patch
		};
	if (!blocker && patch && task->generated)
		return (struct verdict){ "generated-code", no_layout, 0, task->generated };
	if (!blocker && under_way)
		return (struct verdict){ "unknown", unexplained };
	return (struct verdict){};
}

/*
 * If @task has a BPF trampoline on its stack, describe the programs that the trampoline runs and
 * the function that it is attached to.  Returns a string that the caller frees, or NULL if there is
 * no trampoline.
 */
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
	char *comm = read_of_thread(task->pid, "comm") ?: zalloc(1, 1);
	const bool is_hooked = !strcmp(verdict.word, jf_blocked_names[JF_RETURN_HOOK]);
	char *attachment = is_hooked ? return_probe_at(verdict.symbol) : attachment_of(task);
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

/* Has task @pid reached the target state of the transition of @patch, or exited? */
static bool has_switched(long pid, const struct patch *patch)
{
	char *state = read_of_thread(pid, "patch_state");
	bool switched = !state || atoi(state) != (patch->state == REVERTING);

	free(state);
	return switched;
}

/*
 * Report @thread if it holds up @patch, and return whether it was reported.  @reliable says that
 * the frames came from the module, which walks stacks as livepatch does.
 */
static bool check_task(const struct thread *thread, bool reliable, const struct patch *patch,
		       const struct dispute *disputes)
{
	struct task task = { thread->pid };
	struct verdict verdict;
	size_t i;

	if (task.pid == getpid() ||
	    (patch && patch->state != PLANNED && has_switched(task.pid, patch)))
		return false;
	for (i = 0; i < thread->nr_frames; i++)
		note_frame(&task, &thread->frames[i], patch, disputes);
	/* If the walk failed, thread->frames lacks the frame at which it failed, so add that. */
	if (thread->symbol)
		note_frame(&task, &(struct thread_frame){ thread->symbol }, NULL, disputes);
	verdict = judge(&task, patch, reliable ? thread : NULL);
	if (verdict.word)
		report_task(&task, patch, verdict);
	return verdict.word;
}

/*
 * Report each of @threads that holds up @patch, or any patch if @patch is NULL.  If none of them is
 * a problem, print a summary that says how certain that result is.
 */
static void check_each_task(const struct patch *patch, const struct threads *threads,
			    const struct dispute *disputes)
{
	const char *name = patch ? patch->name : "a patch";
	const unsigned int before = problems;
	size_t undecided = 0, i;

	for (i = 0; i < threads->count; i++)
		undecided += check_task(&threads->all[i], threads->reliable, patch, disputes);
	if (problems > before)
		return;

	if (patch && patch->state != PLANNED)
		report(LEVEL_NOTE, "livepatch", "no sleeping task holds up the transition now: %s",
		       "the kernel tries again every second");
	else if (!threads->reliable)
		/* Without the module doctor exits with status 4 anyway, so a note is enough. */
		report(module_is_loaded() ? LEVEL_PROBLEM : LEVEL_NOTE, "livepatch",
		       "can't know whether a task would hold up %s: %s, and %s", name,
		       "/proc/PID/stack omits the scheduler's functions",
		       module_is_loaded() ? "the module's feature 'blockers' is off" :
					    "only the module walks stacks as livepatch does");
	else if (undecided)
		report(LEVEL_NOTE, "livepatch", "can't know whether the %s would hold up %s; %s",
		       undecided == 1 ? "task above" : "tasks above", name, "no other task would");
	else if (patch && patch->aliases_unknown)
		report(LEVEL_NOTE, "livepatch", "can't know whether a task would hold up %s: %s",
		       name, "/proc/kallsyms hides the addresses that show a function's aliases");
	else
		report(LEVEL_OK, "livepatch", "no sleeping task would hold up %s", name);
}

/* If this process can't see every task's stack, say why at @level, and return false. */
static bool sees_all_tasks(enum level level)
{
	char *namespace = confining_pid_namespace();
	const bool confined = namespace;

	if (confined)
		report(level, "livepatch", "can't know which tasks would hold up a patch: %s %s %s",
		       "the PID namespace", namespace,
		       "hides the tasks outside it, so run this on the host");
	else if (geteuid())
		report(level, "livepatch", "only root can see stacks: run this with sudo");
	free(namespace);
	return !confined && !geteuid();
}

void check_tasks(const struct patch *planned, const struct threads *threads,
		 const struct dispute *disputes)
{
	const struct patch *under_way = patch_under_way();

	if (under_way)
		report(planned ? LEVEL_PROBLEM : LEVEL_NOTE, "livepatch",
		       "%s is being %s, and no other patch can start; %s %d to %s%s/enabled",
		       under_way->name, under_way->state == APPLYING ? "applied" : "reverted",
		       "to reverse this, write", under_way->state == REVERTING, PATCHES,
		       under_way->name);
	if ((!under_way && !planned && !threads) ||
	    !sees_all_tasks(under_way || planned ? LEVEL_PROBLEM : LEVEL_NOTE))
		return;
	threads = threads ?: read_threads_from_proc();
	if (under_way)
		check_each_task(under_way, threads, disputes);
	if (planned || !under_way)
		check_each_task(planned, threads, disputes);
}
