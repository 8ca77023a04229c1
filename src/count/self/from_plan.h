/* SPDX-License-Identifier: BSD-2-Clause */
/* from_plan.h: from a plan to a recipe, and from its tallies back to the plan's readings. */
#pragma once

#include "count/self/recipe.h"
#include "plan/plan.h"
#include "plan/readings.h"

/* It has the groups that follow tasks. The caller frees it. */
must_check struct error *recipe_new(const struct plan *plan, struct recipe **ret);

/*
 * Append the readings and notices of @span, which is the difference of two tallies. Unless it is
 * NULL, @calls has the number of calls that began in each zone.
 */
void recipe_deliver(const struct recipe *recipe, const struct plan *plan, const uint64_t *span,
		    const uint64_t *calls, size_t subject, struct readings *readings);

/* Why a thread could not open @event of the recipe. Neither number need be trusted. */
must_check struct error *recipe_explain(const struct recipe *recipe, const struct plan *plan,
					int errnum, size_t event);
