/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Identify the creator of some generated code: the user who made the kernel generate it.  A creator
 * is the uid of an unprivileged user, or one of the two special values below.
 */
#ifndef _JF_BASE_CREATOR_H
#define _JF_BASE_CREATOR_H

#include <linux/cred.h>
#include <linux/user_namespace.h>

/* The code was created with CAP_BPF or CAP_SYS_ADMIN, or is of a kind that needs privilege. */
#define JF_PRIVILEGED	((uid_t)-1)
/* jitframe found the code only after its creation, and any user could have created such code. */
#define JF_ANY_USER	((uid_t)-2)

/*
 * Return true if @cred has @capability or CAP_SYS_ADMIN in the initial user namespace.  Unlike
 * capable(), this doesn't call the LSM hooks, so it is safe in any context.
 */
static inline bool jf_cred_has(const struct cred *cred, int capability)
{
	return cred->user_ns == &init_user_ns && (cap_raised(cred->cap_effective, capability) ||
						  cap_raised(cred->cap_effective, CAP_SYS_ADMIN));
}

/*
 * Return the creator to record for code that the current task is generating: JF_PRIVILEGED if the
 * task has CAP_BPF or CAP_SYS_ADMIN, and otherwise a uid.
 *
 * A user can get many uids by creating user namespaces, and all of them must count as that one
 * user.  So the uid is that of the owner of the task's outermost user namespace that root doesn't
 * own.  If there is no such namespace, it is the task's effective uid.
 */
static inline uid_t jf_current_creator(void)
{
	const struct cred *cred = current_cred();
	const struct user_namespace *ns;
	kuid_t user = cred->euid;

	if (jf_cred_has(cred, CAP_BPF))
		return JF_PRIVILEGED;
	for (ns = cred->user_ns; ns->parent; ns = ns->parent)
		if (!uid_eq(ns->owner, GLOBAL_ROOT_UID))
			user = ns->owner;
	return __kuid_val(user);
}

#endif /* _JF_BASE_CREATOR_H */
