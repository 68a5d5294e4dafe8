// SPDX-License-Identifier: GPL-2.0
/*
 * jf_api.ko plays a careless user of jitframe's API.  It makes whatever call a test asks for
 * through /dev/jf_api (see api_uapi.h), valid or not, and doesn't unregister its regions when it is
 * unloaded.  The ioctls return -EBADMSG for this module's own failures, to tell them from
 * jitframe's errors.
 */
#include <linux/bpf.h>
#include <linux/fs.h>
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/timer.h>
#include <linux/uaccess.h>
#include <linux/vmalloc.h>
#include <jitframe/jitframe.h>

#include "api_uapi.h"
#include "lookup.h"
#include "module_memory.h"

DEFINE_LOOKUP();
IMPORT(bpf_ksym_add);
IMPORT(bpf_ksym_del);

static u8 *arena;

static int change(unsigned int command, const struct jfa_call *call,
		  const struct jitframe_row *rows)
{
	gfp_t gfp = call->atomic ? GFP_ATOMIC : GFP_KERNEL;
	const struct jitframe_desc desc = {
		.owner = THIS_MODULE,
		.kind = call->kind,
		.name = call->name,
		.start = call->start,
		.size = call->size,
		.rows = rows,
		.nr_rows = call->nr_rows,
		.code = call->code,
		.flags = call->flags,
		.origin = call->origin,
	};

	if (command == JFA_REGISTER)
		return jitframe_register(&desc, gfp);
	if (command == JFA_UPDATE)
		return jitframe_update(THIS_MODULE, call->start, rows, call->nr_rows, gfp);
	return jitframe_unregister(THIS_MODULE, call->start);
}

static int prepare_and_change(unsigned int command, const struct jfa_call *call)
{
	/* PREEMPT_RT can't allocate with interrupts off. */
	bool irqs_off = call->atomic &&
			(!IS_ENABLED(CONFIG_PREEMPT_RT) || command == JFA_UNREGISTER);
	unsigned long offset = call->start - (unsigned long)arena;
	struct jitframe_row *rows = NULL;
	int err;

	if (call->text && (offset > JFA_ARENA_SIZE || call->size > JFA_ARENA_SIZE - offset ||
			   copy_from_user(arena + offset, u64_to_user_ptr(call->text), call->size)))
		return -EBADMSG;
	if (call->rows)
		rows = vmemdup_user(u64_to_user_ptr(call->rows), call->nr_rows * sizeof(*rows));
	if (IS_ERR(rows))
		return -EBADMSG;

	if (irqs_off)
		local_irq_disable();
	err = change(command, call, rows);
	if (irqs_off)
		local_irq_enable();
	kvfree(rows);
	return err;
}

static int query(struct jfa_call *call)
{
	struct jitframe_info info;
	int err = jitframe_query(call->start, &info);

	if (!err) {
		call->start = info.start;
		call->size = info.size;
		call->row = info.row;
	}
	return err;
}

static int step(struct jfa_step *call)
{
	unsigned long base = (unsigned long)call->stack;
	struct jitframe_frame frame = {
		.ip = call->ip,
		.sp = base + call->sp,
		.bp = base + call->bp,
		.exact = call->exact,
	};
	struct pt_regs regs;
	int err;

	memcpy(&regs, call->registers, min(sizeof(regs), sizeof(call->registers)));
	frame.regs = call->has_registers ? &regs : NULL;
	err = jitframe_step(&frame, base + sizeof(call->stack));

	call->has_registers = !!frame.regs;
	call->ip = frame.ip;
	call->sp = frame.sp - base;
	call->bp = frame.bp == base + call->bp ? call->bp : frame.bp;
	call->exact = frame.exact;
	return err;
}

static int derive(struct jfa_call *call)
{
	struct jitframe_row rows[8];
	u8 text[64];
	int nr;

	if (call->nr_rows > ARRAY_SIZE(rows) ||
	    copy_from_user(text, u64_to_user_ptr(call->text), min(call->size, (u64)sizeof(text))))
		return -EBADMSG;
	nr = jitframe_derive(text, call->size, call->code, rows, call->nr_rows, GFP_KERNEL);
	if (nr < 0)
		return nr;
	call->count = nr;
	return copy_to_user(u64_to_user_ptr(call->rows), rows, nr * sizeof(*rows)) ? -EBADMSG : 0;
}

static struct timer_list flipper;
static unsigned int flips;

static void flip(struct timer_list *timer)
{
	static const struct jitframe_row rows[] = {
		{ .base = JITFRAME_BP, .cfa = 16, .bp = -16 },
		{ .offset = 8, .base = JITFRAME_BP, .cfa = 24, .bp = -24 },
	};
	const struct jfa_call call = {
		.start = (unsigned long)arena,
		.size = 64,
		.nr_rows = ARRAY_SIZE(rows),
		.atomic = true,
		.kind = "test",
		.name = "test_code",
	};

	change(flips % 2 ? JFA_UNREGISTER : JFA_REGISTER, &call, rows);
	WRITE_ONCE(flips, flips - 1);
	if (flips)
		mod_timer(timer, jiffies + 1);
}

