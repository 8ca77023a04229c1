// SPDX-License-Identifier: BSD-2-Clause
#include "output/perf/list.h"

#include "output/doc/document.h"
#include "output/escape.h"
#include "output/perf/list_entries.h"
#include "pmu/event/syntax.h"
#include "util/lookup.h"

enum {
	TYPE_COLUMN = 53,
	TEXT_INDENT = 8,
	PAGE_WIDTH = 80,
};

#define PART(name) (1U << PART_##name)

/* What one word asks for. */
struct list_filter {
	const char *word;
	unsigned int parts;
	bool without_metrics, without_groups;
	const char *glob; /* NULL matches all */
};

static const struct list_filter list_words[] = {
	{ "hw", PART(HARDWARE) },
	{ "hardware", PART(HARDWARE) },
	{ "sw", PART(SOFTWARE) | PART(TOOL) },
	{ "software", PART(SOFTWARE) | PART(TOOL) },
	{ "cache", PART(CACHE) },
	{ "hwcache", PART(CACHE) },
	{ "tracepoint", PART(TRACEPOINT) },
	{ "pmu", PART(PMU) },
	{ "pfm", PART(LIBPFM) },
	{ "sdt", 0 }, /* hstat has none. */
	{ "metric", PART(METRIC), .without_groups = true },
	{ "metrics", PART(METRIC), .without_groups = true },
	{ "metricgroup", PART(METRIC), .without_metrics = true },
	{ "metricgroups", PART(METRIC), .without_metrics = true },
};

struct perf_list {
	const struct perf_list_options *options;
	enum perf_dialect dialect;
	const struct list_entries *entries;
};

struct list_printer {
	struct buffer *out;
	const struct perf_list_options *options;
	enum perf_dialect dialect;
	size_t nr_printed;
	const char *topic, *group; /* the last of each */
	struct lookup metrics;	   /* those printed without their groups */
};

static void put_description(const struct list_printer *printer, const struct list_entry *entry)
{
	if (!entry->description || printer->options->no_descriptions)
		return;

	scoped_mem char *text =
		entry->part == PART_METRIC ?
			str_dup(entry->description) :
			str_fmt("%s%s Unit: %s", entry->description,
				str_ends_with(entry->description, ".") ? "" : ".", entry->pmu);

	put_fmt(printer->out, "%*s", TEXT_INDENT, "[");
	put_wrapped(printer->out, text, TEXT_INDENT, PAGE_WIDTH);
	put(printer->out, "]\n");
}

static void put_event(struct list_printer *printer, const struct list_entry *entry)
{
	struct buffer *out = printer->out;
	size_t start;

	if (printer->options->names_only) {
		put_between(out, "", entry->alias ?: entry->name, " ");
		return;
	}
	if (entry->topic && !str_equal(entry->topic, printer->topic))
		put_between(out, "\n", entry->topic, ":\n");
	printer->topic = entry->topic;
	start = out->n;
	put_between(out, "  ", entry->name, "");
	if (entry->alias)
		put_between(out, " OR ", entry->alias, "");
	if (!entry->topic) {
		align_left(out, start, TYPE_COLUMN);
		put_between(out, "[", entry->type, "]");
	}
	put_char(out, '\n');
	put_description(printer, entry);
	if (printer->options->details && entry->encoding) {
		put_repeated(out, ' ', TEXT_INDENT);
		put_between(out, "", entry->encoding, "\n");
	}
}

static bool is_first_time(struct list_printer *printer, const char *metric)
{
	return lookup_add(&printer->metrics, metric, strlen(metric), printer->nr_printed) ==
	       printer->nr_printed;
}

static void put_metric(struct list_printer *printer, const struct list_filter *filter,
		       const struct list_entry *entry)
{
	bool new_group = !filter->without_groups && !str_equal(entry->topic, printer->group);
	bool names_only = printer->options->names_only;
	struct buffer *out = printer->out;

	if (!printer->group && !names_only)
		put(out, filter->without_groups	 ? "\nMetrics:\n\n" :
			 filter->without_metrics ? "\nMetric Groups:\n\n" :
						   "\nMetric Groups:\n");
	printer->group = entry->topic;
	if (new_group && names_only)
		put_between(out, "", entry->topic, " ");
	else if (new_group && filter->without_metrics)
		put_between(out, "", entry->topic, "\n");
	else if (new_group)
		put_between(out, "\n", entry->topic, ":\n");
	if (filter->without_metrics ||
	    ((names_only || filter->without_groups) && !is_first_time(printer, entry->name)))
		return;
	put_between(out, names_only ? "" : "  ", entry->name, names_only ? " " : "\n");
	if (!names_only)
		put_description(printer, entry);
}

