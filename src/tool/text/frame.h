/* SPDX-License-Identifier: GPL-2.0 */
/* A frame: one mention of a kernel code address in the input, as an address, a symbol or both. */
#ifndef _JF_TOOL_TEXT_FRAME_H
#define _JF_TOOL_TEXT_FRAME_H

#include "tool/text/span.h"

/*
 * The format around a frame.  It decides where annotate() can put the answer without breaking the
 * program that parses the output.
 */
enum syntax {
	IN_PROSE,	/* in parentheses, after the frame */
	IN_PERF,	/* inside the parentheses of the object's name */
	IN_FOLDED,	/* as part of the frame, with no blank or semicolon */
	IN_GDB,		/* in place of "?? ()" */
	IN_JSON_MEMBER,	/* in a member of its own, after the number */
	IN_JSON_VALUE,	/* in a string that replaces the number */
};

/*
 * The timestamp of a log line or of a sample, in nanoseconds.  JOURNAL_TIME is the time at which
 * journald received a line.
 */
struct moment {
	enum { NO_TIME, LOG_TIME, JOURNAL_TIME, SAMPLE_TIME } source;
	uint64_t time;
};

/* A frame has an address, a name or both.  A missing address is 0, and a missing name is empty. */
struct frame {
	uint64_t address;
	struct span name;
	bool has_offset;
	uint8_t offset_base;	/* 16 if the text has the offset in hexadecimal, and 10 if not */
	uint64_t offset;
	uint64_t size;		/* the symbol's size, as in "+0x1f/0x80"; 0 if not given */
	enum address_kind kind;
	struct moment when;
	uint64_t input_line;	/* counted from 1 */
	/* Part of the frame may be missing, or on the next line.  Such a frame gets no answer. */
	enum damage {
		WHOLE,
		MAY_BE_CUT,	/* the frame is whole if its region is too small for more digits */
		CUT,
		QUOTED_PRINTABLE,
	} damage;
	bool lacks_context;	/* the frame starts an excerpt, so an exception may precede it */
	bool has_answer;	/* the input already has an answer for the frame */

	enum syntax syntax;
	struct span whole;	/* all of the frame's text */
	struct span label;	/* text such as "[unknown]" that a name may replace; can be empty */
	struct span object;	/* perf's DSO name, or the name of the JSON member */
};

#endif /* _JF_TOOL_TEXT_FRAME_H */
