// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "tool/input/scan.h"

#define HEX_DIGITS	"0123456789abcdefABCDEF"
#define ADDRESS_DIGITS	16

static bool has_hex_prefix(const char *text)
{
	return text[0] == '0' && (text[1] == 'x' || text[1] == 'X');
}

static bool parse_hex(const char *text, size_t min_digits, uint64_t *value)
{
	size_t digits;

	if (has_hex_prefix(text))
		text += 2;
	digits = strspn(text, HEX_DIGITS);
	if (text[digits] || digits < min_digits || digits > ADDRESS_DIGITS)
		return false;
	*value = strtoull(text, NULL, 16);
	return true;
}

/* An oops has name+0x1f/0x80, perf has name+0x1f, and bpftrace has name+31. */
static bool parse_word(char *word, struct token *token)
{
	char *name = strsep(&word, "+"), *offset = strsep(&word, "/"), *end;

	if (!offset)
		return parse_hex(name, ADDRESS_DIGITS, &token->value);
	token->name = name;
	token->value = strtoull(offset, &end, has_hex_prefix(offset) ? 16 : 10);
	return isdigit(*offset) && !*end && (!word || parse_hex(word, 1, &token->size));
}

static bool continues_word(const struct scanner *s, unsigned char c)
{
	if (isalnum(c) || c == '_')
		return true;
	if (!s->length || s->length > MAX_TOKEN)
		return false;
	if (c == '/')
		return memchr(s->word, '+', s->length);
	/* An address stays one, whatever is added to it. */
	return c == '+' && !isdigit(*s->word) && (s->length < 4 || strncasecmp(s->word, "ffff", 4));
}

static void end_word(struct scanner *s)
{
	if (s->length && s->length <= MAX_TOKEN) {
		s->word[s->length] = '\0';
		s->token = (struct token){ .line = s->newlines + 1 };
		if (parse_word(s->word, &s->token))
			s->state = IN_BRACKETS;
	}
	s->length = 0;
}

static void end_token(struct scanner *s)
{
	s->state = IN_TEXT;
	s->found(&s->token);
}

static void take(struct scanner *s, unsigned char c)
{
	bool in_word = continues_word(s, c);

	/* A terminal's colour code ends in a letter, which is no part of the next word. */
	if (s->state == IN_ESCAPE || s->state == IN_CONTROL) {
		bool more = s->state == IN_ESCAPE ? c == '[' : c >= ' ' && c < '@';

		s->state = more ? IN_CONTROL : IN_TEXT;
		return;
	}
	if (!in_word)
		end_word(s);
	if (s->state == IN_BRACKETS && c != '>' && c != ']')
		end_token(s);

	if (c == '\033')
		s->state = IN_ESCAPE;
	else if (in_word && s->length <= MAX_TOKEN)
		s->word[s->length++] = c;
}

void scan(struct scanner *scanner, const char *text, size_t size)
{
	for (; size; text++, size--) {
		take(scanner, *text);
		scanner->newlines += *text == '\n';
		if (scanner->copy)
			putc_unlocked(*text, scanner->copy);
	}
}

void scan_end(struct scanner *scanner)
{
	end_word(scanner);
	if (scanner->state == IN_BRACKETS)
		end_token(scanner);
}

static uint64_t *found;
static size_t nr_found;

static void keep_address(const struct token *token)
{
	if (!token->name)
		*append(found, nr_found) = token->value;
}

/* An argument is a number, or a pasted piece of a log.  The caller frees @addresses. */
size_t addresses_in(const char *argument, uint64_t **addresses)
{
	struct scanner scanner = { .found = keep_address };
	uint64_t value;

	found = NULL;
	nr_found = 0;
	if (parse_hex(argument, 1, &value)) {
		*append(found, nr_found) = value;
	} else {
		scan(&scanner, argument, strlen(argument));
		scan_end(&scanner);
	}
	*addresses = found;
	return nr_found;
}
