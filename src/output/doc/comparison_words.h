/* SPDX-License-Identifier: BSD-2-Clause */
/* comparison_words.h: a comparison's numbers and outcomes in words, for every format. */
#pragma once

#include "compare/comparison.h"

int mean_decimals(const struct summary *s, enum series_kind kind);

/* Either may be empty. */
struct change_text {
	char *value, *interval;
};

static inline void drop_change_text(struct change_text *text)
{
	free(text->value);
	free(text->interval);
}

/* A change from 0 has no percentage, so it is given as a difference. */
struct change_text describe_change(const struct change *change, bool percent_wanted);
/* "within noise", or NULL. */
const char *noise_note(const struct change *change);
/* "not supported". NULL is accepted. */
const char *why_no_value(const struct series_stats *stats);

/* Their released names, as in "within-noise" and "no-reference". */
const char *finding_name(enum finding finding);
const char *outcome_name(enum outcome outcome);

/* The caller frees each of these. */
/* "elapsed (seconds)", "cpu_core/ipc"; with @scoped, "ipc of web on CPU2". */
char *series_title(const struct series *series, bool scoped);
/* Why a gate has its outcome: "work changed by +10.0% [+9.1%, +10.9%]". */
char *verdict_text(const struct comparison *comparison, const struct verdict *verdict);
/* The whole outcome in a line: that of the gates if there are any, or else what changed. */
char *comparison_headline(const struct comparison *comparison);
