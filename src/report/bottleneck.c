// SPDX-License-Identifier: BSD-2-Clause
#include "report/bottleneck.h"

#include <math.h>

/*
 * One core type's values in one scope, those of earlier runs first. A metric that could not be
 * planned is among them, as NaN: unlike one that only got no count, another run would not help it.
 */
struct metric_values {
	VEC_FIELDS(const struct metric_value *);
};

DEFINE_SCOPED_STRUCT(metric_values, vec_deinit)

static void add_values(const struct scope *scope, const struct pmu *core,
		       struct metric_values *values)
{
	vec_for_each(metric, &scope->metrics)
		if ((!metric->why_not || metric->info->why_not) &&
		    str_equal(pmu_name(metric->info->pmu), pmu_name(core)))
			vec_push(values, metric);
}

static void add_earlier(const struct report *report, const struct scope *like,
			const struct pmu *core, struct metric_values *values)
{
	if (!report)
		return;
	add_earlier(report->earlier, like, core, values);
	vec_for_each(scope, &report->scopes)
		if (!scope->subject && !like->subject && str_equal(scope->place, like->place))
			add_values(scope, core, values);
}

static struct metric_values values_of(const struct report *report, const struct scope *scope,
				      const struct pmu *core)
{
	struct metric_values values = {};

	add_earlier(report->earlier, scope, core, &values);
	add_values(scope, core, &values);
	return values;
}

static const struct metric_value *value_named(const struct metric_values *values, const char *name)
{
	vec_for_each(metric, values)
		if (!strcasecmp((*metric)->info->name, name))
			return *metric;
	return NULL;
}

static enum threshold_state judge(const struct metric_values *values,
				  const struct metric_value *metric)
{
	const struct threshold *threshold = &metric->info->threshold;
	scoped_mem double *numbers = mem_new(threshold->names.n, double);

	for (size_t i = 0; i < threshold->names.n; i++) {
		const char *name = threshold->names.at[i];
		bool is_own = !strcasecmp(name, str_after(metric->info->name, "vendor:") ?:
							metric->info->name);
		const struct metric_value *other = is_own ? metric : value_named(values, name);

		numbers[i] = other ? other->value : NAN;
	}
	return threshold_judge(threshold, numbers);
}

enum threshold_state metric_threshold_state(const struct report *report,
					    const struct metric_value *metric)
{
	scoped(metric_values) struct metric_values values = {};

	if (!metric->info->threshold.expr.n || metric->why_not)
		return THRESHOLD_UNKNOWN;
	values = values_of(report, metric->scope, metric->info->pmu);
	return judge(&values, metric);
}

static double weight(const struct metric_value *node)
{
	return str_equal(node->info->name, "tma_retiring") ? -INFINITY : node->value;
}

static bool is_child(const struct metric_value *node, const struct metric_info *parent)
{
	return node->info->topdown_level == (parent ? parent->topdown_level + 1 : 1) &&
	       str_equal(node->info->parent, parent ? parent->name : NULL);
}

static bool awaits_children(const struct metric_values *values, const struct metric_info *parent)
{
	vec_for_each(node, values)
		if (is_child(*node, parent))
			return false;
	return parent->has_children;
}

/* If none is over, it gives one whose threshold depends on children that are yet to be measured. */
static const struct metric_value *worst_child(const struct metric_values *values,
					      const struct metric_info *parent)
{
	const struct metric_value *worst = NULL, *undecided = NULL;

	vec_for_each(each, values) {
		const struct metric_value *node = *each;
		enum threshold_state state;

		if (!is_child(node, parent) || node->why_not)
			continue;
		state = judge(values, node);
		if (state == THRESHOLD_OVER && (!worst || weight(node) > weight(worst)))
			worst = node;
		if (state == THRESHOLD_UNKNOWN && awaits_children(values, node->info))
			undecided = node;
	}
	return worst ?: undecided;
}

struct bottleneck bottleneck_find(const struct report *report, const struct scope *scope,
				  const struct pmu *core)
{
	scoped(metric_values) struct metric_values values = values_of(report, scope, core);
	struct bottleneck found = {};

	vec_for_each(node, &values)
		found.has_values |= is_child(*node, NULL) && !(*node)->why_not;
	for (const struct metric_value *node = worst_child(&values, NULL); node;
	     node = worst_child(&values, node->info)) {
		vec_push(&found.path, node);
		found.goes_deeper = awaits_children(&values, node->info);
	}
	return found;
}

void drop_bottleneck(struct bottleneck *bottleneck)
{
	vec_deinit(&bottleneck->path);
}
