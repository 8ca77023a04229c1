// SPDX-License-Identifier: BSD-2-Clause
/* Text, laid out as perf does it. What hstat adds is in text_footer.c and text_topdown.c. */
#include <math.h>
#include <sys/param.h>

#include "output/escape.h"
#include "output/perf/metric_columns.h"
#include "output/perf/text_row.h"
#include "util/clock.h"

enum {
	CELL_WIDTH = 20,
	SECONDS_WIDTH = 18,
	PERCENT_PER_MARK = 5, /* in --table's bars */
	MAX_MARKS = 50,
	NS_DECIMALS = 9,
};

static void put_ids(struct buffer *out, const struct pids *ids)
{
	vec_for_each(id, ids)
		put_fmt(out, "%s%d", id == ids->at ? "" : ",", *id);
}

static void put_target(const struct page *page)
{
	const struct request *request = page->request;
	const struct target *target = page->plan->target;
	char *const *command = page->options->command;
	struct buffer *out = page->out;

	if (target == &target_progs) {
		put(out, "'BPF program(s) ");
		put_printable(out, request->selection.progs);
	} else if (target == &target_tasks) {
		put(out, request->selection.pids.n ? "process id '" : "thread id '");
		put_ids(out, request->selection.pids.n ? &request->selection.pids :
							 &request->selection.tids);
		if (request->selection.pids.n && request->selection.tids.n) {
			put(out, "' and thread id '");
			put_ids(out, &request->selection.tids);
		}
	} else if (target == &target_command && command) {
		for (char *const *word = command; *word; word++) {
			put_char(out, word == command ? '\'' : ' ');
			put_printable(out, *word);
		}
	} else if (request->cpus) {
		put(out, "'CPU(s) ");
		put_printable(out, request->cpus);
	} else {
		put(out, "'system wide");
	}
	put_char(out, '\'');
}

static void put_header(const struct page *page)
{
	put(page->out, "\n Performance counter stats for ");
	put_target(page);
	if (is_repeated(page->report))
		put_fmt(page->out, " (%zu runs)", page->report->run_elapsed_ns.n);
	put(page->out, ":\n\n");
}

static void put_rows(const struct page *page)
{
	size_t unit_width = text_unit_width(page->plan);

	if (page->titles && page->report->kind == REPORT_INTERVAL) {
		put_row_start_titles(page);
		put_fmt(page->out, "%*s %*s events\n", COUNT_WIDTH, "counts", (int)unit_width,
			"unit");
	}
	vec_for_each(line, &page->report->lines)
		put_row(page, line, unit_width);
}

static void end_cell(struct buffer *out, size_t start, const char *title)
{
	align_right(out, start, MAX(CELL_WIDTH, text_width(title, strlen(title)) + 1));
	put_char(out, ' ');
}

static void put_grid_cgroup(const struct page *page, const char *name)
{
	size_t start = page->out->n;

	if (!rows_have_cgroups(page))
		return;
	put_printable(page->out, name);
	align_left(page->out, start, CGROUP_WIDTH);
	put_char(page->out, ' ');
}

static void put_grid_titles(const struct page *page, const struct grid *grid)
{
	put_row_start_titles(page);
	put_grid_cgroup(page, "cgroup");
	vec_for_each(title, &grid->titles) {
		size_t start = page->out->n;

		put_printable(page->out, *title);
		end_cell(page->out, start, *title);
	}
	put_char(page->out, '\n');
}

static void put_cell(struct buffer *out, const struct metric_value *metric)
{
	scoped(ratio) struct ratio ratio = ratio_of(metric->formula, metric->value);

	put_mark(out, "", metric_mark(metric));
	put(out, metric->quality == QUALITY_EXACT ? "" : " ");
	put_ratio_value(out, metric->formula, &ratio);
}

