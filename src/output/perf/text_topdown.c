// SPDX-License-Identifier: BSD-2-Clause
/* --topdown in text: the tree, with the core types side by side, and bars on a terminal. */
#include <math.h>
#include <sys/param.h>

#include "output/doc/terminal.h"
#include "output/perf/text_row.h"

#define INDENT "   "

enum {
	MIN_BAR = 5,
	MAX_BAR = 25,
	COLUMN_ROOM = 13, /* that a core type takes without its bar */
};

static const char *const legends[] = {
	[QUALITY_ESTIMATED] = "inexact: its events were scaled, or not counted over the same time",
	[QUALITY_INCOMPLETE] = "incomplete: a warning says what is missing or wrong",
};

/* A node of the tree, as the first core type that has it describes it. */
struct topdown_node {
	const struct metric_info *info;
	enum colour colour; /* of its root */
};

struct topdown_tree {
	VEC(struct topdown_node) nodes; /* each before its children */
	VEC(const struct pmu *) pmus;	/* NULL stands for the whole machine */
	int bar_width;
	bool shown[ARRAY_SIZE(legends)]; /* by quality */
};

static enum colour root_colour(const char *name)
{
	static const struct {
		const char *name;
		enum colour colour;
	} roots[] = {
		{ "tma_retiring", COLOUR_GREEN },
		{ "tma_bad_speculation", COLOUR_RED },
		{ "tma_frontend_bound", COLOUR_YELLOW },
	};

	for (size_t i = 0; i < ARRAY_SIZE(roots); i++)
		if (str_equal(roots[i].name, name))
			return roots[i].colour;
	return COLOUR_CYAN;
}

static bool has_node(const struct topdown_tree *tree, const char *name)
{
	vec_for_each(node, &tree->nodes)
		if (str_equal(node->info->name, name))
			return true;
	return false;
}

static void add_subtree(struct topdown_tree *tree, const struct plan_info *plan,
			struct topdown_node node)
{
	if (!node.info->topdown_level || has_node(tree, node.info->name))
		return;
	vec_push(&tree->nodes, node);
	vec_for_each(info, &plan->metrics)
		if (str_equal(info->parent, node.info->name))
			add_subtree(tree, plan, (struct topdown_node){ info, node.colour });
}

static void add_pmu(struct topdown_tree *tree, const struct pmu *pmu)
{
	vec_for_each(known, &tree->pmus)
		if (*known == pmu)
			return;
	vec_push(&tree->pmus, pmu);
}

static int bar_width(const struct topdown_tree *tree, size_t columns)
{
	int names = 0, room;

	vec_for_each(node, &tree->nodes)
		names = MAX(names, (int)strlen(node->info->name) + 2 * node->info->topdown_level);
	room = ((int)columns - names - (int)strlen(INDENT)) / (int)(tree->pmus.n ?: 1) -
	       COLUMN_ROOM;
	return room < MIN_BAR ? 0 : MIN(room, MAX_BAR);
}

static struct topdown_tree tree_new(const struct output_ctx *ctx)
{
	const struct plan_info *plan = ctx->info;
	struct topdown_tree tree = {};

	/* The first pass adds the roots, and the second any node whose parent -M left out. */
	for (int roots = 1; roots >= 0; roots--) {
		vec_for_each(info, &plan->metrics) {
			if (!info->topdown_level || (roots && info->parent))
				continue;
			add_subtree(&tree, plan,
				    (struct topdown_node){ info, root_colour(info->name) });
			add_pmu(&tree, info->pmu);
		}
	}
	tree.bar_width = bar_width(&tree, ctx->columns);
	return tree;
}

static const struct metric_value *find_value(const struct scope *scope,
					     const struct topdown_node *node, const struct pmu *pmu)
{
	vec_for_each(metric, &scope->metrics)
		if (metric->info->pmu == pmu && !isnan(metric->value) &&
		    str_equal(metric->info->name, node->info->name))
			return metric;
	return NULL;
}

static void add_bar(struct table *table, const struct topdown_tree *tree, double percent,
		    enum colour colour)
{
	char bar[MAX_BAR + 1] = "";

	memset(bar, '#', lrint(fmin(fmax(percent, 0), 100) * tree->bar_width / 100));
	table_add(table, ALIGN_LEFT, "%-*s", tree->bar_width, bar)->colour = colour;
}

static void add_node(struct table *table, struct topdown_tree *tree, const struct scope *scope,
		     const struct topdown_node *node)
{
	table_add(table, ALIGN_LEFT, "%*s%s", 2 * (node->info->topdown_level - 1), "",
		  node->info->name);
	vec_for_each(pmu, &tree->pmus) {
		const struct metric_value *metric = find_value(scope, node, *pmu);

		if (metric)
			table_add(table, ALIGN_RIGHT, "%s%.1f %%", quality_sign(metric->quality),
				  metric->value);
		else
			table_add(table, ALIGN_RIGHT, "-");
		if (tree->bar_width)
			add_bar(table, tree, metric ? metric->value : 0, node->colour);
		if (metric)
			tree->shown[metric->quality] = true;
	}
	table_end_row(table);
}

static char *block_title(const struct report *report, const struct scope *scope)
{
	scoped_mem char *name = scope_title(scope);
	struct buffer title = {};

	if (report->kind == REPORT_INTERVAL) {
		put_seconds(&title, report->since_start_ns);
		put_char(&title, ' ');
	}
	put(&title, *name || title.n ? name : "Top-down");
	return buffer_take(&title, NULL);
}

static bool is_user_only(const struct scope *scope, const struct pmu *pmu)
{
	vec_for_each(metric, &scope->metrics)
		if (metric->info->pmu == pmu && metric->info->topdown_level &&
		    metric->info->user_only && !metric->why_not)
			return true;
	return false;
}

static void add_block(struct table *table, struct topdown_tree *tree, const struct report *report,
		      const struct scope *scope)
{
	scoped_mem char *title = block_title(report, scope);

	if (table->cells.n)
		table_add_gap(table);
	table_add(table, ALIGN_LEFT, "%s", title)->colour = COLOUR_BOLD;
	vec_for_each(pmu, &tree->pmus) {
		table_add(table, ALIGN_RIGHT, "%s%s", pmu_name(*pmu) ?: "all",
			  is_user_only(scope, *pmu) ? ":u" : "")
			->colour = COLOUR_BOLD;
		if (tree->bar_width)
			table_add(table, ALIGN_LEFT, "%s", "");
	}
	table_end_row(table);
	vec_for_each(node, &tree->nodes)
		add_node(table, tree, scope, node);
}

static bool has_topdown(const struct scope *scope)
{
	vec_for_each(metric, &scope->metrics)
		if (metric->info->topdown_level)
			return true;
	return false;
}

void text_topdown(const struct output_ctx *ctx)
{
	scoped(table) struct table table = {};
	struct topdown_tree tree = tree_new(ctx);

	vec_for_each(scope, &ctx->report->scopes)
		if (has_topdown(scope))
			add_block(&table, &tree, ctx->report, scope);
	put_table(ctx->out, &table, INDENT);
	for (size_t i = 0; i < ARRAY_SIZE(legends); i++)
		if (tree.shown[i] && legends[i])
			put_fmt(ctx->out, "\n" INDENT "%s %s\n", quality_sign(i), legends[i]);
	vec_deinit(&tree.nodes);
	vec_deinit(&tree.pmus);
}
