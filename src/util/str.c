// SPDX-License-Identifier: BSD-2-Clause
#include "util/str.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <sys/param.h>

#define SPACES " \t\r\n\v\f"

enum {
	EXCERPT_BYTES = 64,
	NEAREST_MAX_LEN = 128
};

char *str_dup(const char *text)
{
	return text ? mem_check(strdup(text)) : NULL;
}

char *str_ndup(const char *text, size_t len)
{
	return mem_check(strndup(text, len));
}

char *str_vfmt(const char *fmt, va_list args)
{
	char *text;

	return mem_check(vasprintf(&text, fmt, args) < 0 ? NULL : text);
}

char *str_fmt(const char *fmt, ...)
{
	return STR_FMT_ARGS(fmt);
}

size_t utf8_decode(const char *text, uint32_t *code)
{
	static const uint32_t smallest[] = { 0, 0, 0x80, 0x800, 0x10000 };
	const unsigned char *byte = (const unsigned char *)text;
	size_t len = byte[0] < 0x80 ? 1 : byte[0] < 0xe0 ? 2 : byte[0] < 0xf0 ? 3 : 4;
	uint32_t value = len == 1 ? byte[0] : byte[0] & (0x7fU >> len);

	if ((byte[0] & 0xc0) == 0x80 || byte[0] >= 0xf8)
		return 0;
	for (size_t i = 1; i < len; i++) {
		if ((byte[i] & 0xc0) != 0x80)
			return 0;
		value = value << 6 | (byte[i] & 0x3f);
	}
	if (value < smallest[len] || value > 0x10ffff || (value >= 0xd800 && value <= 0xdfff))
		return 0;
	*code = value;
	return len;
}

bool unicode_is_control(uint32_t code)
{
	return code < 0x20 || (code >= 0x7f && code < 0xa0) || (code >= 0x2028 && code <= 0x202e) ||
	       (code >= 0x2066 && code <= 0x2069);
}

char *str_printable(const char *text)
{
	if (!text)
		return NULL;

	char *safe = mem_new(4 * strlen(text) + 1, char), *out = safe;

	while (*text) {
		uint32_t code;
		size_t len = utf8_decode(text, &code);

		if (len && !unicode_is_control(code)) {
			out = mempcpy(out, text, len);
			text += len;
		} else {
			out += sprintf(out, "\\x%02x", (unsigned char)*text++);
		}
	}
	return safe;
}

char *str_excerpt(const char *text)
{
	if (strnlen(text, EXCERPT_BYTES + 1) <= EXCERPT_BYTES)
		return str_dup(text);
	return str_fmt("%.*s...", EXCERPT_BYTES, text);
}

void str_replace(char **var, char *text)
{
	free(*var);
	*var = text;
}

bool str_equal(const char *a, const char *b)
{
	return a && b ? !strcmp(a, b) : a == b;
}

const char *str_after(const char *text, const char *prefix)
{
	size_t len = strlen(prefix);

	return strncmp(text, prefix, len) ? NULL : text + len;
}

bool str_ends_with(const char *text, const char *suffix)
{
	size_t len = strlen(text), tail = strlen(suffix);

	return len >= tail && !strcmp(text + len - tail, suffix);
}

size_t str_name_length(const char *text)
{
	size_t len = 0;

	while (isalpha((unsigned char)text[len]) || text[len] == '_' ||
	       (len && isdigit((unsigned char)text[len])))
		len++;
	return len;
}

char *str_trim(char *text)
{
	const char *start = text + strspn(text, SPACES);
	size_t len = strlen(start);

	while (len && strchr(SPACES, start[len - 1]))
		len--;
	memmove(text, start, len);
	text[len] = '\0';
	return text;
}

