/* SPDX-License-Identifier: GPL-2.0 */
/* Find the time since boot in a line of a log or of a profile. */
#ifndef _JF_TOOL_TEXT_TIMES_H
#define _JF_TOOL_TEXT_TIMES_H

#include "tool/text/frame.h"

/* The name of the field that holds the text of a journal entry. */
#define JOURNAL_MESSAGE	"MESSAGE"

struct moment time_in(struct span line);
struct moment time_of_journal_entry(struct moment *known, struct span line, struct span ahead);

#endif /* _JF_TOOL_TEXT_TIMES_H */
