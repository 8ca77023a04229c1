// SPDX-License-Identifier: BSD-2-Clause
#include "count/code/functions.h"

#include <errno.h>

#include "bpf/functions.h"
#include "count/code/no_match.h"
#include "util/lookup.h"

struct search {
	struct binaries *binaries;
	struct functions *functions;
	const struct pattern *pattern;
	size_t nr_matches;
	const struct symbol *ifunc; /* one that matched, and whose pick is not known */
};

static bool function_starts_at(const struct function *function, struct location location)
{
	vec_for_each(start, &function->starts)
		if (start->binary == location.binary && start->address == location.address)
			return true;
	return false;
}

static struct function *function_for(struct search *search, const char *name, struct location start)
{
	vec_for_each(function, search->functions)
		if (str_equal(function->name, name) &&
		    (str_equal(function->file, search->pattern->file) ||
		     function->starts.at->binary == start.binary))
			return function;
	vec_push(search->functions,
		 (struct function){ str_dup(name), str_dup(search->pattern->file) });
	return &search->functions->at[search->functions->n - 1];
}

/* Go moves a stack that has to grow, and moves a goroutine to any thread. */
static struct error *refuse_go(const struct binary *binary)
{
	if (!binary_section(binary, ".go.buildinfo") && !binary_section(binary, ".note.go.buildid"))
		return NULL;
	return error_new(ENOTSUP, "count the whole program, or use Go's pprof",
			 "%s is written in Go, whose calls move between stacks and threads",
			 binary->name);
}

static struct error *add_match(struct search *search, struct binary *binary,
			       const struct symbol *symbol)
{
	scoped_mem char *name = function_name(symbol->name, NAME_FULL);
	struct location start = { binary, binary_resolve(binary, symbol) };
	struct function *function = function_for(search, name, start);

	search->nr_matches++;
	if (!function_starts_at(function, start))
		vec_push(&function->starts, start);
	if (search->functions->n <= MAX_FUNCTIONS)
		return NULL;

	scoped_mem char *shown = str_excerpt(search->pattern->glob);

	return error_new(E2BIG, "narrow the glob, or count in several runs",
			 "with '%s' there are more than %d functions", shown, MAX_FUNCTIONS);
}

static bool has_wildcard(const struct pattern *pattern)
{
	return strpbrk(pattern->glob, "*?[");
}

/* A wildcard passes over the bare labels that the C runtime's start-up code has. */
static bool is_candidate(const struct search *search, const struct binary *binary,
			 const struct symbol *symbol)
{
	return !symbol_is_cold_part(symbol->name) &&
	       (symbol->size || !has_wildcard(search->pattern) ||
		binary_unwind_range(binary, symbol->address).size);
}

/* Of several names for one address, such as malloc and __libc_malloc, the shortest gets the row. */
static struct error *search_binary(struct search *search, struct binary *binary)
{
	const struct symbols *symbols = &debug_info_of(binary, &search->binaries->libs)->symbols;
	const struct symbol *best = NULL;

	vec_for_each(symbol, symbols) {
		if (best && best->address != symbol->address)
			TRY(add_match(search, binary, take_ptr(&best)));
		if (!is_candidate(search, binary, symbol) ||
		    !function_matches(search->pattern->glob, symbol->name))
			continue;
		if (symbol->is_ifunc && !binary_resolve(binary, symbol))
			search->ifunc = symbol;
		else if (!best || strlen(symbol->name) < strlen(best->name))
			best = symbol;
	}
	return best ? add_match(search, binary, best) : NULL;
}

static struct error *search_list(struct search *search, const struct binary_list *list)
{
	vec_for_each(binary, list) {
		TRY(refuse_go(*binary));
		TRY(search_binary(search, *binary));
	}
	return NULL;
}

/* glibc keeps an old memcpy beside the one that it picks, and no program of today calls that. */
static struct error *refuse_ifunc(const struct search *search)
{
	if (!search->ifunc || (search->nr_matches && has_wildcard(search->pattern)))
		return NULL;

	scoped_mem char *name = function_name(search->ifunc->name, NAME_SHORT);

	return error_hint(
		error_new(
			ENOTSUP, NULL,
			"%s has no code of its own: one of several versions is picked at the start (IFUNC)",
			name),
		"name its versions, as in '*%s?*', which takes the file's debug symbols", name);
}

