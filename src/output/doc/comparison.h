/* SPDX-License-Identifier: BSD-2-Clause */
/* comparison.h: a comparison as text, JSON or CSV. Does no statistics. */
#pragma once

#include "compare/comparison.h"
#include "output/buffer.h"

struct comparison_style {
	bool big_num;
	bool metrics_only;
	bool totals_only;
};

/* The sides, a table for each pair, and the gates. Warnings are left to the caller. */
void put_comparison_text(struct buffer *out, const struct comparison *comparison,
			 const struct comparison_style *style);
void put_comparison_json(struct buffer *out, const struct comparison *comparison,
			 const struct comparison_style *style);
void put_comparison_csv(struct buffer *out, const struct comparison *comparison,
			const struct comparison_style *style);
