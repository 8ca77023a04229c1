// SPDX-License-Identifier: BSD-2-Clause
#include "output/buffer.h"

#include <langinfo.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <sys/param.h>
#include <wchar.h>

#include "util/clock.h"

enum {
	FIRST_ROOM = 256,
	U64_DIGITS = 20,
	MAX_DECIMALS = 18,
	SIGNIFICANT_DIGITS = 15,
};

#define TWO_TO_64 0x1p64L

void buffer_grow(struct buffer *out, size_t more)
{
	out->room = MAX(MAX(2 * out->room, FIRST_ROOM), out->n + more + 1);
	out->at = mem_check(realloc(out->at, out->room));
}

void buffer_deinit(struct buffer *out)
{
	if (out->widths)
		freelocale(take_ptr(&out->widths));
	vec_deinit(out);
}

char *buffer_take(struct buffer *out, size_t *len)
{
	char *text;

	if (len)
		*len = out->n;
	put_char(out, '\0');
	text = take_ptr(&out->at);
	buffer_deinit(out);
	return text;
}

/* Make a gap of @len bytes at @start, for the caller to fill. */
static char *open_gap(struct buffer *out, size_t start, size_t len)
{
	size_t tail = out->n - start;

	buffer_extend(out, len);
	memmove(out->at + start + len, out->at + start, tail);
	return out->at + start;
}

static void insert(struct buffer *out, size_t start, const char *text)
{
	size_t len = strlen(text);

	memcpy(open_gap(out, start, len), text, len);
}

void put_repeated(struct buffer *out, char c, size_t times)
{
	memset(buffer_extend(out, times), c, times);
}

void put_fmt(struct buffer *out, const char *fmt, ...)
{
	scoped_mem char *text = STR_FMT_ARGS(fmt);

	put(out, text);
}

/* With zeros in front, up to @least digits. */
static void put_digits(struct buffer *out, uint64_t value, int least)
{
	char digits[U64_DIGITS], *end = digits + U64_DIGITS, *first = end;

	do {
		*--first = '0' + value % 10;
		value /= 10;
	} while (value || end - first < least);
	put_bytes(out, first, end - first);
}

void put_u64(struct buffer *out, uint64_t value)
{
	put_digits(out, value, 1);
}

/* printf() would take most of the time of a large report. */
void put_fixed(struct buffer *out, long double value, int decimals)
{
	long double size = decimals ? fabsl(value) : rintl(fabsl(value));
	uint64_t one = 1, whole, fraction;

	if (!(size < TWO_TO_64)) {
		put_fmt(out, "%.*Lf", decimals, value);
		return;
	}
	for (int i = 0; i < decimals; i++)
		one *= 10;
	whole = size;
	fraction = llrintl((size - whole) * one);
	if (value < 0)
		put_char(out, '-');
	put_u64(out, whole + (fraction == one));
	if (decimals) {
		put_char(out, '.');
		put_digits(out, fraction == one ? 0 : fraction, decimals);
	}
}

void put_real(struct buffer *out, long double value)
{
	long double size = fabsl(value);
	int decimals = MAX_DECIMALS;

	if (size < TWO_TO_64 && size == (uint64_t)size) {
		put(out, value < 0 ? "-" : "");
		put_u64(out, size);
		return;
	}
	if (!(size >= 1e-4 && size < 1e14)) {
		put_fmt(out, "%.*Lg", SIGNIFICANT_DIGITS, value);
		return;
	}
	for (uint64_t rest = size * 1000; rest; rest /= 10)
		decimals--;
	put_fixed(out, value, decimals);
	while (out->at[out->n - 1] == '0')
		out->n--;
	out->n -= out->at[out->n - 1] == '.';
}

void put_seconds(struct buffer *out, uint64_t ns)
{
	put_u64(out, ns / NS_PER_S);
	put_char(out, '.');
	put_digits(out, ns % NS_PER_S, 9);
}

