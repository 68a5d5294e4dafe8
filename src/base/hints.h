/* SPDX-License-Identifier: GPL-2.0 */
/* Plain C. */
#ifndef _JF_BASE_HINTS_H
#define _JF_BASE_HINTS_H

/* Hardened kernels clear every variable.  For a large one, that would double a sample's cost. */
#if __has_attribute(uninitialized)
#define JF_NOT_CLEARED	__attribute((uninitialized))
#else
#define JF_NOT_CLEARED
#endif

#endif /* _JF_BASE_HINTS_H */
