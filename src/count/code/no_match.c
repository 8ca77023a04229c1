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

static int nearest_first(const void *left, const void *right)
{
	const struct nearest *a = left, *b = right;

	return ORDER(a->distance, b->distance) ?: strcmp(a->name, b->name);
}

/* A name that lacks only its namespace, or has other parameters, is the best guess of all. */
static void suggest(const struct binary_list *binaries, const char *glob, struct strings *names)
{
	scoped_mem char *word = str_ndup(glob, strcspn(glob + 1, "(") + 1);
	VEC(struct nearest) guesses = {};

	vec_for_each(binary, binaries)
		vec_for_each(symbol, &(*binary)->debug->symbols) {
			scoped_mem char *bare = function_name(symbol->name, NAME_BARE);
			struct nearest guess = { word };

			nearest_offer(&guess, bare);
			nearest_offer(&guess, name_identifier(bare));
			if (!guess.name)
				continue;
			str_replace(&guess.name,
				    function_name(symbol->name,
						  str_equal(word, bare) ? NAME_FULL : NAME_BARE));
			vec_push(&guesses, guess);
		}
	vec_sort(&guesses, nearest_first);
	vec_for_each(guess, &guesses) {
		if (names->n < NR_SUGGESTIONS)
			strings_add_once(names, "%s", guess->name);
		free(guess->name);
	}
	vec_deinit(&guesses);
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
