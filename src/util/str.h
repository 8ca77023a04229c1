/* SPDX-License-Identifier: BSD-2-Clause */
/* str.h: strings and lists of them. Nothing here depends on the locale. */
#pragma once

#include <stdarg.h>
#include <string.h>

#include "util/error.h"
#include "util/vec.h"

/* Each returns a new string. */
char *str_dup(const char *text); /* NULL stays NULL */
char *str_ndup(const char *text, size_t len);
char *str_fmt(const char *fmt, ...) printf_like(1, 2);
char *str_vfmt(const char *fmt, va_list args) printf_like(1, 0);
/* Safe on a terminal: control characters and bytes that are not UTF-8 become \xNN. */
char *str_printable(const char *text); /* NULL stays NULL */
/* For quoting input in a message: no more than a line's worth, then "...". */
char *str_excerpt(const char *text);

/* str_fmt() of the calling function's own @fmt and the "..." after it. */
#define STR_FMT_ARGS(fmt)                           \
	({                                          \
		va_list args_;                      \
		va_start(args_, fmt);               \
		char *text_ = str_vfmt(fmt, args_); \
		va_end(args_);                      \
		text_;                              \
	})

/* Free *@var, and give it @text to own. */
void str_replace(char **var, char *text);

/* Either may be NULL. */
bool str_equal(const char *a, const char *b);
/* The rest of @text after @prefix, or NULL if it does not start so. */
const char *str_after(const char *text, const char *prefix);
bool str_ends_with(const char *text, const char *suffix);
/* The length of the name at the start of @text, as C and shells spell one; 0 if there is none. */
size_t str_name_length(const char *text);
/* Cut white space from both ends, in place. */
char *str_trim(char *text);

/* The whole of @text must be the number. Base 0 takes decimal and 0x, never octal. */
bool str_to_u64(const char *text, int base, uint64_t *ret);
bool str_to_int(const char *text, int min, int max, int *ret);
bool str_to_double(const char *text, double *ret); /* finite */

/* The first @n words of @line, which it cuts up. One that is absent or no number gives 0. */
void str_to_numbers(char *line, uint64_t *numbers, size_t n);

/* The length of the UTF-8 character at @text, or 0 if there is none. */
size_t utf8_decode(const char *text, uint32_t *code);
/* C0 and C1 controls, and the Unicode ones that break a line or reverse what follows. */
bool unicode_is_control(uint32_t code);

/* A list that owns its strings. All zero is empty. */
struct strings {
	VEC_FIELDS(char *);
};

void strings_addf(struct strings *list, const char *fmt, ...) printf_like(2, 3);
/* The same, unless the list has that text already: for warnings. */
void strings_add_once(struct strings *list, const char *fmt, ...) printf_like(2, 3);
/* Append the pieces of @text between each @separator, empty ones too. */
void strings_split(struct strings *list, const char *text, char separator);
char *strings_join(const struct strings *list, const char *separator);
bool strings_has(const struct strings *list, const char *text);
/* Where @text stands in the list, to which it is added if it is new. */
size_t strings_index(struct strings *list, const char *text);
void strings_deinit(struct strings *list);
DEFINE_SCOPED_STRUCT(strings, strings_deinit)

/* The best match so far for a misspelt word: offer it every name, then read @name. */
struct nearest {
	const char *word;
	char *name; /* the caller frees it; NULL if none is close */
	size_t distance;
};

void nearest_offer(struct nearest *nearest, const char *name);