/* Without a file, the libraries are searched only if the program has no match. */
static struct error *add_pattern(struct binaries *binaries, const struct pattern *pattern,
				 struct functions *functions)
{
	struct search search = { binaries, functions, pattern };
	scoped(binary_list) struct binary_list named = {};
	const struct binary_list *first = pattern->file ? &named : &binaries->programs;

	if (pattern->file)
		TRY(binaries_find(binaries, pattern->file, &named));
	else if (binaries->no_program)
		return take_ptr(&binaries->no_program);
	TRY(search_list(&search, first));
	if (!pattern->file && !search.nr_matches && !search.ifunc)
		TRY(search_list(&search, &binaries->all));
	TRY(refuse_ifunc(&search));
	return search.nr_matches ? NULL :
				   no_match(pattern, first, pattern->file ? first : &binaries->all);
}

/* For counting the places in one binary where the functions were inlined. */
struct inlining {
	struct binary *binary;
	struct functions *functions;
	struct lookup by_symbol, by_identifier;
};

static size_t look_up(const struct lookup *map, const char *name)
{
	return lookup_get(map, name, strlen(name));
}

/* What was inlined into the function itself is counted with it. */
static void note_inlined(void *context, const struct inlined *inlined)
{
	struct inlining *inlining = context;
	size_t index = inlined->symbol ? look_up(&inlining->by_symbol, inlined->symbol) :
					 look_up(&inlining->by_identifier, inlined->identifier);

	if (index == NO_INDEX)
		return;

	struct function *function = &inlining->functions->at[index];
	const struct symbol *host = debug_info_symbol_at(inlining->binary->debug, inlined->address);
	scoped_mem char *name = host ? function_name(host->name, NAME_FULL) : NULL;

	function->nr_inlined +=
		host && !str_equal(name, function->name) &&
		!function_starts_at(function, (struct location){ inlining->binary, host->address });
}

static void count_inlined(struct functions *functions, struct binary *binary)
{
	struct inlining inlining = { binary, functions };

	if (!binary->debug)
		return;
	vec_for_each(symbol, &binary->debug->symbols)
		for (size_t i = 0; i < functions->n; i++) {
			if (!function_starts_at(&functions->at[i],
						(struct location){ binary, symbol->address }))
				continue;

			scoped_mem char *name = function_name(symbol->name, NAME_BARE);
			const char *identifier = name_identifier(name);

			lookup_add(&inlining.by_symbol, symbol->name,
				   symbol_length_without_suffix(symbol->name), i);
			lookup_add(&inlining.by_identifier, identifier, strlen(identifier), i);
		}
	if (inlining.by_symbol.root)
		debug_info_each_inlined(binary->debug, note_inlined, &inlining);
	lookup_deinit(&inlining.by_symbol);
	lookup_deinit(&inlining.by_identifier);
}

/* Namesakes from different files keep the file in their names. */
static void tell_apart(struct functions *functions)
{
	bool clashes[MAX_FUNCTIONS] = {};

	for (size_t i = 0; i < functions->n; i++)
		for (size_t other = 0; other < functions->n; other++)
			clashes[i] |= other != i &&
				      str_equal(functions->at[i].name, functions->at[other].name);
	vec_for_each(function, functions)
		if (clashes[function - functions->at] && function->file)
			str_replace(&function->name,
				    str_fmt("%s:%s", function->file, function->name));
}

static int by_name(const void *a, const void *b)
{
	return strcmp(((const struct function *)a)->name, ((const struct function *)b)->name);
}

struct error *functions_find(struct binaries *binaries, const char *list,
			     struct functions *functions)
{
	scoped(patterns) struct patterns patterns = {};

	TRY(patterns_parse(list, &patterns));
	vec_for_each(pattern, &patterns) {
		size_t first = functions->n;

		TRY(add_pattern(binaries, pattern, functions));
		qsort(functions->at + first, functions->n - first, sizeof(*functions->at), by_name);
	}
	vec_for_each(binary, &binaries->all)
		count_inlined(functions, *binary);
	tell_apart(functions);
	return NULL;
}

void functions_deinit(struct functions *functions)
{
	vec_for_each(function, functions) {
		free(function->name);
		free(function->file);
		vec_deinit(&function->starts);
	}
	vec_deinit(functions);
}