bool str_to_u64(const char *text, int base, uint64_t *ret)
{
	const char *hex = str_after(text, "0x") ?: str_after(text, "0X");
	uint64_t value;

	if (hex && base != 10) {
		text = hex;
		base = 16;
	}
	/* strtoull() alone would take a sign, spaces and a second 0x. */
	if (!*text || text[strspn(text, base == 16 ? "0123456789abcdefABCDEF" : "0123456789")])
		return false;
	errno = 0;
	value = strtoull(text, NULL, base ?: 10);
	if (errno)
		return false;
	*ret = value;
	return true;
}

bool str_to_int(const char *text, int min, int max, int *ret)
{
	bool negative = *text == '-';
	uint64_t size;
	int64_t value;

	if (!str_to_u64(text + negative, 10, &size) || size > UINT32_MAX)
		return false;
	value = negative ? -(int64_t)size : (int64_t)size;
	if (value < min || value > max)
		return false;
	*ret = (int)value;
	return true;
}

void str_to_numbers(char *line, uint64_t *numbers, size_t n)
{
	for (size_t i = 0; i < n; i++)
		numbers[i] = line ? strtoull(strsep(&line, " "), NULL, 10) : 0;
}

/* hstat never calls setlocale(), so strtod() reads the C locale's numbers. */
bool str_to_double(const char *text, double *ret)
{
	char *end;
	double value = strtod(text, &end);

	if (end == text || *end || !isfinite(value))
		return false;
	*ret = value;
	return true;
}

void strings_addf(struct strings *list, const char *fmt, ...)
{
	vec_push(list, STR_FMT_ARGS(fmt));
}

void strings_add_once(struct strings *list, const char *fmt, ...)
{
	scoped_mem char *text = STR_FMT_ARGS(fmt);

	if (!strings_has(list, text))
		vec_push(list, take_ptr(&text));
}

void strings_split(struct strings *list, const char *text, char separator)
{
	for (;;) {
		const char *end = strchrnul(text, separator);

		vec_push(list, str_ndup(text, end - text));
		if (!*end)
			return;
		text = end + 1;
	}
}

char *strings_join(const struct strings *list, const char *separator)
{
	size_t size = 1;
	char *joined, *out;

	vec_for_each(text, list)
		size += strlen(*text) + strlen(separator);
	out = joined = mem_new(size, char);
	vec_for_each(text, list)
		out = stpcpy(text == list->at ? out : stpcpy(out, separator), *text);
	return joined;
}

bool strings_has(const struct strings *list, const char *text)
{
	vec_for_each(held, list)
		if (str_equal(*held, text))
			return true;
	return false;
}

size_t strings_index(struct strings *list, const char *text)
{
	size_t index = 0;

	while (index < list->n && !str_equal(list->at[index], text))
		index++;
	if (index == list->n)
		vec_push(list, str_dup(text));
	return index;
}

void strings_deinit(struct strings *list)
{
	vec_for_each(text, list)
		free(*text);
	vec_deinit(list);
}

/* Levenshtein's distance, ignoring case, one row at a time. */
static size_t edit_distance(const char *a, const char *b, size_t b_len)
{
	size_t row[NEAREST_MAX_LEN + 1];

	for (size_t j = 0; j <= b_len; j++)
		row[j] = j;
	for (; *a; a++) {
		size_t diagonal = row[0]++;

		for (size_t j = 1; j <= b_len; j++) {
			size_t change = diagonal + !!strncasecmp(a, &b[j - 1], 1);

			diagonal = row[j];
			row[j] = MIN(change, MIN(row[j], row[j - 1]) + 1);
		}
	}
	return row[b_len];
}

void nearest_offer(struct nearest *nearest, const char *name)
{
	size_t len = strnlen(nearest->word, NEAREST_MAX_LEN + 1), distance;

	if (len > NEAREST_MAX_LEN)
		return;
	distance = edit_distance(name, nearest->word, len);
	if (distance > 1 + len / 4 || (nearest->name && distance >= nearest->distance))
		return;
	str_replace(&nearest->name, str_dup(name));
	nearest->distance = distance;
}
