// SPDX-License-Identifier: BSD-2-Clause
#include "output/doc/article.h"

#include "output/doc/comparison_tables.h"
#include "output/doc/comparison_words.h"
#include "output/doc/report_tables.h"
#include "output/perf/text_row.h"
#include "util/clock.h"

#define VERDICT_TITLES "outcome|gate|why"

static enum quality worst_quality(const struct report *report)
{
	enum quality worst = QUALITY_EXACT;

	vec_for_each(count, &report->totals)
		worst = quality_worst(worst, count->quality);
	vec_for_each(metric, &report->metrics)
		if (!metric->why_not || metric->info->kind == METRIC_REQUESTED)
			worst = quality_worst(worst, metric->quality);
	/* What is missing may have no row to carry the mark. */
	vec_for_each(notice, &report->notices)
		if (notice_effect(notice->code) == QUALITY_INCOMPLETE)
			return QUALITY_INCOMPLETE;
	return worst;
}

static char *report_headline(const struct output_ctx *ctx)
{
	static const char *const words[] = {
		[QUALITY_EXACT] = "Every number is exact",
		[QUALITY_ESTIMATED] = "Some numbers are estimates",
		[QUALITY_INCOMPLETE] = "Some numbers are missing or incomplete",
	};
	const struct report *report = ctx->report;

	if (ctx->judged)
		return comparison_headline(ctx->judged);
	if (report->kind == REPORT_INTERVAL)
		return str_fmt("At %.3f s: %s", (double)report->since_start_ns / NS_PER_S,
			       words[worst_quality(report)]);
	if (report->has_exit_status && report->exit_status)
		return str_fmt("The command failed with status %d", report->exit_status);
	return str_dup(words[worst_quality(report)]);
}

/* The article takes the table over. */
static void add_table(struct article *article, const struct table *table)
{
	scoped_mem char *legend = table_legend(table);

	if (*legend)
		strings_add_once(&article->legend, "In the tables: %s", legend);
	vec_push(&article->tables, *table);
}

void article_of_report(struct article *article, const struct output_ctx *ctx)
{
	struct report_tables tables = { 0 };
	struct table waits = { 0 };

	report_tables_fill(&tables, ctx);
	if (ctx->report->nr_waits)
		table_titles(&waits, ">long wait|kind|thread|CPU|PMU");
	waits_table_fill(&waits, ctx->report);
	add_table(article, &tables.subjects);
	add_table(article, &tables.events);
	add_table(article, &waits);
	article->subtitle = tables.title;
	article->headline = report_headline(ctx);
	if (ctx->judged) {
		table_titles(&article->verdicts, VERDICT_TITLES);
		add_verdicts(&article->verdicts, ctx->judged);
	}
	vec_for_each(notice, &ctx->report->notices)
		strings_add_once(&article->warnings, "%s", notice->text);
	vec_for_each(caveat, ctx->caveats)
		strings_add_once(&article->warnings, "%s", *caveat);
}

void article_of_comparison(struct article *article, const struct comparison *comparison,
			   const struct comparison_style *style)
{
	struct comparison_tables tables = { 0 };

	table_titles(&tables.sides, "side|what ran");
	if (comparison->verdicts.n)
		table_titles(&tables.verdicts, VERDICT_TITLES);
	comparison_tables_fill(&tables, comparison, style);
	article->headline = comparison_headline(comparison);
	article->verdicts = tables.verdicts;
	article->legend = tables.legend;
	vec_for_each(warning, &comparison->warnings)
		vec_push(&article->warnings, str_dup(*warning));
	vec_for_each(table, &tables.results)
		vec_push(&article->tables, *table);
	vec_push(&article->tables, tables.sides);
	vec_deinit(&tables.results);
}

void drop_article(struct article *article)
{
	free(article->headline);
	free(article->subtitle);
	table_deinit(&article->verdicts);
	strings_deinit(&article->warnings);
	vec_for_each(table, &article->tables)
		table_deinit(table);
	vec_deinit(&article->tables);
	strings_deinit(&article->legend);
}
