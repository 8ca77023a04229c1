// SPDX-License-Identifier: BSD-2-Clause
#include "count/code/no_match.h"

#include <errno.h>
#include <fnmatch.h>

#define NR_SUGGESTIONS 3

struct inlined_search {
	const char *glob;
	const struct debug_info *debug;
	const struct symbol *host; /* of the first match */
};

static void find_host(void *context, const struct inlined *inlined)
{
	struct inlined_search *search = context;

	if (!search->host &&
	    (inlined->symbol ? function_matches(search->glob, inlined->symbol) :
			       !fnmatch(name_identifier(search->glob), inlined->identifier, 0) &&
				       strcmp(name_identifier(search->glob), "*") != 0))
		search->host = debug_info_symbol_at(search->debug, inlined->address);
}

/* A name that lacks only its namespace or its parameters is the best guess of all. */
static void suggest(const struct binary_list *binaries, const char *glob, struct strings *names)
{
	scoped_mem char *word = str_ndup(glob, strcspn(glob + 1, "(") + 1);
	scoped(strings) struct strings near = {};

	vec_for_each(binary, binaries)
		vec_for_each(symbol, &(*binary)->debug->symbols) {
			scoped_mem char *bare = function_name(symbol->name, NAME_BARE);
			struct nearest whole = { word }, last = { word };

			nearest_offer(&whole, bare);
			nearest_offer(&last, name_identifier(bare));
			if (str_equal(word, bare))
				str_replace(&bare, function_name(symbol->name, NAME_FULL));
			/* The distance goes first, as one byte, so that the text sorts by it. */
			if (whole.name || last.name)
				strings_addf(&near, "%c%s",
					     '0' + (int)(last.name ? last : whole).distance, bare);
			free(whole.name);
			free(last.name);
		}
	for (char distance = '0'; distance <= '9'; distance++)
		vec_for_each(name, &near)
			if (**name == distance && names->n < NR_SUGGESTIONS)
				strings_add_once(names, "%s", *name + 1);
}

struct error *no_match(const struct pattern *pattern, const struct binary_list *meant,
		       const struct binary_list *searched)
{
	scoped_mem char *glob = str_excerpt(pattern->glob);
	scoped(strings) struct strings names = {};
	const char *advice = NULL;
	bool has_dwarf = false;
	struct error *err;

	if (!meant->n)
		return error_new(ENOENT, "name its file: FILE:GLOB", "there is no function '%s'",
				 glob);
	vec_for_each(binary, meant) {
		struct inlined_search search = { pattern->glob, (*binary)->debug };

		has_dwarf |= debug_info_each_inlined(search.debug, find_host, &search);
		if (!search.host)
			continue;

		scoped_mem char *host = function_name(search.host->name, NAME_SHORT);

		return error_hint(
			error_new(ENOENT, NULL,
				  "'%s' was inlined, and has no code of its own in %s", glob,
				  (*binary)->name),
			"count a caller, such as %s, or build it with the attribute noinline",
			host);
	}

	const struct binary *binary = meant->at[0];

	if (binary->debug->is_stripped) {
		err = error_new(ENOENT, NULL, "%s is stripped, and exports no function '%s'",
				binary->name, glob);
		advice =
			pattern->file ?
				"install its debug symbols, or build it without stripping" :
				"install its debug symbols, or name the file that has the function: FILE:GLOB";
	} else {
		err = error_new(ENOENT, NULL, "%s has no function '%s'", binary->name, glob);
		advice = has_dwarf ?
				 "nm -C lists its functions; for another file, write FILE:GLOB" :
				 "if it was inlined, a build with -g would show that";
	}
	suggest(meant, pattern->glob, &names);
	if (!names.n && searched != meant)
		suggest(searched, pattern->glob, &names);

	scoped_mem char *list = strings_join(&names, ", ");

	if (!names.n)
		return error_hint(err, "%s", advice);
	return error_hint(err, "did you mean %s?%s%s", list,
			  binary->debug->is_stripped ? " If not, " : "",
			  binary->debug->is_stripped ? advice : "");
}
