/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * buffer.h: output as it is put together in memory: text, numbers, padding and colour.
 * Escapes nothing (see escape.h) and writes nowhere (see sink.h). All zero is empty.
 */
#pragma once

#include <locale.h>

#include "util/str.h"

struct buffer {
	VEC_FIELDS(char); /* no NUL at the end */
	bool colour;	  /* without it, paint() does nothing */
	locale_t widths;  /* for wcwidth(); loaded at the first character that is not ASCII */
};

void buffer_grow(struct buffer *out, size_t more);
/* Give the text away, with a NUL after it, and leave @out empty. @len may be NULL. */
char *buffer_take(struct buffer *out, size_t *len);

void buffer_deinit(struct buffer *out);
DEFINE_SCOPED_STRUCT(buffer, buffer_deinit)

/* Lengthen @out by @len bytes, for the caller to fill. */
static inline char *buffer_extend(struct buffer *out, size_t len)
{
	if (out->room - out->n <= len)
		buffer_grow(out, len);
	out->n += len;
	return out->at + out->n - len;
}

static inline void put_bytes(struct buffer *out, const char *bytes, size_t len)
{
	memcpy(buffer_extend(out, len), bytes, len);
}

static inline void put(struct buffer *out, const char *text)
{
	put_bytes(out, text, strlen(text));
}

static inline void put_char(struct buffer *out, char c)
{
	*buffer_extend(out, 1) = c;
}

void put_repeated(struct buffer *out, char c, size_t times);
/* This is several times slower than the others, so keep it out of what every row prints. */
void put_fmt(struct buffer *out, const char *fmt, ...) printf_like(2, 3);

void put_u64(struct buffer *out, uint64_t value);
/* As %.*f would, with at most 18 decimals. */
void put_fixed(struct buffer *out, long double value, int decimals);
/* A whole number exactly, any other to 15 significant digits. */
void put_real(struct buffer *out, long double value);
/* 1.500000000 */
void put_seconds(struct buffer *out, uint64_t ns);
/* 2026-01-05T09:30:00.000Z */
void put_utc(struct buffer *out, uint64_t ns_since_1970);

/* The columns that a terminal needs for all that was put since out->n was @start. */
size_t width_since(struct buffer *out, size_t start);
/* Widen to @width columns all that was put since out->n was @start. */
void align_left(struct buffer *out, size_t start, size_t width);
void align_right(struct buffer *out, size_t start, size_t width);

enum colour {
	COLOUR_NONE,
	COLOUR_BOLD,
	COLOUR_DIM,
	COLOUR_RED,
	COLOUR_GREEN,
	COLOUR_YELLOW,
	COLOUR_MAGENTA,
	COLOUR_CYAN,
};

/* Colour all that was put since out->n was @start. */
void paint(struct buffer *out, size_t start, enum colour colour);

/* The digit grouping of the user's locale, which is read when a number first needs it. */
struct digit_grouping {
	bool wanted, known;
	char separator[8];
	char sizes[8]; /* as in struct lconv */
};

/* put_fixed() with the digits grouped. The decimal point is a dot in every locale. */
void put_grouped(struct buffer *out, struct digit_grouping *grouping, long double value,
		 int decimals);
