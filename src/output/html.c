// SPDX-License-Identifier: BSD-2-Clause
/* --format=html: one page, with charts, that needs no other file. */
#include "output/doc/article.h"
#include "output/html/page.h"
#include "output/html/runs.h"
#include "output/html/timeline.h"
#include "output/html/topdown.h"

static void put_article(struct buffer *out, const struct article *article)
{
	html_element(out, "h1", article->headline);
	if (article->subtitle)
		html_element(out, "p", article->subtitle);
	html_table(out, &article->verdicts);
	html_list(out, &article->warnings);
	vec_for_each(table, &article->tables)
		html_table(out, table);
	html_list(out, &article->legend);
}

/* Intervals only feed the charts, which the summary after them draws. */
static void put_report(const struct output_ctx *ctx)
{
	scoped(article) struct article article = { 0 };

	if (ctx->report->kind == REPORT_INTERVAL) {
		timeline_add(ctx->timeline, ctx->report);
		return;
	}
	article_of_report(&article, ctx);
	html_begin(ctx->out, article.headline);
	put_article(ctx->out, &article);
	html_timeline(ctx->out, ctx->timeline);
	html_topdown(ctx->out, ctx->report);
}

static void put_comparison(struct buffer *out, const struct comparison *comparison,
			   const struct comparison_style *style)
{
	scoped(article) struct article article = { 0 };

	article_of_comparison(&article, comparison, style);
	html_begin(out, article.headline);
	put_article(out, &article);
	html_runs(out, comparison, style);
}

const struct output_format html_format = {
	.name = "html",
	.put_report = put_report,
	.put_comparison = put_comparison,
	.on_stdout = true,
	.lists_waits = true,
	.draws_tables = true,
	.breakdown = BREAKDOWN_FULL,
	.is_one_page = true,
};
