// SPDX-License-Identifier: GPL-2.0
/*
 * Tell whether a frame is a return address, or the exact address of an interrupted instruction.
 * That matters because a return address must get the source line of the call before it.  These are
 * the rules, in order:
 *
 * 1. A mark beside the frame decides, such as "RIP:" or "lr :".
 * 2. A frame that repeats the address of "RIP:" or "pc :" is that same interrupted instruction.
 * 3. Entry code never calls generated code.  So a frame next to an exception's entry code was
 *    interrupted, whichever way round the stack is printed.
 * 4. The innermost frame was interrupted in some tools' stacks, and made a call in others'.  It
 *    comes first, unless the names in the stack show that it may come last.
 * 5. Any other frame of a stack trace is a return address.
 *
 * If the text leaves open which rule applies, the kind is ADDRESS_UNKNOWN, and the frame gets both
 * source lines.
 */
#include "tool/text/stacks.h"

/* Return the stack that @line belongs to.  A line that names no writer continues the last stack. */
struct stack *stack_of_line(struct stacks *stacks, const struct text_line *line)
{
	const uint32_t writer = line->body.source == KERNEL_LOG ? writer_of(line->body.prefix) : 0;
	unsigned int i = 0;

	if (!writer || !stacks->writers[stacks->current]) {
		stacks->writers[stacks->current] = stacks->writers[stacks->current] ?: writer;
		return &stacks->of_writer[stacks->current];
	}
	while (i < ARRAY_SIZE(stacks->writers) && stacks->writers[i] != writer)
		i++;
	if (i == ARRAY_SIZE(stacks->writers)) {
		i = ++stacks->oldest % ARRAY_SIZE(stacks->writers);
		stacks->writers[i] = writer;
		stacks->of_writer[i] = (struct stack){};
	}
	stacks->current = i;
	return &stacks->of_writer[i];
}

static bool is_not_semicolon(char c)
{
	return c != ';';
}

/*
 * A folded stack usually has the outermost frame first, so its last frame was interrupted.  But if
 * a function such as do_syscall_64 comes after @frame, the stack is reversed.  Its first element
 * may be the task's name, so either of the first two elements may then be the interrupted frame.
 */
static enum address_kind kind_in_folded(struct stack *stack, const struct text_line *line,
					const struct frame *frame)
{
	struct span before = span_of(line->text.start, frame->whole.start);
	struct span after = span_of(frame->whole.end, line->text.end), rest = line->text;
	enum role neighbours;

	for (; !stack->last_root; take_last(&rest, ";"))
		if ((roles_in(take_all_last(&rest, is_not_semicolon)) & ROLE_ROOT) ||
		    is_empty(rest))
			stack->last_root = rest.end;
	take_all(&after, is_not_semicolon);
	if (!take(&after, ";"))
		return ADDRESS_EXACT;
	take_last(&before, ";");
	neighbours = roles_in(take_all(&after, is_not_semicolon)) |
		     roles_in(take_all_last(&before, is_not_semicolon));
	if (neighbours & ROLE_ENTRY)
		return ADDRESS_EXACT;
	if (before.end > line->body.text.start)
		return ADDRESS_RETURN;
	return stack->last_root > frame->whole.start || line->may_continue ? ADDRESS_UNKNOWN :
									     ADDRESS_RETURN;
}

/* Return the kind that a mark beside @frame shows, or ADDRESS_UNKNOWN if there is no mark. */
static enum address_kind kind_by_marks(const struct text_line *line, const struct frame *frame)
{
	static const struct {
		const char *words;
		enum address_kind kind;
	} marks[] = {
		{ "RIP:", ADDRESS_EXACT }, { "RIP:0010:", ADDRESS_EXACT }, { "IP:", ADDRESS_EXACT },
		{ "pc:", ADDRESS_EXACT }, { "PC:", ADDRESS_EXACT }, { "PCisat", ADDRESS_EXACT },
		{ "lr:", ADDRESS_RETURN }, { "LR:", ADDRESS_RETURN }, { "LRisat", ADDRESS_RETURN },
		{ "<-", ADDRESS_RETURN },
	};
	const struct span after = span_of(frame->whole.end, line->text.end);
	struct span before = span_of(line->text.start, frame->whole.start);
	size_t i;

	if (frame->whole.start == line->frame &&
	    (ends_with(after, "(P)") || ends_with(after, "(L)")))
		return ends_with(after, "(P)") ? ADDRESS_EXACT : ADDRESS_RETURN;
	/* x86-64 prints the kernel's code segment before no other address than RIP. */
	if (take_last(&before, "0010:") && is_empty(take_all_last(&before, is_word_byte)))
		return ADDRESS_EXACT;
	if (frame->whole.start == line->frame && line->body.indent == DEEP_INDENT)
		return ADDRESS_UNKNOWN;
	for (i = 0; i < ARRAY_SIZE(marks); i++)
		if (comes_after(line, frame->whole.start, marks[i].words))
			return marks[i].kind;
	return ADDRESS_UNKNOWN;
}

