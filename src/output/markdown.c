// SPDX-License-Identifier: BSD-2-Clause
/* --format=markdown: for a pull request or a CI job's summary. */
#include "output/doc/article.h"
#include "output/doc/markdown.h"

static void put_article(struct buffer *out, const struct article *article)
{
	markdown_heading(out, article->headline);
	if (article->subtitle)
		markdown_paragraph(out, article->subtitle);
	markdown_table(out, &article->verdicts);
	markdown_list(out, &article->warnings);
	vec_for_each(table, &article->tables)
		markdown_table(out, table);
	markdown_list(out, &article->legend);
}

static void put_report(const struct output_ctx *ctx)
{
	scoped(article) struct article article = { 0 };

	article_of_report(&article, ctx);
	put_article(ctx->out, &article);
}

static void put_comparison(struct buffer *out, const struct comparison *comparison,
			   const struct comparison_style *style)
{
	scoped(article) struct article article = { 0 };

	article_of_comparison(&article, comparison, style);
	put_article(out, &article);
}

const struct output_format markdown_format = {
	.name = "markdown",
	.put_report = put_report,
	.put_comparison = put_comparison,
	.on_stdout = true,
	.lists_waits = true,
	.draws_tables = true,
	.breakdown = BREAKDOWN_FULL,
};
