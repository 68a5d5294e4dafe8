// SPDX-License-Identifier: GPL-2.0
/* Parse the words of a stack trace: addresses, offsets, timestamps and names of entry code. */
#include "tool/text/tokens.h"

#define ADDRESS_DIGITS	16
#define KERNEL_ADDRESS	UINT64_C(0xff00000000000000)	/* the lowest kernel address on any CPU */

/* Return the value of the hexadecimal digit @c, or 16 if @c isn't one. */
static unsigned int value_of_digit(char c)
{
	if (is_digit(c))
		return c - '0';
	return (c | 0x20) >= 'a' && (c | 0x20) <= 'f' ? (c | 0x20) - 'a' + 10 : 16;
}

static bool parse_digits(struct span word, unsigned int base, uint64_t *value)
{
	uint64_t sum = 0;
	const char *at;

	for (at = word.start; at < word.end; at++)
		if (value_of_digit(*at) >= base || __builtin_mul_overflow(sum, base, &sum) ||
		    __builtin_add_overflow(sum, value_of_digit(*at), &sum))
			return false;
	*value = sum;
	return !is_empty(word);
}

static bool take_hex_prefix(struct span *word)
{
	return take(word, "0x") || take(word, "0X");
}

/* Parse all of @word as up to 16 hexadecimal digits, with or without "0x". */
bool parse_hex(struct span word, uint64_t *value)
{
	take_hex_prefix(&word);
	return size_of(word) <= ADDRESS_DIGITS && parse_digits(word, 16, value);
}

/* Is @word a kernel address of exactly 16 hexadecimal digits?  If so, store it in *@address. */
bool is_hex_address(struct span word, uint64_t *address)
{
	take_hex_prefix(&word);
	return size_of(word) == ADDRESS_DIGITS && parse_digits(word, 16, address) &&
	       *address >= KERNEL_ADDRESS;
}

/* Is @word a kernel address in decimal, as JSON has it?  If so, store it in *@address. */
bool is_decimal_address(struct span word, uint64_t *address)
{
	return size_of(word) == 20 && parse_digits(word, 10, address) && *address >= KERNEL_ADDRESS;
}

static bool is_number_byte(char c)
{
	return is_word_byte(c) && c != '.' && c != '_';
}

/*
 * Parse the offset after a symbol's name into @frame, with the symbol's size if that is given.  An
 * oops has "+0x1f/0x80", perf has "+0x1f", and bpftrace has "+31".
 */
bool take_offset(struct span *text, struct frame *frame)
{
	struct span rest = *text, number;

	if (!take(&rest, "+"))
		return false;
	number = take_all(&rest, is_number_byte);
	if (!parse_digits(number, 10, &frame->offset) &&
	    !(take_hex_prefix(&number) && parse_digits(number, 16, &frame->offset)))
		return false;
	frame->has_offset = true;
	*text = rest;
	if (take(&rest, "/") && parse_hex(take_all(&rest, is_number_byte), &frame->size))
		*text = rest;
	return true;
}

/* Parse seconds with six or nine decimals, as the kernel and perf print them, into nanoseconds. */
bool take_time(struct span *text, uint64_t *time)
{
	struct span rest = *text, seconds = take_all(&rest, is_digit), decimals;
	uint64_t whole, part;

	if (size_of(seconds) > 10 || !take(&rest, "."))
		return false;
	decimals = take_all(&rest, is_digit);
	if ((size_of(decimals) != 6 && size_of(decimals) != 9) ||
	    !parse_digits(seconds, 10, &whole) || !parse_digits(decimals, 10, &part))
		return false;
	*time = whole * NSEC_PER_SEC + part * (size_of(decimals) == 6 ? 1000 : 1);
	*text = rest;
	return true;
}

/*
 * Does @text start with the name of an exception's or interrupt's entry code?  In a stack trace,
 * the next frame is then the interrupted instruction, and not a return address.
 */
bool is_exception_entry(struct span text)
{
	if (starts_with(text, "el1h_64_"))
		return !ends_with(take_all(&text, is_word_byte), "_handler");
	return starts_with(text, "asm_sysvec_") || starts_with(text, "asm_exc_") ||
	       starts_with(text, "asm_common_interrupt") || starts_with(text, "asm_spurious_") ||
	       starts_with(text, "end_repeat_nmi");
}