void put_utc(struct buffer *out, uint64_t ns_since_1970)
{
	time_t seconds = ns_since_1970 / NS_PER_S;
	char text[sizeof("2026-01-05T09:30:00.")];
	struct tm utc;

	put_bytes(out, text, strftime(text, sizeof(text), "%FT%T.", gmtime_r(&seconds, &utc)));
	put_digits(out, ns_since_1970 % NS_PER_S / NS_PER_MS, 3);
	put_char(out, 'Z');
}

/*
 * hstat writes UTF-8 whatever the locale, so it asks a UTF-8 locale of its own how wide a character
 * is. On a system that has none, each character takes one column.
 */
static size_t character_width(struct buffer *out, uint32_t code)
{
	static const char *const locales[] = { "C.UTF-8", "", "C" };
	locale_t before;
	int width;

	for (size_t i = 0; !out->widths && i < ARRAY_SIZE(locales); i++)
		out->widths = newlocale(LC_CTYPE_MASK, locales[i], (locale_t)0);
	before = uselocale(out->widths);
	width = wcwidth((wchar_t)code);
	uselocale(before);
	return width < 0 ? 1 : width;
}

size_t width_since(struct buffer *out, size_t start)
{
	size_t width = 0;

	/* utf8_decode() needs the text to end. */
	*buffer_extend(out, 0) = '\0';
	for (const char *at = out->at + start, *end = out->at + out->n; at < end;) {
		uint32_t code;
		size_t len;

		if (*at == '\033') {
			at += strcspn(at, "m") + 1; /* A colour takes no room. */
		} else if ((*at & 0x80) && (len = utf8_decode(at, &code))) {
			width += character_width(out, code);
			at += len;
		} else {
			width++;
			at++;
		}
	}
	return width;
}

void align_left(struct buffer *out, size_t start, size_t width)
{
	put_repeated(out, ' ', excess(width, width_since(out, start)));
}

void align_right(struct buffer *out, size_t start, size_t width)
{
	size_t spaces = excess(width, width_since(out, start));

	memset(open_gap(out, start, spaces), ' ', spaces);
}

void paint(struct buffer *out, size_t start, enum colour colour)
{
	static const char *const codes[] = {
		[COLOUR_BOLD] = "\033[1m",    [COLOUR_DIM] = "\033[2m",
		[COLOUR_RED] = "\033[31m",    [COLOUR_GREEN] = "\033[32m",
		[COLOUR_YELLOW] = "\033[33m", [COLOUR_MAGENTA] = "\033[35m",
		[COLOUR_CYAN] = "\033[36m",
	};

	if (!out->colour || colour == COLOUR_NONE || out->n == start)
		return;
	insert(out, start, codes[colour]);
	put(out, "\033[m");
}

/* This uses a locale object, because setlocale() would also change printf() and strtod(). */
static void learn_grouping(struct digit_grouping *grouping)
{
	locale_t locale = newlocale(LC_NUMERIC_MASK, "", (locale_t)0);

	grouping->known = true;
	if (!locale)
		return;
	snprintf(grouping->separator, sizeof(grouping->separator), "%s",
		 nl_langinfo_l(THOUSEP, locale));
	snprintf(grouping->sizes, sizeof(grouping->sizes), "%s", nl_langinfo_l(GROUPING, locale));
	freelocale(locale);
}

void put_grouped(struct buffer *out, struct digit_grouping *grouping, long double value,
		 int decimals)
{
	size_t first = out->n + (value < 0), end;
	const char *size = grouping->sizes;

	put_fixed(out, value, decimals);
	end = out->n - (decimals ? decimals + 1 : 0);
	if (!grouping->wanted || !isfinite(value) || end - first <= 3)
		return;
	if (!grouping->known)
		learn_grouping(grouping);
	/* 1.234.56 would not read as a number. */
	if (decimals && str_equal(grouping->separator, "."))
		return;
	while (*size > 0 && *size != CHAR_MAX && end - first > (size_t)*size) {
		end -= *size;
		insert(out, end, grouping->separator);
		size += size[1] != 0;
	}
}
