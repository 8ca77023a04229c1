// SPDX-License-Identifier: BSD-2-Clause
#include "output/perf/text_row.h"

#include <sys/param.h>

#include "output/escape.h"
#include "report/names.h"

enum {
	TIME_WIDTH = 16,
	COMM_WIDTH = 16,
	TID_WIDTH = 7,
	CPUS_WIDTH = 4,
	MIN_UNIT_WIDTH = 4,
	EVENT_WIDTH = 32,
	RATIO_WIDTH = 38,
	RATIO_VALUE_WIDTH = 8,
	NOISE_WIDTH = 6,
	/* Of a ratio on a line of its own. As in perf 6.12, it is not quite under the others. */
	RATIO_INDENT = 49,
	RATIO_INDENT_PER_CPU = 8, /* more */
	HEADING_WIDTH_7_3 = 21,
};

static const size_t place_widths[] = {
	[TOPO_NODE] = 6,   [TOPO_SOCKET] = 6, [TOPO_DIE] = 12, [TOPO_CLUSTER] = 20,
	[TOPO_CACHE] = 22, [TOPO_CORE] = 18,  [TOPO_CPU] = 6,  [TOPO_CORE_TYPE] = 9,
};

/* Above which percentages a ratio turns yellow, magenta and red. The last row is for all others. */
static const struct alarm {
	const char *event;
	double above[3];
} alarms[] = {
	{ "stalled-cycles-frontend", { 10, 30, 50 } },
	{ "stalled-cycles-backend", { 20, 50, 75 } },
	{ NULL, { 5, 10, 20 } },
};

size_t text_unit_width(const struct plan_info *info)
{
	size_t width = MIN_UNIT_WIDTH;

	vec_for_each(counter, &info->counters)
		if (counter->has_row)
			width = MAX(width, strlen(counter->unit));
	return width;
}

static void put_subject(struct buffer *out, const struct subject *subject)
{
	scoped_mem char *title = subject_title(subject);
	size_t start = out->n;

	put_printable(out, title);
	align_right(out, start, COMM_WIDTH);
	put_char(out, subject->target->id_key ? '-' : ' ');
	start = out->n;
	if (subject->target->id_key)
		put_u64(out, subject->id);
	align_left(out, start, TID_WIDTH);
	put_char(out, ' ');
}

void put_row_start(const struct output_ctx *ctx, const struct scope *scope, int nr_cpus)
{
	const struct subject *subject = row_subject(ctx, scope);
	struct buffer *out = ctx->out;
	size_t start = out->n;

	if (ctx->report->kind == REPORT_INTERVAL) {
		put_seconds(out, ctx->report->since_start_ns);
		align_right(out, start, TIME_WIDTH);
		put_char(out, ' ');
	}
	if (subject)
		put_subject(out, subject);
	else if (rows_have_subjects(ctx))
		put_repeated(out, ' ', COMM_WIDTH + TID_WIDTH + 2);
	if (ctx->info->level == TOPO_MACHINE)
		return;
	put_left(out, row_place(scope), place_widths[scope->level ?: ctx->info->level]);
	put_char(out, ' ');
	if (rows_have_cpus(ctx)) {
		start = out->n;
		put_u64(out, nr_cpus);
		align_right(out, start, CPUS_WIDTH);
		put_char(out, ' ');
	}
}

void put_row_start_titles(const struct output_ctx *ctx)
{
	enum topo_level level = ctx->info->level;

	if (ctx->report->kind == REPORT_INTERVAL)
		put_fmt(ctx->out, "#%*s ", TIME_WIDTH - 1, "time");
	if (ctx->info->per_task)
		put_fmt(ctx->out, "%*s-%-*s ", COMM_WIDTH, "comm", TID_WIDTH, "pid");
	else if (rows_have_subjects(ctx))
		put_fmt(ctx->out, "%*s-%-*s ", COMM_WIDTH, "prog", TID_WIDTH, "id");
	if (level != TOPO_MACHINE)
		put_fmt(ctx->out, "%-*s ", (int)place_widths[level], level_name(level));
	if (rows_have_cpus(ctx))
		put_fmt(ctx->out, "%s ", cpus_title(ctx));
}

static enum colour alarm_colour(const struct metric_info *info, double percent)
{
	static const enum colour colours[] = { COLOUR_YELLOW, COLOUR_MAGENTA, COLOUR_RED };
	const struct alarm *alarm = alarms;
	enum colour colour = COLOUR_NONE;

	while (alarm->event && !str_equal(alarm->event, info->first_operand))
		alarm++;
	for (size_t i = 0; i < ARRAY_SIZE(colours) && percent > alarm->above[i]; i++)
		colour = colours[i];
	return colour;
}

void put_ratio_value(struct buffer *out, const struct metric_info *info, const struct ratio *ratio)
{
	size_t start = out->n;

	put_fixed(out, ratio->value, ratio->decimals);
	put(out, ratio->sign);
	if (ratio->verdict)
		paint(out, start, str_equal(ratio->verdict, "good") ? COLOUR_GREEN : COLOUR_RED);
	else if (metric_is_percentage(info))
		paint(out, start, alarm_colour(info, ratio->value));
}

