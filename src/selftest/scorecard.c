// SPDX-License-Identifier: BSD-2-Clause
#include "selftest/scorecard.h"

#include <math.h>

static struct score *add(struct scorecard *scorecard, const struct expectation *expected)
{
	struct score *score = vec_add(scorecard);

	score->check = expected->check;
	score->pmu = str_dup(expected->pmu);
	score->event = expected->event;
	return score;
}

void scorecard_skip(struct scorecard *scorecard, const struct expectation *expected,
		    const char *why)
{
	struct score *score = add(scorecard, expected);

	score->verdict = SCORE_SKIPPED;
	score->why_skipped = str_dup(why);
}

static const char *why_unfit(const struct expectation *expected, const struct observation *seen)
{
	/*
	 * A counter that saw the whole loop was not multiplexed, whatever its times say. If hstat
	 * scaled it all the same, that is a mismatch and no excuse.
	 */
	bool missed_some = seen->raw < (double)expected->count * (1 - EXACT_TOLERANCE);

	if (!seen->supported)
		return "the PMU does not have this event";
	if (!seen->has_value)
		return "the event never got a counter; something else may hold them all";
	if (!expected->multiplexed && seen->coverage < 1 && missed_some)
		return "the event had to share a counter; stop other users of the PMU";
	if (expected->multiplexed && seen->coverage >= 1 && !missed_some)
		return "the PMU has so many counters that nothing was multiplexed";
	return NULL;
}

bool scorecard_judge(struct scorecard *scorecard, const struct expectation *expected,
		     const struct observation *seen)
{
	const char *why_not = why_unfit(expected, seen);

	if (why_not) {
		scorecard_skip(scorecard, expected, why_not);
		return false;
	}

	struct score *score = add(scorecard, expected);

	score->expected = expected->count;
	score->counted = llround(seen->value);
	score->tolerance = expected->multiplexed ? ESTIMATE_TOLERANCE : EXACT_TOLERANCE;
	if (!(fabs(seen->value - (double)expected->count) <=
	      score->tolerance * (double)expected->count))
		score->verdict = SCORE_MISMATCH;
	return true;
}

size_t scorecard_count(const struct scorecard *scorecard, enum score_verdict verdict)
{
	size_t n = 0;

	vec_for_each(score, scorecard)
		n += score->verdict == verdict;
	return n;
}

enum self_test_result scorecard_result(const struct scorecard *scorecard)
{
	if (scorecard_count(scorecard, SCORE_MISMATCH))
		return SELF_TEST_FAILED;
	if (scorecard->failure || !scorecard_count(scorecard, SCORE_OK))
		return SELF_TEST_INCONCLUSIVE;
	return SELF_TEST_PASSED;
}

void scorecard_deinit(struct scorecard *scorecard)
{
	vec_for_each(score, scorecard) {
		free(score->pmu);
		free(score->why_skipped);
	}
	vec_deinit(scorecard);
	notices_deinit(&scorecard->notices);
	error_free(scorecard->failure);
}
