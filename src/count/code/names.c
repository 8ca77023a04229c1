// SPDX-License-Identifier: BSD-2-Clause
#include "count/code/names.h"

#include <errno.h>
#include <fnmatch.h>

/* Otherwise its header declares basename() again, in a way that glibc's does not allow. */
#define HAVE_DECL_BASENAME 1
#ifdef HAVE_LIBIBERTY_DEMANGLE_H
#include <libiberty/demangle.h>
#else
#include <demangle.h>
#endif

/* What compilers append to the copies that they make of a function, and linkers to its versions. */
static const char *const suffixes[] = {
	".cold",  ".constprop.", ".isra.",	 ".llvm.",   ".localalias",
	".part.", ".lto_priv.",	 ".specialized", ".__uniq.", "@",
};

/* The length of the operator's name at @text, if it has a comma or a bracket that is not closed. */
static size_t odd_operator(const char *text)
{
	const char *sign = str_after(text, "operator");
	size_t length = !sign ? 0 : *sign == ',' ? 1 : strspn(sign, "<>=-");

	return length ? sign + length - text : 0;
}

/* The first @wanted outside all brackets, or the end of @text. "::" is not a colon. */
static const char *find_outside_brackets(const char *text, char wanted)
{
	for (int depth = 0; *text; text++) {
		if (odd_operator(text))
			text += odd_operator(text) - 1;
		else if (str_after(text, "::"))
			text++;
		else if (*text == wanted && !depth)
			break;
		else if (strchr("(<[{", *text))
			depth++;
		else if (strchr(")>]}", *text) && depth)
			depth--;
	}
	return text;
}

static char *trimmed(const char *start, const char *end)
{
	scoped_mem char *copy = str_ndup(start, end - start);

	return str_dup(str_trim(copy));
}

struct error *patterns_parse(const char *list, struct patterns *patterns)
{
	for (const char *start = list, *end;; start = end + 1) {
		end = find_outside_brackets(start, ',');

		scoped_mem char *item = trimmed(start, end);
		const char *colon = find_outside_brackets(item, ':');
		struct pattern *pattern = vec_add(patterns);

		pattern->file = *colon ? trimmed(item, colon) : NULL;
		pattern->glob = *colon ? trimmed(colon + 1, strchr(colon, '\0')) : str_dup(item);
		if (!*pattern->glob || (pattern->file && !*pattern->file)) {
			scoped_mem char *shown = str_excerpt(list);

			return error_new(EINVAL, "write it as in --function 'solve,libm:pow*'",
					 "'%s' has an empty name", shown);
		}
		if (!*end)
			return NULL;
	}
}

void drop_patterns(struct patterns *patterns)
{
	vec_for_each(pattern, patterns) {
		free(pattern->file);
		free(pattern->glob);
	}
	vec_deinit(patterns);
}

/* Drop template arguments and ABI tags. Rust's <Type as Trait> follows no name, and stays. */
static void drop_arguments(char *name)
{
	char *to = name;
	int depth = 0;

	for (const char *from = name; *from; from++) {
		size_t kept = depth ? 0 : odd_operator(from);

		if (kept) {
			to = (char *)memmove(to, from, kept) + kept;
			from += kept - 1;
		} else if ((*from == '<' && (depth || (to > name && to[-1] != ':'))) ||
			   str_after(from, "[abi:") || (*from == '[' && depth)) {
			depth++;
		} else if (depth) {
			depth -= *from == '>' || *from == ']';
		} else {
			*to++ = *from;
		}
	}
	*to = '\0';
}

size_t symbol_length_without_suffix(const char *symbol)
{
	const char *end = symbol;

	/* Rust's older mangling writes "::" as "..". */
	while (*end && *(end += 1 + strcspn(end + 1, ".@")))
		for (size_t i = 0; i < ARRAY_SIZE(suffixes); i++)
			if (end[-1] != '.' && str_after(end, suffixes[i]))
				return end - symbol;
	return end - symbol;
}

char *function_name(const char *symbol, enum name_form form)
{
	scoped_mem char *original = str_ndup(symbol, symbol_length_without_suffix(symbol));
	int options = DMGL_ANSI | (form == NAME_FULL ? DMGL_PARAMS | DMGL_RET_DROP : 0);
	char *name;

	/* Rust's older mangling is valid C++ too, so Rust goes first. */
	name = rust_demangle(original, options) ?: cplus_demangle_v3(original, options);
	if (name && form == NAME_BARE)
		drop_arguments(name);
	return name ?: take_ptr(&original);
}

static bool glob_matches(const char *glob, const char *name)
{
	return str_equal(glob, name) || !fnmatch(glob, name, 0);
}

static bool form_matches(const char *glob, const char *symbol, enum name_form form)
{
	scoped_mem char *name = function_name(symbol, form);

	return glob_matches(glob, name);
}

/*
 * Parameters are matched only if the glob has some, or *Matrix* would take in every function that
 * is given one. For the same reason, a mangled name is matched only by a glob that looks mangled.
 */
bool function_matches(const char *glob, const char *symbol)
{
	bool is_mangled = str_after(symbol, "_Z") || str_after(symbol, "_R");

	if ((!is_mangled || *glob == '_') && glob_matches(glob, symbol))
		return true;
	if (strchr(glob, '(') && form_matches(glob, symbol, NAME_FULL))
		return true;

	scoped_mem char *name = function_name(symbol, NAME_SHORT);

	if (glob_matches(glob, name))
		return true;
	drop_arguments(name);
	return glob_matches(glob, name);
}

bool symbol_is_cold_part(const char *symbol)
{
	const char *suffix = strstr(symbol, ".cold");

	return suffix && suffix > symbol && suffix[-1] != '.' && strchr(".", suffix[5]);
}

const char *name_identifier(const char *name)
{
	for (const char *colons; (colons = strstr(name, "::"));)
		name = colons + 2;
	return name;
}
