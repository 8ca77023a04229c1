/* SPDX-License-Identifier: BSD-2-Clause */
/* names.h: the names of functions, as people write them, and the globs that choose them. */
#pragma once

#include "util/str.h"

/* One item of --function. */
struct pattern {
	char *file; /* NULL if it names none */
	char *glob;
};

struct patterns {
	VEC_FIELDS(struct pattern);
};

/* Append the items of @list. A comma or a colon within brackets is part of a name. */
must_check struct error *patterns_parse(const char *list, struct patterns *patterns);
void drop_patterns(struct patterns *patterns);

enum name_form {
	NAME_FULL,  /* geo::solve<int>(int, bool) const */
	NAME_SHORT, /* geo::solve<int> */
	NAME_BARE,  /* geo::solve */
};

/* A new string. A copy that the compiler made, such as solve.part.0, has the original's name. */
char *function_name(const char *symbol, enum name_form form);

/* Whether @glob is or matches @symbol, or any form of its name. */
bool function_matches(const char *glob, const char *symbol);

/* Without what marks it as such a copy, or as one version of a library's function. */
size_t symbol_length_without_suffix(const char *symbol);

/* Whether it is the rarely used part of a function, which is jumped to and never called. */
bool symbol_is_cold_part(const char *symbol);

/* What follows the last "::" of @name. */
const char *name_identifier(const char *name);
