// SPDX-License-Identifier: BSD-2-Clause
/* --explain, -v and -vv: the plan. */
#include <inttypes.h>

#include "output/doc/attr.h"
#include "output/doc/document.h"
#include "output/doc/terminal.h"
#include "output/escape.h"
#include "output/json_writer.h"
#include "output/sink.h"
#include "plan/plan.h"

static const struct wording {
	const char *name, *text;
} supports[] = {
	[NO_SUCH_EVENT] = { "no-such-event", "its PMU does not have this event" },
	[NO_PMU] = { "no-pmu", "this machine has no PMU for it" },
};

/* "perf", "bpf-cpus" or "tool". The caller frees it. */
static char *source_name(const struct counter *counter)
{
	static const char *const names[NR_METHODS] = {
		[METHOD_PERF] = "perf",
		[METHOD_OFF_CPU] = "off-cpu",
		[METHOD_TOOL] = "tool",
	};

	return str_dup(names[counter->method]) ?: str_fmt("bpf-%s", counter->target->name);
}

static void json_put_source(struct buffer *out, const struct counter *counter)
{
	scoped_mem char *name = source_name(counter);

	json_put_string(out, "source", name);
}

/* Those that are opened for each task or cgroup, or with @each NULL the rest. */
static size_t count_descriptors(const struct plan *plan, const char *each)
{
	size_t sum = 0;

	vec_for_each(group, &plan->groups)
		if (str_equal(group_opened_for(plan, group), each))
			sum += group_descriptors(plan, group);
	return sum;
}

static void put_attr_value(struct buffer *out, const struct attr_field *field)
{
	put_fmt(out, field->hex ? "0x%" PRIx64 : "%" PRIu64, field->value);
}

static char *encoding_text(const struct counter *counter)
{
	scoped(attr_fields) struct attr_fields fields = attr_fields(&counter->attr);
	struct buffer text = {};

	if (!counter_is_perf_event(counter))
		return str_dup("measured by hstat");
	vec_for_each(field, &fields) {
		put_fmt(&text, "%s%s=", text.n ? " " : "", field->name);
		put_attr_value(&text, field);
	}
	if (counter->filter)
		put_fmt(&text, " filter='%s'", counter->filter);
	return buffer_take(&text, NULL);
}

static void add_counter(struct table *table, const struct counter *counter)
{
	scoped_mem char *encoding = encoding_text(counter);

	table_add(table, ALIGN_LEFT, "  %s%s", counter->label,
		  counter->role != ROLE_ROW ? " (no row)" : "");
	table_add(table, ALIGN_SPAN, "%s", encoding);
	table_end_row(table);
}

static void add_line(struct table *table, enum colour colour, const char *text)
{
	table_add(table, ALIGN_SPAN, "%s", text)->colour = colour;
	table_end_row(table);
}

static void add_group(struct table *table, const struct plan *plan, const struct group *group)
{
	const struct counter *leader = group_leader(plan, group);
	size_t descriptors = group_descriptors(plan, group);
	scoped_mem char *cpus = cpuset_format(leader->cpus);
	const char *each = group_opened_for(plan, group);
	scoped_mem char *source = source_name(leader);
	scoped_mem char *why = str_fmt("  why: %s", group->why ?: "");
	scoped_mem char *title = str_fmt(
		"Group %td: PMU %s, CPUs %s%s%s, source %s, %zu descriptor%s%s%s",
		group - plan->groups.at, leader->pmu->name, cpus, leader->cgroup ? ", cgroup " : "",
		leader->cgroup ?: "", source, descriptors, descriptors == 1 ? "" : "s",
		each ? " for each " : "", each ?: "");

	table_add_gap(table);
	add_line(table, COLOUR_BOLD, title);
	vec_for_each(member, &group->members)
		add_counter(table, &plan->counters.at[*member]);
	if (group->why)
		add_line(table, COLOUR_DIM, why);
}

static void add_heading(struct table *table, const char *text, bool *done)
{
	if (*done)
		return;
	*done = true;
	table_add_gap(table);
	add_line(table, COLOUR_BOLD, text);
}

static void add_unsupported(struct table *table, const struct plan *plan)
{
	bool headed = false;

	vec_for_each(counter, &plan->counters) {
		if (counter->support == SUPPORTED)
			continue;
		add_heading(table, "Not supported:", &headed);
		table_add(table, ALIGN_LEFT, "  %s", counter->label);
		add_line(table, COLOUR_NONE, supports[counter->support].text);
	}
}

