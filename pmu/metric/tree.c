// SPDX-License-Identifier: BSD-2-Clause
#include "pmu/metric/tree.h"

#include <math.h>

#include "pmu/metric/kernel.h"

#define USUAL_PERCENT 10

/* For a vendor that gives no thresholds. These are what Intel uses for most of its big cores. */
static const struct {
	const char *node;
	int percent;
} default_thresholds[] = {
	{ "tma_retiring", 70 },	       { "tma_bad_speculation", 15 },
	{ "tma_frontend_bound", 15 },  { "tma_backend_bound", 20 },
	{ "tma_smt_contention", 20 },  { "tma_light_operations", 60 },
	{ "tma_fetch_bandwidth", 20 }, { "tma_memory_bound", 20 },
	{ "tma_resource_bound", 20 },
};

static void add_children(const struct library *library, const struct library_core *core,
			 const struct metric_table *table, const char *parent,
			 struct strings *names)
{
	vec_for_each(def, table)
		if (def->level && str_equal(def->parent, parent) &&
		    library_applies(library, core, def))
			strings_add_once(names, "%s", def->name);
}

void tree_children(const struct library *library, const struct library_core *core,
		   const char *parent, struct strings *names)
{
	add_children(library, core, &library->user, parent, names);
	add_children(library, core, &library->builtin, parent, names);
	add_children(library, core, &core->vendor, parent, names);
}

static uint32_t add_term(struct threshold *threshold, struct expr_term term)
{
	vec_push(&threshold->expr, term);
	return threshold->expr.n - 1;
}

/* The kernel's thresholds are over the values before their ScaleUnit. */
static uint32_t add_metric(struct threshold *threshold, const struct metric_table *table,
			   const char *written)
{
	const char *name = kernel_node_name(written);
	const struct definition *def = metric_table_find(table, name);
	struct expr_term ratio = { .op = OP_DIVIDE };

	strings_addf(&threshold->names, "%s", def ? def->name : name);
	ratio.args[0] = add_term(threshold,
				 (struct expr_term){ OP_OPERAND, .index = threshold->names.n - 1 });
	ratio.args[1] = add_term(
		threshold,
		(struct expr_term){ OP_NUMBER, .number = def ? definition_scale(def) : 1 });
	return add_term(threshold, ratio);
}

void threshold_bind(const struct definition *def, const struct metric_table *table,
		    struct threshold *threshold)
{
	scoped(expr) struct expr parsed = {};
	scoped_mem uint32_t *bound = NULL;
	struct error *err;

	if (!def->threshold)
		return;
	/* The metric is of use without a threshold that hstat cannot read. */
	err = expr_parse(def->threshold, definition_dialect(def), &parsed);
	parsed.n = err ? 0 : parsed.n;
	error_free(err);
	bound = mem_new(parsed.n, uint32_t);
	for (size_t i = 0; i < parsed.n; i++) {
		struct expr_term term = parsed.at[i];
		scoped_mem char *name =
			term.op == OP_NAME ? term_text(&term, def->threshold) : NULL;

		for (int arg = 0; arg < op_arity(term.op); arg++)
			term.args[arg] = bound[term.args[arg]];
		if (!op_arity(term.op) && term.op != OP_NUMBER)
			term = (struct expr_term){ OP_NUMBER, .number = NAN };
		bound[i] = name ? add_metric(threshold, table, name) : add_term(threshold, term);
	}
}

static void bind_default(const char *node, struct threshold *threshold)
{
	struct expr_term over = { .op = OP_GREATER };
	int percent = USUAL_PERCENT;

	for (size_t i = 0; i < ARRAY_SIZE(default_thresholds); i++)
		if (str_equal(node, default_thresholds[i].node))
			percent = default_thresholds[i].percent;
	over.args[0] = add_metric(threshold, &(struct metric_table){}, node);
	over.args[1] = add_term(threshold, (struct expr_term){ OP_NUMBER, .number = percent });
	add_term(threshold, over);
}

void tree_describe(const struct library *library, const struct library_core *core,
		   struct formula_binding *binding)
{
	struct formula *formula = &binding->formula;
	const struct definition *vendors = metric_table_find(&core->vendor, formula->name);
	scoped(strings) struct strings children = {};

	/* A built-in node has the vendor's threshold and sentence too. */
	if (vendors && !formula->threshold.expr.n)
		threshold_bind(vendors, &core->vendor, &formula->threshold);
	if (!formula->threshold.expr.n)
		bind_default(formula->name, &formula->threshold);
	if (vendors && vendors->description)
		formula->meaning = vendors->description;
	else if (binding->def)
		formula->meaning = binding->def->description;
	tree_children(library, core, formula->name, &children);
	formula->has_children = children.n;
	formula->is_searched = true;
}
