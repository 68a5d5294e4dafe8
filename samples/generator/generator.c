// SPDX-License-Identifier: GPL-2.0
/*
 * A small code generator that uses jitframe.  It emits a function with no
 * frame pointer, which calls back into the kernel.  Reading debugfs's
 * jitframe_sample runs it, and shows the stack as the callback sees it.
 */
#include <linux/debugfs.h>
#include <linux/module.h>
#include <linux/sched.h>
#include <linux/seq_file.h>
#include <linux/stacktrace.h>
#include <jitframe/jitframe.h>

#include "text.h"

static char *layout = "derived";
module_param(layout, charp, 0444);
MODULE_PARM_DESC(layout, "derived (default), explicit, wrong (explicit and false) or none");

static unsigned int sleep;
module_param(sleep, uint, 0444);
MODULE_PARM_DESC(sleep, "Seconds for which the callback sleeps, to leave it on a task's stack");

struct emitter {
	u8 code[64];
	u32 size;
	struct jitframe_row rows[8];
	unsigned int nr_rows;
	int depth;
};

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

static void add_row(struct emitter *e)
{
	e->rows[e->nr_rows++] = (struct jitframe_row){
		.offset = e->size,
		.base = JITFRAME_SP,
		.cfa = e->depth,
	};
}

/* Append an instruction that puts @pushed bytes on the stack. */
static void emit(struct emitter *e, const void *bytes, size_t size, int pushed)
{
	memcpy(e->code + e->size, bytes, size);
	e->size += size;
	e->depth += pushed;
	if (pushed)
		add_row(e);
}

static void generate(struct emitter *e)
{
	void (*callback)(struct seq_file *m) = sample_callback;
	int locals = strcmp(layout, "wrong") ? 24 : 16;

	e->depth = 8;				/* the return address */
	add_row(e);
	emit(e, "\xf3\x0f\x1e\xfa", 4, 0);	/* endbr64 */
	emit(e, "\x53", 1, 8);			/* push %rbx */
	emit(e, "\x48\x83\xec\x18", 4, locals);	/* sub $24, %rsp */
	emit(e, "\x48\xbb", 2, 0);		/* movabs $callback, %rbx */
	emit(e, &callback, 8, 0);
	emit(e, "\xff\xd3", 2, 0);		/* call *%rbx */
	emit(e, "\x48\x83\xc4\x18", 4, -locals);	/* add $24, %rsp */
	emit(e, "\x5b", 1, -8);			/* pop %rbx */
	emit(e, "\xc3", 1, 0);			/* ret */
}

static int announce(const struct emitter *e)
{
	struct jitframe_desc desc = {
		.owner = THIS_MODULE,
		.kind = "sample",
		.name = "sample_generated",
		.start = (unsigned long)generated,
		.size = e->size,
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

	if (IS_ENABLED(CONFIG_FINEIBT) && cpu_feature_enabled(X86_FEATURE_IBT)) {
		pr_err("%s: FineIBT would stop the generated code's indirect call\n",
		       KBUILD_MODNAME);
		return -EOPNOTSUPP;
	}
	generate(&emitter);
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