/* A key to a line, as perf has it, since scripts read this with grep too. */
static void put_json_entry(const struct list_printer *printer, const struct list_entry *entry)
{
	bool metric = entry->part == PART_METRIC;
	const char *const fields[][2] = {
		{ "Unit", metric ? NULL : entry->pmu },
		{ metric ? "MetricGroup" : "Topic", entry->topic },
		{ metric ? "MetricName" : "EventName", entry->name },
		{ "EventAlias", entry->alias },
		{ "ScaleUnit", entry->scale_unit },
		{ "EventType", entry->type },
		{ "BriefDescription", entry->description },
		{ "Encoding", entry->encoding },
		{ "Unit", metric ? entry->pmu : NULL },
	};
	const char *before = printer->nr_printed ? ",\n{" : "{";

	for (size_t i = 0; i < ARRAY_SIZE(fields); i++) {
		if (!fields[i][1])
			continue;
		put_fmt(printer->out, "%s\n\t\"%s\": ", before, fields[i][0]);
		put_json_string(printer->out, fields[i][1]);
		before = ",";
	}
	put(printer->out, "\n}");
}

static bool fits(const char *glob, const char *text)
{
	return !glob || (text && syntax_glob_matches(glob, text));
}

static void put_matches(struct list_printer *printer, const struct list_entries *entries,
			const struct list_filter *filter)
{
	const char *glob = filter->glob;

	vec_for_each(entry, entries) {
		if (!(filter->parts & 1U << entry->part) ||
		    (entry->pmu && !fits(printer->options->pmu, entry->pmu)) ||
		    !(fits(glob, entry->name) || fits(glob, entry->alias) ||
		      fits(glob, entry->topic)))
			continue;
		if (printer->options->json)
			put_json_entry(printer, entry);
		else if (entry->part == PART_METRIC)
			put_metric(printer, filter, entry);
		else
			put_event(printer, entry);
		printer->nr_printed++;
	}
}

/* A word with a colon is a glob of tracepoints. Any other may stand anywhere in a name. */
static void put_word(struct list_printer *printer, const struct list_entries *entries,
		     const char *word)
{
	scoped_mem char *glob = str_fmt(strchr(word, ':') ? "%s" : "*%s*", word);
	struct list_filter filter = { .parts = ~(PART(SYNTAX) | PART(LIBPFM)), .glob = glob };

	for (size_t i = 0; i < ARRAY_SIZE(list_words); i++)
		if (str_equal(word, list_words[i].word))
			filter = list_words[i];
	if (printer->dialect == PERF_7_3 && filter.parts == PART(PMU))
		filter.parts |= PART(HARDWARE) | PART(CACHE) | PART(TOOL);
	put_matches(printer, entries, &filter);
}

static void put_list(struct buffer *out, const void *data)
{
	const struct perf_list *list = data;
	const struct perf_list_options *options = list->options;
	struct list_printer printer = { out, options, list->dialect };

	put(out, options->json ? "[\n" : "");
	if (!options->words)
		put_matches(&printer, list->entries, &(struct list_filter){ .parts = ~0U });
	for (char *const *word = options->words; word && *word; word++)
		put_word(&printer, list->entries, *word);
	if (options->json)
		put(out, printer.nr_printed ? "\n]\n" : "]\n");
	lookup_deinit(&printer.metrics);
}

struct error *output_perf_list(const struct output_options *output,
			       const struct perf_list_options *options,
			       const struct machine *machine, struct catalog *catalog,
			       const struct listing *listing)
{
	scoped(list_entries) struct list_entries entries = list_entries_of(
		&(struct list_source){ machine, catalog, listing, output->dialect,
				       .each_box = options->each_box || options->json,
				       .encodings = options->details || options->json });

	return output_document(output, "perf list", &(struct document){ put_list, put_list },
			       &(struct perf_list){ options, output->dialect, &entries });
}