static void remember_interrupted(struct stack *stack, const struct frame *frame)
{
	stack->interrupted.address = frame->address;
	stack->interrupted.offset = frame->offset;
	save(&stack->interrupted.name, frame->name);
	stack->interrupted.is_known = true;
	stack->interrupted.is_passed = false;
	stack->line_is_marked = true;
}

static bool repeats_interrupted(const struct stack *stack, const struct frame *frame)
{
	const struct span name = saved_text(&stack->interrupted.name);

	if (!stack->interrupted.is_known)
		return false;
	if (frame->address && stack->interrupted.address)
		return frame->address == stack->interrupted.address;
	return frame->has_offset && frame->offset == stack->interrupted.offset &&
	       size_of(name) == size_of(head_of(frame->name)) &&
	       !memcmp(name.start, frame->name.start, size_of(name));
}

/* An oops puts "?" before each code address on the stack that the unwinder didn't arrive at. */
static bool is_guess(const struct text_line *line)
{
	return line->shape == LINE_LISTED && starts_with(line->body.text, "?");
}

static bool is_in_stack(const struct text_line *line)
{
	return line->shape == LINE_LISTED || line->shape == LINE_NUMBERED;
}

/* Is @frame the frame that its line has in a stack trace, and not part of a sentence? */
static bool is_listed(const struct text_line *line, const struct frame *frame)
{
	const struct span after = trim_start(span_of(frame->whole.end, line->text.end));

	if (line->shape == LINE_NUMBERED)
		return true;
	if (line->shape != LINE_LISTED || frame->whole.start != line->frame || line->may_continue)
		return false;
	if (line->body.indent == DEEP_INDENT || starts_with(after, "[") || starts_with(after, "("))
		return true;
	return is_empty(after) && (line->body.indent || line->body.source != MAY_BE_LABEL);
}

static bool is_adjacent(const struct stack *stack)
{
	return stack->line_number <= stack->previous_line + 1;
}

/* Supposing that the innermost frame comes first, is @frame known not to be that frame? */
static bool is_caller(const struct stack *stack, const struct text_line *line,
		      const struct frame *frame)
{
	if (line->shape == LINE_NUMBERED || starts_with(line->body.text, "=>"))
		return true;
	/* The kernel itself prints an interrupted instruction only with a mark or a title. */
	if (frame->size || *frame->whole.start == '[' ||
	    (frame->address && is_empty(frame->label) && line->body.source == KERNEL_LOG &&
	     line->body.indent != DEEP_INDENT))
		return true;
	if (stack->previous < AFTER_FRAME)
		return false;
	/* perf may print a source line after each frame. */
	if (stack->in_sample)
		return stack->line_number <= stack->previous_line + 2;
	return is_adjacent(stack) && line->body.indent == DEEP_INDENT;
}

/*
 * @a is a frame of a stack trace.  Is @b laid out like another frame of that trace?  retsnoop
 * prints a duration before some frames, but keeps all the names in one column.
 */
static bool are_in_one_stack(const struct text_line *a, const struct text_line *b)
{
	const size_t column = a->body.text.start - a->text.start;

	if (a->body.indent == DEEP_INDENT && b->shape == LINE_OTHER && size_of(b->text) > column &&
	    ends_with(span_of(b->text.start, b->text.start + column), "]  "))
		return is_word_byte(b->text.start[column]);
	if (a->shape != b->shape || writer_of(a->body.prefix) != writer_of(b->body.prefix))
		return false;
	return a->shape == LINE_NUMBERED ||
	       (a->body.indent == b->body.indent &&
		(a->body.source == KERNEL_LOG) == (b->body.source == KERNEL_LOG));
}

/*
 * @kind is what the frame on @line would be if the innermost frame came first.  Check the next
 * two lines for signs that the outermost frame comes first.  Returns ADDRESS_EXACT if entry code
 * follows in such a stack, ADDRESS_UNKNOWN if this frame may be the innermost, and otherwise @kind.
 */
static enum address_kind kind_in_either_order(const struct stack *stack,
					      const struct text_line *line, enum address_kind kind)
{
	const bool may_be_innermost = stack->may_be_reversed || stack->previous == AFTER_CALLER;
	struct span ahead = line->ahead;
	struct text_line next, second;

	if (!may_be_innermost && !(roles_in(next_text(&ahead)) & ROLE_ENTRY))
		return kind;
	next = line_after(line);
	if (roles_in(next.text) & ROLE_ENTRY) {
		second = line_after(&next);
		return are_in_one_stack(line, &next) && !is_guess(&next) &&
		       (stack->may_be_reversed || (roles_in(second.text) & ROLE_HANDLER)) ?
		       ADDRESS_EXACT : ADDRESS_UNKNOWN;
	}
	if (!are_in_one_stack(line, &next))
		return line->shape == LINE_NUMBERED && !stack->may_be_reversed ? kind :
										 ADDRESS_UNKNOWN;
	if (!stack->may_be_reversed)
		return kind;
	/* The next line may have been wrapped before, or inside, the name of entry code. */
	second = line_after(&next);
	if (!find_byte(next.body.text, '+') && !is_empty(second.body.text) &&
	    !are_in_one_stack(line, &second))
		return ADDRESS_UNKNOWN;
	return kind;
}

