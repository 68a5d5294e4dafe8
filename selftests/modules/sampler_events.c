// SPDX-License-Identifier: GPL-2.0
/*
 * Call the function JFS_EVENT a known number of times, from interrupts or NMIs on CPU 0.  A test
 * attaches a tracer to that function, and checks that the tracer misses none of the calls.
 */
#include <linux/delay.h>
#include <linux/jiffies.h>
#include <linux/smp.h>

#include "sampler.h"

static bool nmi_is_wanted;

static void make_event(void *unused)
{
	static unsigned long sink;

	WRITE_ONCE(sink, JFS_EVENT(READ_ONCE(sink)));
}

void jfs_make_event_in_nmi(void)
{
	if (!smp_processor_id() && READ_ONCE(nmi_is_wanted)) {
		make_event(NULL);
		WRITE_ONCE(nmi_is_wanted, false);
	}
}

/*
 * Have CPU 0 call JFS_EVENT @count times, from NMIs if @in_nmis and otherwise from IPIs.  The
 * caller must run on another CPU, because jfs_send_nmis() leaves out the sending CPU.
 */
int jfs_make_events(unsigned int count, bool in_nmis)
{
	while (count--) {
		if (!in_nmis) {
			smp_call_function_single(0, make_event, NULL, true);
		} else {
			WRITE_ONCE(nmi_is_wanted, true);
			preempt_disable();
			jfs_send_nmis();
			preempt_enable();
		}
		do {
			if (fatal_signal_pending(current))
				return -EINTR;
			usleep_range(200, 400);
		} while (READ_ONCE(nmi_is_wanted));
	}
	return 0;
}
