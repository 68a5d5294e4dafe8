// SPDX-License-Identifier: GPL-2.0
/*
 * Before the hook is enabled, make a piece of each kind of code that a module can make.  See its
 * birth, the kernel's own walk through it, and its death.  A kind that fails is turned off.
 */
#include "compat/ftrace.h"
#include "proof/proof.h"

#define TRIES	3

static const struct proof {
	enum jf_feature features;	/* whose deaths it vouches for */
	int (*run)(void);		/* fails only if it couldn't make its piece */
} proofs[] = {
	{ JF_PROGRAMS | JF_FILTERS | JF_SCAN_FILTERS, jf_prove_filter },
	{ JF_IMAGES, jf_prove_trampoline_memory },
	{ JF_FTRACE, jf_prove_ftrace },
	{ JF_KPROBES, jf_prove_kprobe },
};

static void run(const struct proof *proof)
{
	int tries = TRIES, err;

	if (!(proof->features & ~jf_features_off))
		return;
	do {
		err = proof->run();
	} while (err == -ENOMEM && --tries);
	if (err)
		jf_turn_off(proof->features, "the load couldn't make a piece to try: %pe",
				 ERR_PTR(err));
}

/* The sites are watched, and the hook is attached. */
int jf_prove(void)
{
	const unsigned int off_before = READ_ONCE(jf_features_off);
	const struct proof *proof;

	for (proof = proofs; proof < proofs + ARRAY_SIZE(proofs); proof++) {
		run(proof);
		if (jf_ftrace_is_dead())
			return -ENODEV;
		/* The kinds' rows have nothing in common, so this is the hook's own fault. */
		if (jf_wrong_walks() > 1) {
			pr_err("this kernel's unwinder doesn't heed our hook at %s\n",
			       jf_sites[JF_SITE_UNWINDER].names[0]);
			return -EOPNOTSUPP;
		}
	}
	jf_drop_untrusted();
	/* No walk may find a row that has just been dropped, and then see the hook enabled. */
	if (READ_ONCE(jf_features_off) != off_before)
		synchronize_rcu_tasks();
	return 0;
}
