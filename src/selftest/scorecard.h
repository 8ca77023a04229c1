/* SPDX-License-Identifier: BSD-2-Clause */
/* scorecard.h: what the self-test found, and how a count is judged. Counts and prints nothing. */
#pragma once

#include "plan/notice.h"

/*
 * How far a count may be from the loop's, as a share of it. docs/self-test.md gives the reasons.
 * The faults that the test looks for lose or add tens of percent.
 */
#define EXACT_TOLERANCE 0.01
#define ESTIMATE_TOLERANCE 0.05

enum score_verdict {
	SCORE_OK,
	SCORE_MISMATCH,
	SCORE_SKIPPED,
};

/* One line of the scorecard. It owns its strings, but for the names of its check and event. */
struct score {
	const char *check;
	char *pmu;	   /* NULL for the total over core types, or for a whole check */
	const char *event; /* NULL if the whole check, or all of it on this PMU, was skipped */
	enum score_verdict verdict;
	char *why_skipped; /* NULL unless it was, and then there are no numbers */
	int64_t expected, counted;
	double tolerance;
};

/* All zero is empty. */
struct scorecard {
	VEC_FIELDS(struct score);
	struct notices notices; /* what hstat said while it counted */
	struct error *failure;	/* the first error that kept a check from running, or NULL */
};

/* What a report gave for one event, on one PMU or in total. */
struct observation {
	bool supported, has_value;
	double value;	 /* scaled, as hstat prints it */
	double raw;	 /* as the counter read */
	double coverage; /* the share of the time for which hstat says that it ran */
};

/* The line that a count is for, and what the loop did there. */
struct expectation {
	const char *check, *pmu, *event;
	int64_t count;
	bool multiplexed; /* on purpose */
};

/* Add a line for @seen, which leaves out the command's start. False if it had to be skipped. */
bool scorecard_judge(struct scorecard *scorecard, const struct expectation *expected,
		     const struct observation *seen);
/* Add a line that could not be checked. */
void scorecard_skip(struct scorecard *scorecard, const struct expectation *expected,
		    const char *why);

size_t scorecard_count(const struct scorecard *scorecard, enum score_verdict verdict);

enum self_test_result {
	SELF_TEST_PASSED,
	SELF_TEST_FAILED,
	SELF_TEST_INCONCLUSIVE, /* No mismatch, but an error, or nothing was checked. */
};

enum self_test_result scorecard_result(const struct scorecard *scorecard);

void scorecard_deinit(struct scorecard *scorecard);
DEFINE_SCOPED_STRUCT(scorecard, scorecard_deinit)
