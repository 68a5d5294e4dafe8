// SPDX-License-Identifier: GPL-2.0
/* Parse the words of a stack trace: addresses, offsets and timestamps. */
#include "tool/text/tokens.h"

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

/* Parse the ADDRESS_DIGITS hexadecimal digits of @word.  They can't overflow, which saves time. */
static bool parse_address_digits(struct span word, uint64_t *value)
{
	unsigned int all = 0, digit;
	uint64_t sum = 0;

	for (; !is_empty(word); word.start++) {
		digit = value_of_digit(*word.start);
		sum = sum << 4 | digit;
		all |= digit;
	}
	*value = sum;
	return all < 16;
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
	return size_of(word) == ADDRESS_DIGITS && parse_address_digits(word, address) &&
	       *address >= KERNEL_ADDRESS;
}

/* Is @word a kernel address in hexadecimal, perhaps with the full stop of a sentence? */
bool is_address(struct span word)
{
	if (size_of(word) < ADDRESS_DIGITS)
		return false;
	while (take_last(&word, "."))
		continue;
	return is_hex_address(word, &(uint64_t){ 0 });
}

/*
 * "perf report" prints a kernel address for which it has no name with a top byte of zero, after
 * "[k] ".  Is @word, which the text @before precedes, such an address?  If so, store the whole
 * address in *@address.  Without the "[k]", the next bits must rule out an address in user space.
 */
bool is_address_without_top(struct span before, struct span word, uint64_t *address)
{
	if (!take_hex_prefix(&word) || size_of(word) != ADDRESS_DIGITS || !take(&word, "00") ||
	    !(starts_with(word, "ffff") || ends_with(trim_end(before), "[k]")) ||
	    !parse_digits(word, 16, address))
		return false;
	*address |= KERNEL_ADDRESS;
	return true;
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
	frame->offset_base = take_hex_prefix(&number) ? 16 : 10;
	if (!parse_digits(number, frame->offset_base, &frame->offset))
		return false;
	frame->has_offset = true;
	*text = rest;
	if (take(&rest, "/") && parse_hex(take_all(&rest, is_number_byte), &frame->size))
		*text = rest;
	return true;
}

/*
 * Parse seconds with six or nine decimals, as the kernel and perf print them, into nanoseconds.  A
 * number with ten digits of seconds counts from 1970, and not from boot.
 */
bool take_time(struct span *text, uint64_t *time)
{
	struct span rest = *text, seconds = take_all(&rest, is_digit), decimals;
	uint64_t whole, part;

	if (size_of(seconds) > 9 || !take(&rest, "."))
		return false;
	decimals = take_all(&rest, is_digit);
	if ((size_of(decimals) != 6 && size_of(decimals) != 9) ||
	    !parse_digits(seconds, 10, &whole) || !parse_digits(decimals, 10, &part))
		return false;
	*time = whole * NSEC_PER_SEC + part * (size_of(decimals) == 6 ? 1000 : 1);
	*text = rest;
	return true;
}

/* Parse all of @digits as a decimal number of microseconds, into nanoseconds. */
bool parse_microseconds(struct span digits, uint64_t *time)
{
	return parse_digits(digits, 10, time) && !__builtin_mul_overflow(*time, 1000, time);
}
