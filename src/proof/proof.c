// SPDX-License-Identifier: GPL-2.0
/*
 * The load-time self-test.  It runs during module init, before the unwinder hook is enabled for
 * other tasks, and checks that this kernel behaves as jitframe assumes.
 *
 * For each kind of generated code that a module is able to create, a test creates some code of that
 * kind, runs it and frees it.  The test checks that jitframe noticed the creation, that the
 * kernel's unwinder found the right callers of the code, and that jitframe noticed the code being
 * freed.  If a check fails, the features that depend on it are turned off.
 */
#include "compat/ftrace.h"
#include "proof/proof.h"

#define TRIES	3

static const struct self_test {
	enum jf_feature features;	/* these rely on the test to show that frees are seen */
	int (*run)(void);		/* returns an error only if it couldn't do the test */
} tests[] = {
	{ JF_PROGRAMS | JF_FILTERS | JF_SCAN_FILTERS, jf_prove_filter },
	{ JF_IMAGES, jf_prove_trampoline_memory },
	{ JF_FTRACE, jf_prove_ftrace },
	{ JF_KPROBES, jf_prove_kprobe },
};

/*
 * Run @test, unless all its features are off already, and try again if it runs out of memory.  If
 * the test can't create its code, nothing shows that its features are safe, so turn them off.
 */
static void run(const struct self_test *test)
{
	int tries = TRIES, err;

	if (!(test->features & ~jf_features_off))
		return;
	do {
		err = test->run();
	} while (err == -ENOMEM && --tries);
	if (err)
		jf_turn_off(test->features,
			    "load-time self-test could not create its test code: %pe; %s",
			    ERR_PTR(err), "reload jitframe to retry");
}

/*
 * Run all the self-tests.  The caller must already have started tracing the kernel functions that
 * create and free code, and have attached the unwinder hook without enabling it.
 *
 * Returns 0 if module init can go on, perhaps with some features turned off.  Returns -ENODEV if
 * ftrace has shut itself down, and -EOPNOTSUPP if the unwinder hook doesn't work on this kernel.
 */
int jf_prove(void)
{
	const unsigned int off_before = READ_ONCE(jf_features_off);
	const struct self_test *test;

	for (test = tests; test < tests + ARRAY_SIZE(tests); test++) {
		run(test);
		if (jf_ftrace_is_dead())
			return -ENODEV;
		/*
		 * Each kind of code gets its unwind data in a different way.  So if the traces
		 * through two kinds were wrong, the fault must be in the hook, which they share.
		 */
		if (jf_wrong_walks() > 1) {
			pr_err("can't load: in the load-time self-test, the hook at %s() didn't fix this kernel's stack traces\n",
			       jf_sites[JF_SITE_UNWINDER].names[0]);
			return -EOPNOTSUPP;
		}
	}
	jf_drop_disabled_kinds();
	/*
	 * If a feature was turned off, jf_drop_disabled_kinds() has just removed the regions of
	 * that kind of code.  A stack walk on another CPU may have looked one of them up just
	 * before.  Wait for such walks to finish, or they could find the hook enabled a moment
	 * later, and use the untrusted region.
	 */
	if (READ_ONCE(jf_features_off) != off_before)
		synchronize_rcu_tasks();
	return 0;
}
