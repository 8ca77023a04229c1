/* SPDX-License-Identifier: BSD-2-Clause */
/* bindings.h: a metric on this machine: one binding for each core type, or one for them all. */
#pragma once

#include "pmu/metric/builder.h"

struct bindings {
	VEC_FIELDS(struct formula_binding *);
};

/*
 * Bind a metric once for each core type, or just once for the machine if it uses other events than
 * those of a single core type. @name is that of @def, perhaps after VENDOR_PREFIX.
 */
must_check struct error *bind_everywhere(struct library *library, const struct definition *def,
					 const char *name, struct bindings *bindings);
void drop_bindings(struct bindings *bindings);

/* Whether any of them has a formula. */
bool bindings_available(const struct bindings *bindings);
/* In a user's formula, as after -e, a name that nothing on the machine has is an error. */
must_check struct error *bindings_check_spelling(struct library *library,
						 const struct bindings *bindings);
