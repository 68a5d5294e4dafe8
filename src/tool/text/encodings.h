/* SPDX-License-Identifier: GPL-2.0 */
/* Input that is no plain text, by its first bytes. */
#ifndef _JF_TOOL_TEXT_ENCODINGS_H
#define _JF_TOOL_TEXT_ENCODINGS_H

#include "tool/text/span.h"

bool may_be_encoded(struct span start);
const char *complaint_about(struct span start);

#endif /* _JF_TOOL_TEXT_ENCODINGS_H */
