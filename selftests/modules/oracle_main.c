// SPDX-License-Identifier: GPL-2.0
/*
 * jf_oracle.ko single-steps a system call or a BPF timer.  At every instruction of generated code,
 * it checks the kernel's stack traces against the calls that the CPU has really made.  This file
 * has the device (see oracle_uapi.h).  Only one system call or timer can be stepped at a time.
 */
#include <linux/completion.h>
#include <linux/hrtimer.h>
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/tracepoint.h>
#include <linux/uaccess.h>

#include "oracle.h"

DEFINE_LOOKUP();
/*
 * The function that runs the current task's seccomp filters.  Depending on the kernel it takes no
 * argument, or a pointer that may be NULL, so it is always called with NULL.
 */
DEFINE_STATIC_CALL_NULL(jft_seccomp, *(void (*)(void *))NULL);

static DEFINE_MUTEX(lock);

static const jft_syscall_t *syscalls;

static struct tracepoint *timer_entry, *timer_exit;
static void *bpf_timer_function;
static struct hrtimer *stepped_timer;
static atomic_t timer_wanted;
static DECLARE_COMPLETION(timer_done);

static void on_timer_entry(void *unused, struct hrtimer *timer)
{
	if (*(void **)((void *)timer + offsetof(struct hrtimer, function)) != bpf_timer_function ||
	    !atomic_xchg(&timer_wanted, 0))
		return;
	stepped_timer = timer;
	jfo_error = 0;
	jfo_start_stepping();
}

static void on_timer_exit(void *unused, struct hrtimer *timer)
{
	if (timer != stepped_timer)
		return;
	jfo_stop_stepping();
	stepped_timer = NULL;
	complete(&timer_done);
}

static noinline int step_syscall(struct jfo_syscall *call)
{
	struct pt_regs regs = syscall_regs(call->args);

	if (call->nr >= JFT_NR_SYSCALLS && call->nr != JFO_SECCOMP)
		return -EINVAL;

	jfo_error = 0;
	jfo_start_stepping();
	if (call->nr == JFO_SECCOMP)
		CALL(seccomp)(NULL);
	else
		call->result = jfo_call(&regs, syscalls[call->nr]);
	jfo_stop_stepping();
	return jfo_error;
}

static long run_command(unsigned int command, unsigned long arg)
{
	union {
		struct jfo_syscall call;
		struct jfo_survey survey;
	} data;
	int err;

	switch (command) {
	case JFO_RESET:
		jfo_judge_reset();
		return 0;
	case JFO_STEP_TIMER:
		reinit_completion(&timer_done);
		atomic_set(&timer_wanted, 1);
		return 0;
	case JFO_AWAIT_TIMER:
		return wait_for_completion_timeout(&timer_done, 30 * HZ) ? jfo_error : -ETIMEDOUT;
	case JFO_WATCH_SLOT:
		return jfo_watch_slot(arg);
	case JFO_STEP:
	case JFO_SURVEY:
		if (copy_from_user(&data, (void __user *)arg, _IOC_SIZE(command)))
			return -EFAULT;
		err = command == JFO_STEP ? step_syscall(&data.call) : jfo_survey(&data.survey);
		return copy_to_user((void __user *)arg, &data, _IOC_SIZE(command)) ? -EFAULT : err;
	}
	return -ENOTTY;
}

static long oracle_ioctl(struct file *file, unsigned int command, unsigned long arg)
{
	long ret;

	mutex_lock(&lock);
	ret = run_command(command, arg);
	mutex_unlock(&lock);
	return ret;
}

static ssize_t oracle_read(struct file *file, char __user *buffer, size_t size, loff_t *pos)
{
	return simple_read_from_buffer(buffer, size, pos, jfo_records, sizeof(jfo_records));
}

static const struct file_operations oracle_fops = {
	.owner = THIS_MODULE,
	.unlocked_ioctl = oracle_ioctl,
	.read = oracle_read,
};

static struct miscdevice device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = KBUILD_MODNAME,
	.fops = &oracle_fops,
};

static void detach(void)
{
	tracepoint_probe_unregister(timer_entry, on_timer_entry, NULL);
	tracepoint_probe_unregister(timer_exit, on_timer_exit, NULL);
	tracepoint_synchronize_unregister();
	jfo_step_exit();
}

static int __init oracle_init(void)
{
	void *seccomp = lookup("__secure_computing") ?: lookup("__seccomp_permit_syscall");
	int err = jfo_shadow_init() ?: jfo_judge_init() ?: jfo_survey_init();

	syscalls = lookup("sys_call_table");
	bpf_timer_function = lookup("bpf_timer_cb");
	timer_entry = lookup("__tracepoint_hrtimer_expire_entry");
	timer_exit = lookup("__tracepoint_hrtimer_expire_exit");
	if (err || !seccomp || !syscalls || !timer_entry || !timer_exit)
		return -ENOENT;
	static_call_update(jft_seccomp, seccomp);

	err = jfo_step_init() ?:
	      tracepoint_probe_register(timer_exit, on_timer_exit, NULL) ?:
	      tracepoint_probe_register(timer_entry, on_timer_entry, NULL) ?:
	      misc_register(&device);
	if (err)
		detach();
	return err;
}

static void __exit oracle_exit(void)
{
	misc_deregister(&device);
	detach();
}

module_init(oracle_init);
module_exit(oracle_exit);
MODULE_DESCRIPTION("Check the unwinder at every generated instruction");
MODULE_LICENSE("GPL");
