// SPDX-License-Identifier: GPL-2.0
/* Print strings with escapes, and print JSON. */
#include <stdlib.h>
#include <string.h>

#include "tool/base/print.h"

static void put_escaped(FILE *file, const char *text, bool is_name)
{
	const unsigned char *at;

	for (at = (const unsigned char *)text; *at; at++) {
		if (*at < ' ' || *at > '~' || (is_name && (*at == ' ' || *at == '\\')))
			fprintf(file, "\\%03o", *at);
		else
			putc_unlocked(*at, file);
	}
}

void put_text(FILE *file, const char *text)
{
	put_escaped(file, text, false);
}

void put_name(FILE *file, const char *name)
{
	put_escaped(file, name && *name ? name : "-", true);
}

/* Undo put_name()'s escapes, in place. */
char *unescape(char *name)
{
	char *from = name, *to = name;

	while (*from) {
		if (*from == '\\' && strspn(from + 1, "01234567") >= 3) {
			*to++ = (from[1] - '0') << 6 | (from[2] - '0') << 3 | (from[3] - '0');
			from += 4;
		} else {
			*to++ = *from++;
		}
	}
	*to = '\0';
	return name;
}

static unsigned int depth;
static bool needs_comma;

static void put_key(const char *key)
{
	if (needs_comma)
		putchar(',');
	if (key)
		printf("\"%s\":", key);
	needs_comma = true;
}

void json_open(const char *key, char bracket)
{
	put_key(key);
	putchar(bracket);
	needs_comma = false;
	depth++;
}

void json_close(char bracket)
{
	putchar(bracket);
	needs_comma = --depth;
	if (!depth)
		putchar('\n');
}

bool json_is_open(void)
{
	return depth;
}

/*
 * Print the character at *@text as part of a JSON string, and advance *@text past it.  main() has
 * selected a UTF-8 locale for mbtowc().  A byte that isn't valid UTF-8 becomes U+FFFD.
 */
static void put_json_character(const char **text)
{
	wchar_t wide;
	int size = mbtowc(&wide, *text, MB_CUR_MAX);

	if (size < 1 || wide > 0x10ffff) {
		wide = 0xfffd;
		size = 1;
	}
	*text += size;
	if (wide == '"' || wide == '\\')
		printf("\\%c", wide);
	else if (wide >= ' ' && wide <= '~')
		putchar(wide);
	else if (wide <= 0xffff)
		printf("\\u%04x", wide);
	else
		printf("\\u%04x\\u%04x", 0xd7c0 + (wide >> 10), 0xdc00 + (wide & 0x3ff));
}

void json_string(const char *key, const char *value)
{
	put_key(key);
	if (!value) {
		fputs("null", stdout);
		return;
	}
	putchar('"');
	while (*value)
		put_json_character(&value);
	putchar('"');
}

void json_number(const char *key, int64_t value)
{
	put_key(key);
	printf("%" PRId64, value);
}

void json_bool(const char *key, bool value)
{
	put_key(key);
	fputs(value ? "true" : "false", stdout);
}

void json_id(const char *key, uint32_t id)
{
	if (id)
		json_number(key, id);
	else
		json_string(key, NULL);
}

/* Print @address as a string, because many JSON parsers keep only 53 bits of a number. */
void json_address(const char *key, uint64_t address)
{
	char text[sizeof("0x0123456789abcdef")];

	snprintf(text, sizeof(text), "0x%016" PRIx64, address);
	json_string(key, address ? text : NULL);
}

void json_time(const char *key, uint64_t time)
{
	put_key(key);
	if (time)
		printf(TIME_FORMAT, time / NSEC_PER_SEC, time % NSEC_PER_SEC);
	else
		fputs("null", stdout);
}
