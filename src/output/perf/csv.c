// SPDX-License-Identifier: BSD-2-Clause
/* -x: [time] [id [CPUs]] count unit event [cgroup] [noise] running-ns running-% ratio ratio-text */
#include <math.h>

#include "output/escape.h"
#include "output/perf/metric_columns.h"
#include "output/perf/row.h"

static void end_field(const struct page *page)
{
	put(page->out, page->options->separator);
}

static void put_name(const struct page *page, const char *name)
{
	put_unquoted_field(page->out, name, page->options->separator);
}

static void put_name_field(const struct page *page, const char *name)
{
	put_name(page, name);
	end_field(page);
}

static bool has_summary_field(const struct page *page)
{
	const struct output_options *options = page->options;

	return options->summary && !options->no_csv_summary &&
	       (options->intervals || !options->metric_only);
}

/* The fields before the count. */
static void put_start(const struct page *page, const struct scope *scope, int nr_cpus)
{
	const struct subject *owner = row_owner(page, scope);
	char place[PLACE_NAME_SIZE];

	if (page->report->kind == REPORT_INTERVAL) {
		put_seconds(page->out, page->report->since_start_ns);
		end_field(page);
	} else if (has_summary_field(page)) {
		put(page->out, "summary");
		end_field(page);
	}
	if (owner) {
		put_name(page, *owner->name ? owner->name : "?");
		put_char(page->out, '-');
		put_u64(page->out, owner->id);
	}
	if (rows_have_owners(page))
		end_field(page);
	if (page->request->level == TOPO_MACHINE)
		return;
	place_name(scope->level, &scope->place, place);
	put(page->out, place);
	end_field(page);
	if (rows_have_cpus(page)) {
		put_u64(page->out, nr_cpus);
		end_field(page);
	}
}

static void put_timing(const struct page *page, const struct count *count)
{
	if (rows_have_noise(page)) {
		put_fixed(page->out, count->noise, 2);
		put_char(page->out, '%');
		end_field(page);
	}
	put_u64(page->out, count->running_ns);
	end_field(page);
	put_fixed(page->out, floorl(row_running_percent(count)), 2);
	end_field(page);
}

static void put_empty_fields(const struct page *page, int fields)
{
	while (fields--)
		end_field(page);
}

/* The title of the default metrics has its times early, and itself as the ratio's text. */
static void put_heading(const struct page *page, const struct line *line)
{
	end_field(page);
	put_timing(page, line->count);
	put_empty_fields(page, 3 + rows_have_cgroups(page));
	put_name(page, line->label);
}

/* The fields between the id and the ratio. */
static void put_count(const struct page *page, const struct line *line)
{
	const struct count *count = line->count;
	struct buffer *out = page->out;

	if (row_mark(count))
		put(out, row_mark(count));
	else
		put_fixed(out, count->value, count->fractional ? 2 : 0);
	end_field(page);
	put_name_field(page, count->unit);
	/* Scripts look for cpu/event=1,umask=2/ as they typed it, and chose a separator to suit. */
	if (count->event->renamed)
		put_name(page, line->label);
	else
		put_printable(out, line->label);
	end_field(page);
	if (rows_have_cgroups(page))
		put_name_field(page, row_cgroup(count->scope));
	put_timing(page, count);
}

static void put_line(const struct page *page, const struct line *line)
{
	bool first = !line->heading;

	put_start(page, line->count->scope, line->count->nr_cpus);
	(line->heading ? put_heading : put_count)(page, line);
	vec_for_each(metric, &line->metrics) {
		if (!row_shows(page, *metric))
			continue;

		scoped(ratio) struct ratio ratio = row_ratio(line, *metric);

		/* A further ratio has a row of its own, and stays in the ratio's column. */
		if (!first) {
			put_char(page->out, '\n');
			put_start(page, line->count->scope, line->count->nr_cpus);
			put_empty_fields(page, 5 + rows_have_cgroups(page) + rows_have_noise(page));
		}
		first = false;
		put_fixed(page->out, ratio.value, ratio.decimals);
		end_field(page);
		put_name(page, ratio.text);
	}
	if (first)
		end_field(page);
	put_char(page->out, '\n');
}

static void put_titles(const struct page *page, const struct grid *grid)
{
	const char *const leading[] = {
		page->options->intervals ? "time" : NULL,
		page->request->selection.per_thread ? "comm-pid" :
		rows_have_owners(page)		    ? "prog" :
						      NULL,
		level_name(page->request->level),
		rows_have_cpus(page) ? "cpus" : NULL,
		rows_have_cgroups(page) ? "cgroup" : NULL,
	};

	for (size_t i = 0; i < ARRAY_SIZE(leading); i++)
		if (leading[i])
			put_name_field(page, leading[i]);
	vec_for_each(title, &grid->titles)
		put_name_field(page, *title);
	put_char(page->out, '\n');
}

static void put_cell(const struct page *page, const struct metric_value *metric)
{
	scoped(ratio) struct ratio ratio = ratio_of(metric->formula, metric->value);

	put_fixed(page->out, ratio.value, ratio.decimals);
	/* No field has the coverage here. After the number, a mark leaves awk and strtod() right.
	 */
	put_name(page, metric_mark(metric));
}

static void put_grid(const struct page *page)
{
	scoped(grid) struct grid grid = grid_new(page, true);

	if (page->titles)
		put_titles(page, &grid);
	section_for_each(section, page->report)
	{
		put_start(page, section.scope, grid_fill(&grid, &section));
		if (rows_have_cgroups(page))
			put_name_field(page, row_cgroup(section.scope));
		for (size_t i = 0; i < grid.titles.n; i++) {
			if (grid.cells[i])
				put_cell(page, grid.cells[i]);
			end_field(page);
		}
		put_char(page->out, '\n');
	}
}

void perf_csv_report(const struct page *page)
{
	if (page->options->metric_only) {
		put_grid(page);
		return;
	}
	vec_for_each(line, &page->report->lines)
		put_line(page, line);
}