/* Is @line a frame before which the text has neither a title nor another frame? */
bool starts_excerpt(const struct stack *stack, const struct text_line *line)
{
	return line->shape == LINE_LISTED && line->frame == line->body.text.start &&
	       !stack->previous_line;
}

/* Return the kind of @frame, which is in @line.  Call this for every frame, in order. */
enum address_kind kind_of(struct stack *stack, const struct text_line *line,
			  const struct frame *frame)
{
	enum address_kind kind;

	if (frame->syntax == IN_FOLDED)
		return kind_in_folded(stack, line, frame);
	if (line->shape == LINE_HEADER && !is_empty(frame->label) && frame->address) {
		stack->line_has_sample = true;
		return ADDRESS_EXACT;
	}
	kind = kind_by_marks(line, frame);
	if (kind == ADDRESS_EXACT)
		remember_interrupted(stack, frame);
	if (kind || !is_listed(line, frame))
		return kind;
	stack->line_has_size = frame->size;

	if (starts_with(line->body.text, "#0 "))
		return ADDRESS_EXACT;
	if (repeats_interrupted(stack, frame) && (is_guess(line) || !stack->interrupted.is_passed))
		return ADDRESS_EXACT;
	/* The registers that an exception has saved are among the "?" frames next to its entry. */
	if (is_guess(line))
		return stack->guessed_entry || stack->may_be_reversed ||
		       stack->previous == AFTER_ENTRY ? ADDRESS_UNKNOWN : ADDRESS_RETURN;
	/* ftrace records a stack from a call, so even the first frame is a return address. */
	if (stack->previous == AFTER_ENTRY ||
	    (stack->previous == AFTER_TOP && !starts_with(line->body.text, "=>")))
		return is_adjacent(stack) ? ADDRESS_EXACT : ADDRESS_UNKNOWN;
	if (stack->previous != AFTER_DOUBT && !repeats_interrupted(stack, frame) &&
	    is_caller(stack, line, frame))
		kind = ADDRESS_RETURN;
	return kind_in_either_order(stack, line, kind);
}

/* A new stack trace starts after @line. */
static void start_stack(struct stack *stack, const struct text_line *line)
{
	const bool is_sample = line->shape == LINE_HEADER && !stack->line_has_sample;

	/* arm64's "Call trace:" starts at the interrupted instruction, and x86's doesn't. */
	stack->previous = is_sample || comes_after(line, line->text.end, "Calltrace:") ?
			  AFTER_TOP : AFTER_NOTHING;
	stack->in_sample = is_sample;
	stack->may_be_reversed = false;
	stack->guessed_entry = false;
	stack->interrupted.is_known &= !stack->interrupted.is_passed;
}

static void add_frame(struct stack *stack, const struct text_line *line, enum role roles)
{
	const bool is_bare = !line->nr_symbols && starts_with(line->body.text, "0x");

	if ((roles & ROLE_ROOT) ||
	    ((roles & ROLE_HANDLER) && stack->previous == AFTER_ENTRY))
		stack->may_be_reversed = true;
	if (roles & ROLE_ENTRY)
		stack->previous = is_in_stack(line) && line->nr_symbols <= 1 ? AFTER_ENTRY :
									       AFTER_DOUBT;
	else if (line->may_continue && !stack->line_is_marked && stack->previous &&
		 stack->previous < AFTER_FRAME)
		stack->previous = AFTER_DOUBT;
	else if ((roles & ROLE_TRAMPOLINE) || (is_bare && !stack->in_sample))
		stack->previous = AFTER_CALLER;
	else
		stack->previous = AFTER_FRAME;
	stack->had_size = stack->line_has_size;
	stack->guessed_entry = false;
	stack->interrupted.is_passed = !stack->line_is_marked;
}

/* Update @stack after kind_of() has been called for the frames of @line. */
void add_line_to_stack(struct stack *stack, const struct text_line *line)
{
	const enum role roles = line->roles |
				(ends_with(line->text, SIGNAL_FRAME) ? ROLE_ENTRY : ROLE_NONE);

	if (is_guess(line)) {
		stack->guessed_entry |= !!(roles & ROLE_ENTRY);
	} else if (is_title(line) || comes_after(line, line->text.end, "Calltrace:")) {
		start_stack(stack, line);
		stack->previous_line = stack->line_number;
	} else if (is_in_stack(line) || stack->line_is_marked ||
		   (roles & (ROLE_ENTRY | ROLE_ROOT))) {
		add_frame(stack, line, roles);
		stack->previous_line = stack->line_number;
	} else if (find_text(line->text, "Call trace:") ||
		   ends_with(line->text, "exception stack> ---")) {
		/* These titles of arm64 and of crash may come before an interrupted instruction. */
		stack->previous = AFTER_DOUBT;
	} else if (is_empty(line->body.text) && line->body.source != KERNEL_LOG) {
		stack->in_sample = false;
	}
	stack->line_is_marked = false;
	stack->line_has_size = false;
	stack->line_has_sample = false;
	stack->last_root = NULL;
}