static void put_grid(const struct page *page, struct grid *grid)
{
	if (page->titles || page->report->kind != REPORT_INTERVAL)
		put_grid_titles(page, grid);
	section_for_each(section, page->report)
	{
		put_row_start(page, section.scope, grid_fill(grid, &section));
		put_grid_cgroup(page, row_cgroup(section.scope));
		for (size_t i = 0; i < grid->titles.n; i++) {
			size_t start = page->out->n;

			if (grid->cells[i])
				put_cell(page->out, grid->cells[i]);
			end_cell(page->out, start, grid->titles.at[i]);
		}
		put_char(page->out, '\n');
	}
}

/* Many CPUs or intervals are better seen a line each, but several core types would not fit one. */
static bool wants_tree(const struct page *page)
{
	return page->request->topdown_level && page->request->level < TOPO_CORE &&
	       (page->report->kind != REPORT_INTERVAL || machine_is_hybrid(page->plan->machine));
}

static void put_metrics(const struct page *page)
{
	bool tree = wants_tree(page);
	scoped(grid) struct grid grid = grid_new(page, !tree);

	if (!tree || grid.titles.n)
		put_grid(page, &grid);
	if (tree && (grid.titles.n || page->report->kind != REPORT_TOTAL))
		put_char(page->out, '\n');
	if (tree)
		text_topdown(page);
}

static double seconds(double ns)
{
	return ns / NS_PER_S;
}

static void put_time(struct buffer *out, uint64_t ns, const char *what)
{
	size_t start = out->n;

	put_seconds(out, ns);
	align_right(out, start, SECONDS_WIDTH);
	put(out, " seconds ");
	put(out, what);
	put_char(out, '\n');
}

static void put_run_table(const struct page *page, double mean, int decimals)
{
	scoped_mem char *sample = str_fmt("%.*f", decimals, mean);
	int indent = MAX(SECONDS_WIDTH - (int)strlen(sample), 1);

	put_fmt(page->out, "%*s# Table of individual measurements:\n", indent, "");
	vec_for_each(ns, &page->report->run_elapsed_ns) {
		double run = seconds(*ns),
		       marks = fabs(100 * (run - mean) / run) / PERCENT_PER_MARK;

		put_fmt(page->out, "%*.*f (%+.*f) ", SECONDS_WIDTH, decimals, run, decimals,
			run - mean);
		put_repeated(page->out, '#', 1 + (size_t)fmin(marks, MAX_MARKS));
		put_char(page->out, '\n');
	}
	put_fmt(page->out, "\n%*s# Final result:\n", indent, "");
}

static void put_mean_time(const struct page *page)
{
	double mean = seconds(page->report->elapsed_ns);
	double error = seconds(page->report->elapsed_error_ns);
	/* Two digits more than the first that is uncertain. */
	int decimals = fmin(2 + fmax(ceil(-log10(error)), 0), NS_DECIMALS);

	if (page->options->table)
		put_run_table(page, mean, decimals);
	put_fmt(page->out, "%*.*f +- %.*f seconds time elapsed", SECONDS_WIDTH, decimals, mean,
		decimals, error);
	if (error > 0)
		put_fmt(page->out, "  ( +-%6.2f%% )", 100 * error / mean);
	put_char(page->out, '\n');
}

static void put_times(const struct page *page)
{
	const struct report *report = page->report;
	struct buffer *out = page->out;

	if (!page->request->no_defaults || report->lines.n)
		put_char(out, '\n');
	if (is_repeated(report))
		put_mean_time(page);
	else
		put_time(out, report->elapsed_ns, "time elapsed");
	put_char(out, '\n');
	if (!is_repeated(report) && page->plan->target == &target_command) {
		put_time(out, report->user_ns, "user");
		put_time(out, report->system_ns, "sys");
		put(out, "\n\n");
	}
}

void text_report(const struct page *page)
{
	if (page->report->kind == REPORT_TOTAL)
		put_header(page);
	if (page->options->metric_only)
		put_metrics(page);
	else
		put_rows(page);
	if (page->report->kind == REPORT_INTERVAL) {
		text_notes(page);
		return;
	}
	text_footer(page);
	put_times(page);
}