void put_mark(struct buffer *out, const char *space, const char *mark)
{
	size_t start = out->n;

	if (!*mark)
		return;
	put(out, space);
	put(out, mark);
	paint(out, start, COLOUR_YELLOW);
}

static void put_ratio(const struct output_ctx *ctx, const struct perf_row *row,
		      const struct metric_value *metric)
{
	scoped(ratio) struct ratio ratio = row_ratio(ctx, row, metric);
	struct buffer *out = ctx->out;
	size_t start;

	put(out, " # ");
	start = out->n;
	put_ratio_value(out, metric->info, &ratio);
	align_right(out, start, RATIO_VALUE_WIDTH);
	put_char(out, ' ');
	put_printable(out, ratio.text);
	/* A built-in ratio follows its event, whose name has the modifier. */
	if (metric->info->user_only && (metric->info->kind == METRIC_REQUESTED || row->heading))
		put(out, ":u");
	put_mark(out, " ", metric_mark(metric));
}

static void put_count(const struct output_ctx *ctx, const struct perf_row *row, size_t unit_width)
{
	const struct count *count = row->count;
	struct buffer *out = ctx->out;
	size_t start = out->n;

	if (row_mark(count))
		put(out, row_mark(count));
	else
		put_grouped(out, ctx->grouping, count->value, count->fractional ? 2 : 0);
	align_right(out, start, COUNT_WIDTH);
	put_char(out, ' ');
	put_left(out, count->unit, unit_width);
	put_char(out, ' ');
	put_left(out, row->label, EVENT_WIDTH);
	if (ctx->info->has_cgroups) {
		put_char(out, ' ');
		put_left(out, row_cgroup(count->scope), CGROUP_WIDTH);
	}
}

static void put_heading(const struct output_ctx *ctx, const char *title)
{
	struct buffer *out = ctx->out;
	size_t start = out->n;

	put_printable(out, title);
	align_right(out, start, speaks_7_3(ctx) ? HEADING_WIDTH_7_3 : EVENT_WIDTH + 1);
	if (!speaks_7_3(ctx))
		align_left(out, start, RATIO_INDENT);
}

static void put_marks(const struct output_ctx *ctx, const struct perf_row *row)
{
	const struct count *count = row->count;
	struct buffer *out = ctx->out;
	size_t start;

	if (report_is_repeated(ctx->report) && count->noise > 0) {
		put(out, "  ( +-");
		start = out->n;
		put_fixed(out, count->noise, 2);
		align_right(out, start, NOISE_WIDTH);
		put(out, "% )");
	}
	if (count->running_ns < count->enabled_ns) {
		put(out, "  (");
		put_fixed(out, row_running_percent(count), 2);
		put(out, "%)");
	}
	/* The percentage above already marks an estimate, and a missing value needs no mark. */
	if (!row->heading && count_has_value(count) &&
	    (count->quality == QUALITY_INCOMPLETE || count->running_ns >= count->enabled_ns))
		put_mark(out, "  ", quality_mark(count->quality));
}

void put_row(const struct output_ctx *ctx, const struct perf_row *row, size_t unit_width)
{
	size_t indent =
		(speaks_7_3(ctx) ? COUNT_WIDTH + unit_width + EVENT_WIDTH + 2 : RATIO_INDENT) +
		(ctx->info->level == TOPO_CPU ? RATIO_INDENT_PER_CPU : 0);
	const struct count *count = row->count;
	struct buffer *out = ctx->out;
	size_t ratio_start;

	put_row_start(ctx, count->scope, count->nr_cpus);
	if (row->heading)
		put_heading(ctx, row->label);
	else
		put_count(ctx, row, unit_width);
	ratio_start = out->n;
	vec_for_each(metric, &row->metrics) {
		if (!row_shows(ctx, PERF_TEXT, *metric))
			continue;
		if (out->n > ratio_start) {
			put_char(out, '\n');
			put_row_start(ctx, count->scope, count->nr_cpus);
			put_repeated(out, ' ', indent);
			ratio_start = out->n;
		}
		put_ratio(ctx, row, *metric);
	}
	align_left(out, ratio_start, RATIO_WIDTH);
	put_marks(ctx, row);
	put_char(out, '\n');
}

void put_target(struct buffer *out, const struct output_ctx *ctx)
{
	const struct plan_info *info = ctx->info;
	char *const *command = ctx->options->command;

	if (info->target == &target_progs) {
		put(out, "'BPF program(s) ");
		put_printable(out, info->progs);
	} else if (info->target == &target_tasks) {
		put_fmt(out, "%s id '%s", info->pids ? "process" : "thread",
			info->pids ?: info->tids);
		if (info->pids && info->tids)
			put_fmt(out, "' and thread id '%s", info->tids);
	} else if (info->target == &target_command && command) {
		for (char *const *word = command; *word; word++) {
			put_char(out, word == command ? '\'' : ' ');
			put_printable(out, *word);
		}
	} else if (info->cpus) {
		put(out, "'CPU(s) ");
		put_printable(out, info->cpus);
	} else {
		put(out, "'system wide");
	}
	put_char(out, '\'');
}
