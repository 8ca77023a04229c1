/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * article.h: a run or a comparison for someone who did not run it: the verdict first, then the
 * numbers, with the warnings inside it. Markdown and HTML draw it. All zero is empty.
 */
#pragma once

#include "output/doc/comparison.h"
#include "output/doc/table.h"
#include "output/format.h"

struct article {
	char *headline;
	char *subtitle; /* or NULL */
	struct table verdicts;
	struct strings warnings;
	VEC(struct table) tables;
	struct strings legend;
};

void article_of_report(struct article *article, const struct output_ctx *ctx);
void article_of_comparison(struct article *article, const struct comparison *comparison,
			   const struct comparison_style *style);
void drop_article(struct article *article);
