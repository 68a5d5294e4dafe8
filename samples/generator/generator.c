// SPDX-License-Identifier: GPL-2.0
/*
 * A small code generator that uses jitframe.  At module init it generates one function, which calls
 * sample_callback(), and registers that function with jitframe.  Reading the file
 * /sys/kernel/debug/jitframe_sample runs the function, and shows the stack trace that
 * sample_callback() takes.
 */
#include <linux/debugfs.h>
#include <linux/module.h>
#include <linux/sched.h>
#include <linux/seq_file.h>
#include <linux/stacktrace.h>
#include <jitframe/jitframe.h>

#include "emit.h"
#include "text.h"

/*
 * Where the rows come from that describe the generated function's stack at each instruction:
 *
 * derived	jitframe derives the rows from the machine code
 * explicit	the sample passes its own rows
 * wrong	the sample passes rows that are deliberately false, for the tests
 * none		the function isn't registered, so the kernel unwinds as it would without jitframe
 */
static char *layout = "derived";
module_param(layout, charp, 0444);
MODULE_PARM_DESC(layout, "Unwind rows to register: derived (default), explicit, wrong or none");

static unsigned int sleep;
module_param(sleep, uint, 0444);
MODULE_PARM_DESC(sleep, "Seconds for which the callback sleeps, to leave it on a task's stack");

static void (*generated)(struct seq_file *m);
static struct dentry *file;
static bool registered;

static void sample_callback(struct seq_file *m)
{
	unsigned long trace[32];
	unsigned int i, nr = stack_trace_save(trace, ARRAY_SIZE(trace), 0);

	for (i = 0; i < nr; i++)
		seq_printf(m, "%pS\n", (void *)trace[i]);
	if (sleep)
		schedule_timeout_killable((long)sleep * HZ);
}

/*
 * Register the generated function with jitframe, as the layout= parameter asks.  This must happen
 * before the function first runs.  If desc.rows is left NULL, jitframe derives the rows.
 */
static int announce(const struct emitter *e)
{
	struct jitframe_desc desc = {
		.owner = THIS_MODULE,
		.kind = "sample",
		.name = "sample_generated",
		.start = (unsigned long)generated,
		.size = e->size,
		.code = e->class,
	};

	if (!strcmp(layout, "none"))
		return 0;
	if (!strcmp(layout, "explicit") || !strcmp(layout, "wrong")) {
		desc.rows = e->rows;
		desc.nr_rows = e->nr_rows;
	} else if (strcmp(layout, "derived")) {
		pr_err("%s: layout= takes derived, explicit, wrong or none\n", KBUILD_MODNAME);
		return -EINVAL;
	}
	registered = true;
	return jitframe_register(&desc, GFP_KERNEL);
}

/*
 * With kCFI, an indirect call checks a type hash that the compiler puts before its target.  The
 * generated function has no such hash, so turn the check off with __nocfi.
 */
static __nocfi int sample_show(struct seq_file *m, void *unused)
{
	generated(m);
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(sample);

static int __init sample_init(void)
{
	struct emitter emitter = {};
	int err;

	err = emit_function(&emitter, sample_callback, !strcmp(layout, "wrong"));
	if (err)
		return err;
	generated = text_new(emitter.code, emitter.size);
	if (!generated)
		return -ENOMEM;
	err = announce(&emitter);
	if (err) {
		text_free(generated);
		return err;
	}
	file = debugfs_create_file(KBUILD_MODNAME, 0400, NULL, NULL, &sample_fops);
	return 0;
}

static void __exit sample_exit(void)
{
	/*
	 * The order matters.  debugfs_remove() waits for readers, so that no task is still in the
	 * generated code.  Then unregister the code, and only then free its memory.
	 */
	debugfs_remove(file);
	if (registered)
		jitframe_unregister(THIS_MODULE, (unsigned long)generated);
	text_free(generated);
}

module_init(sample_init);
module_exit(sample_exit);
MODULE_DESCRIPTION("A sample code generator that registers with jitframe");
MODULE_LICENSE("GPL");
