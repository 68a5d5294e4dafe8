// SPDX-License-Identifier: GPL-2.0
/*
 * A small code generator that uses jitframe.  It emits a function which calls
 * back into the kernel.  Reading debugfs's jitframe_sample runs it, and shows
 * the stack as the callback sees it.
 */
#include <linux/debugfs.h>
#include <linux/module.h>
#include <linux/sched.h>
#include <linux/seq_file.h>
#include <linux/stacktrace.h>
#include <jitframe/jitframe.h>

#include "emit.h"
#include "text.h"

static char *layout = "derived";
module_param(layout, charp, 0444);
MODULE_PARM_DESC(layout, "derived (default), explicit, wrong (explicit and false) or none");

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

/* With kCFI, a caller would look for a type's hash before the code, and there is none. */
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
	/* Stop running the code, then unregister it, and only then free it. */
	debugfs_remove(file);
	if (registered)
		jitframe_unregister(THIS_MODULE, (unsigned long)generated);
	text_free(generated);
}

module_init(sample_init);
module_exit(sample_exit);
MODULE_DESCRIPTION("A sample code generator that registers with jitframe");
MODULE_LICENSE("GPL");