static void add_metrics(struct table *table, const struct plan *plan)
{
	bool headed = false;

	vec_for_each(bound, &plan->metrics) {
		scoped(strings) struct strings names = {};
		scoped_mem char *operands = NULL;

		if (bound->over_pmus || (bound->kind != METRIC_REQUESTED && bound->operands.n < 2))
			continue;
		vec_for_each(operand, &bound->operands)
			strings_addf(&names, "%s", plan->counters.at[*operand].event->name);
		operands = strings_join(&names, ", ");
		add_heading(table, "Metrics:", &headed);
		table_add(table, ALIGN_LEFT, "  %s%s%s", bound->formula->name,
			  bound->pmu ? " on " : "", pmu_name(bound->pmu) ?: "");
		if (bound->why_not)
			table_add(table, ALIGN_SPAN, "no value: %s", bound->why_not);
		else
			table_add(table, ALIGN_SPAN, "from %s%s", operands,
				  bound->grouping == GROUPING_SPLIT ?
					  " (inexact: not in one group)" :
					  "");
		table_end_row(table);
	}
}

static void put_descriptors(struct buffer *out, const struct plan *plan)
{
	const char *each = NULL;
	size_t once = count_descriptors(plan, NULL);

	vec_for_each(group, &plan->groups)
		each = each ?: group_opened_for(plan, group);
	put(out, "Descriptors: ");
	if (once)
		put_fmt(out, "%zu%s", once, each ? ", and " : "");
	if (each)
		put_fmt(out, "%zu for each %s", count_descriptors(plan, each), each);
	put(out, once || each ? "\n" : "none\n");
}

/* A plan, with the options behind it that the command line does not show. */
struct explained {
	const struct plan *plan;
	const struct cpuset *pin; /* or NULL */
	const char *preset;
};

static void put_preset(struct buffer *out, const char *preset)
{
	if (preset)
		put_between(out, "HSTAT_OPTIONS: ", preset, "\n");
}

static void put_plan(struct buffer *out, const struct plan *plan)
{
	scoped_mem char *cpus = cpuset_format(plan->cpus);
	scoped(table) struct table table = {};

	put_fmt(out, "Target: %s, on CPUs %s\n", plan->target->description, cpus);
	put_descriptors(out, plan);
	vec_for_each(group, &plan->groups)
		add_group(&table, plan, group);
	add_unsupported(&table, plan);
	add_metrics(&table, plan);
	put_table(out, &table, "");
}

static void put_pin(struct buffer *out, const struct machine *machine, const struct cpuset *pin)
{
	scoped(strings) struct strings types = {};
	scoped_mem char *cpus = cpuset_format(pin), *names = NULL;

	cpuset_for_each(cpu, pin)
		strings_add_once(&types, "%s", machine_type_of(machine, cpu)->name);
	names = strings_join(&types, ", ");
	put_fmt(out, "Pin: CPUs %s (%s)\n", cpus, names);
}

static void put_text(struct buffer *out, const void *data)
{
	const struct explained *explained = data;
	const struct plan *plan = explained->plan;

	put_preset(out, explained->preset);
	if (explained->pin)
		put_pin(out, plan->machine, explained->pin);
	put_plan(out, plan);
	vec_for_each(notice, &plan->notices)
		put_between(out,
			    notice == plan->notices.at ? "\nWarning: " : "Warning: ", notice->text,
			    "\n");
}

static void put_json_index(struct buffer *out, const char *key, size_t index)
{
	if (index == NO_INDEX)
		json_put_null(out, key);
	else
		json_put_u64(out, key, index);
}

static void put_json_indexes(struct buffer *out, const char *key, const struct indexes *indexes)
{
	JSON_PUT_ARRAY(out, key, index, indexes, put_json_index(out, NULL, *index));
}

