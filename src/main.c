// SPDX-License-Identifier: GPL-2.0
/*
 * Module init and exit: start and stop the parts of jitframe in the right order.
 *
 * jitframe traces the kernel functions that create and free generated code; those functions are its
 * "sites".  The providers handle the calls, and register each range of code as a "region".  A hook
 * in the kernel's unwinder then uses the regions to find the callers of generated code.
 */
#include <linux/module.h>

#include "abi/version.h"
#include "api/api.h"
#include "compat/imports.h"
#include "compiled/compiled.h"
#include "debugfs/debugfs.h"
#include "hook/hook.h"
#include "proof/proof.h"
#include "providers/providers.h"
#include "registry/followed.h"
#include "registry/history.h"
#include "registry/lines.h"
#include "registry/perf.h"
#include "registry/registry.h"
#include "watch/watch.h"

/*
 * Stop the background work, and free the regions and the records of freed code.  The sites must not
 * be traced any more, or their handlers could add regions and queue work again.
 */
static void forget_all(void)
{
	jf_shortcuts_stop();
	jf_providers_stop();
	jf_registry_remove_all(THIS_MODULE);
	jf_worker_stop();
	jf_forget_recordings();
	jf_history_exit();
	jf_lines_exit();
}

/*
 * Stop tracing the sites, and free everything.  From here on, code can be freed without jitframe
 * noticing, and its region goes stale.  So the unwinder hook must not be attached when this is
 * called.
 */
static void stop_watching(void)
{
	jf_sites_stop();
	forget_all();
}

static int __init jitframe_init(void)
{
	bool has_debugfs;
	int err;

	err = jf_imports_init() ?: jf_sites_find() ?: jf_hook_watch() ?: jf_lines_init() ?:
	      jf_history_init();
	if (err)
		return err;

	jf_shortcuts_init();
	/*
	 * Start tracing the sites now, and scan for existing code only later, in
	 * jf_providers_scan().  In the opposite order, code that was created or freed between the
	 * two steps would be missed.
	 */
	jf_providers_watch();
	jf_symbols_watch();
	err = jf_sites_start();
	if (err) {
		forget_all();
		return err;
	}
	err = jf_hook_start();
	if (err) {
		stop_watching();
		return err;
	}
	/* Run the load-time self-test.  Until jf_hook_enable(), only its own traces are changed. */
	err = jf_prove();
	if (err) {
		jf_hook_stop();
		stop_watching();
		return err;
	}
	if (JF_READS_COMPILED)
		jf_functions_start();
	jf_providers_scan();
	jf_registry_start_clock();
	jf_worker_flush();

	jf_shortcuts_start();
	jf_hook_enable();
	jf_audit_start();
	jf_owners_start();
	jf_perf_start();
	has_debugfs = jf_debugfs_start();
	pr_info("loaded: %lu regions, hook=%s%s\n", jf_registry_count(), jf_hook_type_name(),
		has_debugfs ? "" : ", no debugfs");
	return 0;
}

static void __exit jitframe_exit(void)
{
	jf_debugfs_stop();
	jf_perf_stop();
	jf_owners_stop();
	jf_hook_stop();
	if (JF_READS_COMPILED)
		jf_functions_stop();
	stop_watching();
}

module_init(jitframe_init);
module_exit(jitframe_exit);

MODULE_DESCRIPTION("Exact stack traces through generated code");
MODULE_LICENSE("GPL");
MODULE_VERSION(JF_VERSION);
