// SPDX-License-Identifier: BSD-2-Clause
/* Faults that a user's definitions have on any machine, found when their file is loaded. */
#include <errno.h>

#include "pmu/metric/file.h"

#define VISITING (-1)

struct checker {
	const struct metric_table *table;
	/*
	 * For each name, at the index of its first definition: 0 before its visit, VISITING during
	 * it, and afterwards the length of its longest chain of references.
	 */
	int *depths;
	int depth;
};

static struct error *visit(struct checker *c, const struct definition *first);

static struct error *no_such_constant(const struct definition *def, const struct expr_term *term,
				      const char *name)
{
	scoped(strings) struct strings names = {};
	scoped_mem char *shown = str_excerpt(name), *known = NULL;

	for (size_t i = 0; i < NR_CONSTANTS; i++)
		strings_addf(&names, "#%s", machine_constants[i].name);
	known = strings_join(&names, ", ");
	return error_hint(error_new(EINVAL, NULL, "%s: column %u: no constant #%s", def->location,
				    term->span.start, shown),
			  "the constants are %s", known);
}

static struct error *too_deep(const struct definition *def)
{
	return error_new(E2BIG, NULL, "%s: metrics refer to one another more than %d deep",
			 def->location, REFERENCE_LIMIT);
}

/* Raises @depth to that of the metric that @term names, if it names one. */
static struct error *check_word(struct checker *c, const struct definition *def,
				const struct expr_term *term, int *depth)
{
	scoped_mem char *word = term_text(term, def->text);
	const struct definition *other = metric_table_find(c->table, word);
	const int *others;

	if (def->author == AUTHOR_INTEL) {
		if (term->op == OP_NAME && !definition_alias(def, word))
			return definition_no_alias(def, term);
		return NULL;
	}
	if (term->op == OP_CONSTANT)
		return constant_find(word) ? NULL : no_such_constant(def, term, word);
	if (!other)
		return NULL;
	others = &c->depths[other - c->table->at];
	if (*others == VISITING)
		return error_hint(error_new(ELOOP, NULL, "%s: column %u: it refers to itself%s%s",
					    def->location, term->span.start + 1,
					    strcasecmp(def->name, word) ? " through " : "",
					    strcasecmp(def->name, word) ? word : ""),
				  "if an event of that name is meant, write '%s'", word);
	TRY(visit(c, other));
	if (*others > *depth)
		*depth = *others;
	return NULL;
}

static struct error *check_text(struct checker *c, const struct definition *def, int *depth)
{
	scoped(expr) struct expr expr = {};

	TRY(error_prefix(expr_parse(def->text, definition_dialect(def), &expr), "%s",
			 def->location));
	/* In perf's format, an unknown name only leaves the metric without a value. */
	if (def->author == AUTHOR_KERNEL)
		return NULL;
	vec_for_each(term, &expr)
		if (term->op == OP_NAME || term->op == OP_CONSTANT)
			TRY(check_word(c, def, term, depth));
	return NULL;
}

static struct error *visit(struct checker *c, const struct definition *first)
{
	int *own = &c->depths[first - c->table->at], below = 0;

	if (*own)
		return NULL;
	if (++c->depth > REFERENCE_LIMIT)
		return too_deep(first);
	*own = VISITING;
	for (const struct definition *def = metric_table_find(c->table, first->name); def;
	     def = metric_table_next(c->table, def))
		TRY(check_text(c, def, &below));
	*own = below + 1;
	c->depth--;
	return *own > REFERENCE_LIMIT ? too_deep(first) : NULL;
}

struct error *metric_table_check(const struct metric_table *table)
{
	scoped_mem int *depths = mem_new(table->n, int);
	struct checker c = { .table = table, .depths = depths };

	vec_for_each(def, table)
		TRY(visit(&c, metric_table_find(table, def->name)));
	return NULL;
}