static void put_json_counter(struct buffer *out, const struct counter *counter)
{
	scoped(attr_fields) struct attr_fields fields = attr_fields(&counter->attr);

	json_begin_object(out, NULL);
	put_json_index(out, "id", counter->id);
	json_put_string(out, "event", counter->event->name);
	json_put_string(out, "label", counter->label);
	json_put_string(out, "pmu", pmu_name(counter->pmu));
	json_put_bool(out, "supported", counter->support == SUPPORTED);
	json_put_string(out, "reason", supports[counter->support].name);
	json_put_bool(out, "hidden", counter->role != ROLE_ROW);
	json_put_cpus(out, "cpus", counter->cpus);
	json_put_string(out, "charge", counter->target->name);
	json_put_string(out, "cgroup", counter->cgroup);
	json_put_string(out, "filter", counter->filter);
	json_put_source(out, counter);
	put_json_index(out, "group", counter->group);
	json_begin_object(out, "attr");
	vec_for_each(field, &fields)
		if (field->hex)
			json_put_hex(out, field->name, field->value);
		else
			json_put_u64(out, field->name, field->value);
	json_end_object(out);
	json_end_object(out);
}

static void put_json_group(struct buffer *out, const struct plan *plan, const struct group *group)
{
	const struct counter *leader = group_leader(plan, group);

	json_begin_object(out, NULL);
	json_put_string(out, "pmu", pmu_name(leader->pmu));
	json_put_cpus(out, "cpus", leader->cpus);
	json_put_source(out, leader);
	put_json_indexes(out, "members", &group->members);
	json_put_u64(out, "descriptors", group_descriptors(plan, group));
	json_put_string(out, "why", group->why);
	json_end_object(out);
}

static void put_json_metric(struct buffer *out, const struct bound_metric *bound)
{
	json_begin_object(out, NULL);
	json_put_string(out, "name", bound->formula->name);
	json_put_string(out, "pmu", pmu_name(bound->pmu));
	put_json_indexes(out, "operands", &bound->operands);
	json_put_bool(out, "requested", bound->kind == METRIC_REQUESTED);
	json_put_bool(out, "split", bound->grouping == GROUPING_SPLIT);
	json_put_string(out, "why_not", bound->why_not);
	json_end_object(out);
}

static void put_json(struct buffer *out, const void *data)
{
	const struct explained *explained = data;
	const struct plan *plan = explained->plan;

	json_begin_document(out, "explain");
	if (explained->preset)
		json_put_string(out, "hstat_options", explained->preset);
	json_put_string(out, "target", plan->target->name);
	json_put_cpus(out, "cpus", plan->cpus);
	if (explained->pin)
		json_put_cpus(out, "pin", explained->pin);
	JSON_PUT_ARRAY(out, "counters", counter, &plan->counters, put_json_counter(out, counter));
	JSON_PUT_ARRAY(out, "groups", group, &plan->groups, put_json_group(out, plan, group));
	JSON_PUT_ARRAY(out, "metrics", bound, &plan->metrics, put_json_metric(out, bound));
	json_begin_object(out, "descriptors");
	json_put_u64(out, "fixed", count_descriptors(plan, NULL));
	json_put_u64(out, "per_task", count_descriptors(plan, target_tasks.opened_for));
	json_put_u64(out, "per_cgroup", count_descriptors(plan, target_cgroups.opened_for));
	json_end_object(out);
	json_put_string(out, "fallback", plan->fallback);
	json_put_warnings(out, &plan->notices);
	json_end_document(out);
}

struct error *output_explain(const struct output_options *options, const struct plan *plan,
			     const struct cpuset *pin)
{
	return output_document(options, "--explain", &(struct document){ put_text, put_json },
			       &(struct explained){ plan, pin, options->preset });
}

static void put_attr(struct buffer *out, const struct counter *counter)
{
	scoped(attr_fields) struct attr_fields fields = attr_fields(&counter->attr);

	put_between(out, "\nperf_event_attr: ", counter->label, "\n");
	vec_for_each(field, &fields) {
		put_fmt(out, "  %-32s ", field->name);
		put_attr_value(out, field);
		put_char(out, '\n');
	}
}

void output_verbose(const struct output_options *options, const struct plan *plan)
{
	scoped(buffer) struct buffer text = {};

	if (!options->verbose || options->quiet)
		return;
	put_preset(&text, options->preset);
	put_plan(&text, plan);
	vec_for_each(counter, &plan->counters)
		if (options->verbose > 1 && counter->pmu && counter_is_perf_event(counter))
			put_attr(&text, counter);
	/* Diagnostics that cannot be shown are no reason to lose the counts. */
	error_free(sink_to_stderr(&text));
}