/*
 * Call jitframe_step() in a loop, on a return address in the second row of a region, while a timer
 * on this CPU keeps registering and unregistering that region.  Adds to @call->count the number of
 * steps that used the second row.  Returns -EILSEQ if a step succeeded with any other result.
 */
static int race(struct jfa_call *call)
{
	unsigned long stack[4] = {};
	int err = 0;

	migrate_disable();
	flips = 600;
	timer_setup(&flipper, flip, TIMER_PINNED);
	mod_timer(&flipper, jiffies + 1);
	while (READ_ONCE(flips)) {
		struct jitframe_frame frame = {
			(unsigned long)arena + 32, (unsigned long)stack, (unsigned long)stack,
		};

		/* The timer's softirq may be deferred to ksoftirqd, which must get to run. */
		cond_resched();
		if (jitframe_step(&frame, (unsigned long)(stack + ARRAY_SIZE(stack))))
			continue;
		if (frame.sp == (unsigned long)stack + 24)
			call->count++;
		else
			err = -EILSEQ;
	}
	migrate_enable();
	timer_delete_sync(&flipper);
	return err;
}

/*
 * A symbol that a test can add to BPF's kallsyms list.  It imitates, for example, the symbol that a
 * FineIBT kernel adds for the preamble of a program.
 */
static struct bpf_ksym ksym;

static int add_ksym(const struct jfa_call *call)
{
	if (ksym.start || !BIND(bpf_ksym_add) || !BIND(bpf_ksym_del))
		return -EBADMSG;
	ksym = (struct bpf_ksym){ .start = call->start, .end = call->start + call->size };
	strscpy(ksym.name, call->name, sizeof(ksym.name));
	INIT_LIST_HEAD(&ksym.lnode);
	CALL(bpf_ksym_add)(&ksym);
	return 0;
}

static void del_ksym(void)
{
	if (!ksym.start)
		return;
	CALL(bpf_ksym_del)(&ksym);
	synchronize_rcu();
	ksym.start = 0;
}

static int run(unsigned int command, void *data)
{
	struct jfa_call *call = data;

	switch (command) {
	case JFA_ARENA:
		call->start = (unsigned long)arena;
		return 0;
	case JFA_REGISTER:
	case JFA_UPDATE:
	case JFA_UNREGISTER:
		return prepare_and_change(command, call);
	case JFA_UNREGISTER_RANGE:
		call->count = jitframe_unregister_range(THIS_MODULE, call->start, call->size);
		return 0;
	case JFA_DERIVE:
		return derive(call);
	case JFA_RACE:
		return race(call);
	case JFA_QUERY:
		return query(call);
	case JFA_SYMBOL:
		snprintf(call->name, sizeof(call->name), "%pS", (void *)call->start);
		return 0;
	case JFA_STEP:
		return step(data);
	case JFA_ALLOCATE:
	case JFA_VMALLOC:
		call->start = (unsigned long)(command == JFA_ALLOCATE ? alloc_module_page() :
					      vzalloc(call->size ?: PAGE_SIZE));
		return call->start ? 0 : -ENOMEM;
	case JFA_FREE:
		return free_any_page((void *)call->start);
	case JFA_ADD_KSYM:
		return add_ksym(call);
	case JFA_DEL_KSYM:
		del_ksym();
		return 0;
	}
	return -ENOTTY;
}

static long api_ioctl(struct file *file, unsigned int command, unsigned long arg)
{
	void *data = memdup_user((void __user *)arg, _IOC_SIZE(command));
	int err;

	if (IS_ERR(data))
		return -EBADMSG;
	err = run(command, data);
	if (copy_to_user((void __user *)arg, data, _IOC_SIZE(command)))
		err = -EBADMSG;
	kfree(data);
	return err;
}

static const struct file_operations api_fops = {
	.owner = THIS_MODULE,
	.unlocked_ioctl = api_ioctl,
};

static struct miscdevice device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = KBUILD_MODNAME,
	.fops = &api_fops,
};

static int __init api_init(void)
{
	int err;

	arena = vzalloc(JFA_ARENA_SIZE);
	err = arena ? misc_register(&device) : -ENOMEM;
	if (err)
		vfree(arena);
	return err;
}

static void __exit api_exit(void)
{
	misc_deregister(&device);
	del_ksym();
	vfree(arena);
}

module_init(api_init);
module_exit(api_exit);
MODULE_DESCRIPTION("Call jitframe's API for the tests");
MODULE_LICENSE("GPL");
