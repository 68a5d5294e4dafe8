/* SPDX-License-Identifier: GPL-2.0 */
/* Who made some code: an ordinary user's id, or one of the values below. */
#ifndef _JF_BASE_CREATOR_H
#define _JF_BASE_CREATOR_H

#include <linux/cred.h>
#include <linux/user_namespace.h>

#define JF_PRIVILEGED	((uid_t)-1)
#define JF_ANY_USER	((uid_t)-2)	/* a scan found it, and anybody could have made it */

/* Unlike capable(), this asks no security module, so it works in any context. */
static inline bool jf_cred_has(const struct cred *cred, int capability)
{
	return cred->user_ns == &init_user_ns && (cap_raised(cred->cap_effective, capability) ||
						  cap_raised(cred->cap_effective, CAP_SYS_ADMIN));
}

/* All the ids in a user's own namespaces count as that user. */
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
