/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _JF_API_CHECK_H
#define _JF_API_CHECK_H

#include <jitframe/jitframe.h>

int jf_refuse(const struct module *owner, int err, const char *cause);
int jf_refuse_overlap(const struct jitframe_desc *desc);
int jf_check_code(const struct module *owner, size_t size, enum jitframe_code code);
int jf_check_rows(const struct module *owner, const struct jitframe_row *rows,
		  unsigned int nr_rows, size_t size, unsigned long origin);
int jf_check_desc(const struct jitframe_desc *desc);

#endif /* _JF_API_CHECK_H */
