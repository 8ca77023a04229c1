// SPDX-License-Identifier: BSD-2-Clause
#include "output/escape.h"

#include <ctype.h>

/* One character of a name, or one byte that is not UTF-8. */
struct character {
	const char *at;
	size_t len;
	uint32_t code;
	bool valid, printable;
};

/* Put ASCII up to a quote or one of @specials, and read the next character. False at the end. */
static inline bool next_special(struct buffer *out, const char **text, const char *specials,
				struct character *c)
{
	const char *end = *text, *limit = *specials && specials[1] ? strpbrk(end, specials) : NULL;

	while (*end >= ' ' && *end <= '~' && *end != '"' && *end != *specials && end != limit)
		end++;
	put_bytes(out, *text, end - *text);
	if (!*end)
		return false;
	*c = (struct character){ .at = end };
	c->len = utf8_decode(end, &c->code);
	c->valid = c->len;
	c->printable = c->valid && !unicode_is_control(c->code);
	c->len += !c->valid;
	*text = end + c->len;
	return true;
}

/* @backslash is as the format spells it. */
static void put_hex(struct buffer *out, const struct character *c, const char *backslash)
{
	for (size_t i = 0; i < c->len; i++)
		put_fmt(out, "%sx%02x", backslash, (unsigned char)c->at[i]);
}

static void put_character(struct buffer *out, const struct character *c, const char *backslash)
{
	if (c->printable)
		put_bytes(out, c->at, c->len);
	else
		put_hex(out, c, backslash);
}

void put_printable(struct buffer *out, const char *text)
{
	struct character c;

	while (next_special(out, &text, "", &c))
		put_character(out, &c, "\\");
}

void put_between(struct buffer *out, const char *before, const char *name, const char *after)
{
	put(out, before);
	put_printable(out, name);
	put(out, after);
}

void put_left(struct buffer *out, const char *text, size_t width)
{
	size_t start = out->n;

	put_printable(out, text);
	align_left(out, start, width);
}

size_t printable_width(struct buffer *out, const char *text)
{
	size_t start = out->n, width;

	put_printable(out, text);
	width = width_since(out, start);
	out->n = start;
	return width;
}

void put_wrapped(struct buffer *out, const char *text, size_t indent, size_t columns)
{
	scoped_mem char *words = str_dup(text);
	size_t column = indent;

	for (char *rest = words, *word; (word = strsep(&rest, " \t\n"));) {
		size_t width = printable_width(out, word);

		if (!width)
			continue;
		if (column > indent && column + 1 + width > columns) {
			put_char(out, '\n');
			put_repeated(out, ' ', indent);
			column = indent;
		} else if (column > indent) {
			put_char(out, ' ');
			column++;
		}
		put_printable(out, word);
		column += width;
	}
}

static void defuse_formula(struct buffer *out, const char *text)
{
	while (*text == ' ')
		text++;
	if (*text && strchr("=+-@", *text))
		put_char(out, '\'');
}

void put_unquoted_field(struct buffer *out, const char *text, const char *separator)
{
	struct character c;

	defuse_formula(out, text);
	while (next_special(out, &text, separator, &c)) {
		/* Part of a long separator is escaped too, as it could join the real one. */
		if (*c.at == '"' || memmem(separator, strlen(separator), c.at, c.len))
			c.printable = false;
		put_character(out, &c, "\\");
	}
}

void put_csv_field(struct buffer *out, const char *text)
{
	/* Spreadsheets in much of Europe split at semicolons. */
	const char *quote = strpbrk(text, "\",;\n") ? "\"" : "";
	struct character c;

	put(out, quote);
	defuse_formula(out, text);
	while (next_special(out, &text, "", &c)) {
		if (*c.at == '"')
			put(out, "\"\"");
		else if (*c.at == '\n')
			put_char(out, '\n');
		else
			put_character(out, &c, "\\");
	}
	put(out, quote);
}

/* The escapes that JSON and Prometheus have in common. */
static bool put_short_escape(struct buffer *out, char c)
{
	if (c != '"' && c != '\\' && c != '\n')
		return false;
	put_char(out, '\\');
	put_char(out, c == '\n' ? 'n' : c);
	return true;
}

void put_json_string(struct buffer *out, const char *text)
{
	struct character c;

	put_char(out, '"');
	while (next_special(out, &text, "\\", &c)) {
		if (put_short_escape(out, *c.at))
			continue;
		if (c.valid && !c.printable)
			put_fmt(out, "\\u%04x", c.code);
		else
			put_character(out, &c, "\\\\");
	}
	put_char(out, '"');
}

/*
 * Whether a name holds what looks like one of put_label_value()'s own escapes. Its backslash must
 * then be escaped, or two names could get one label. systemd's \x2d is not such a case.
 */
static bool reads_as_escape(const char *text)
{
	unsigned long byte;

	if (!str_after(text, "\\x") || !isxdigit((unsigned char)text[2]) ||
	    !isxdigit((unsigned char)text[3]))
		return false;
	byte = strtoul((char[]){ text[2], text[3], '\0' }, NULL, 16);
	return byte < ' ' || byte > '~' || byte == '\\';
}

void put_label_value(struct buffer *out, const char *text)
{
	struct character c;

	put_char(out, '"');
	while (next_special(out, &text, "\\", &c)) {
		if (reads_as_escape(c.at))
			put_hex(out, &c, "\\\\");
		else if (!put_short_escape(out, *c.at))
			put_character(out, &c, "\\\\");
	}
	put_char(out, '"');
}
