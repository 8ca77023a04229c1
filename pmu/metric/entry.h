/* SPDX-License-Identifier: BSD-2-Clause */
/* entry.h: one metric of a file, for the readers of the two formats. Their errors have no place. */
#pragma once

#include "pmu/metric/definition.h"
#include "util/json_file.h"

/* A member that is a string of at most @limit bytes; NULL if it is absent. @object owns it. */
must_check struct error *member_text(struct json_object *object, const char *key, size_t limit,
				     const char **ret);
/* The same, but it must be there. */
must_check struct error *member_required(struct json_object *object, const char *key, size_t limit,
					 const char **ret);
/* A member that is an array of at most @limit elements. If it is absent, @len is 0. */
must_check struct error *member_array(struct json_object *object, const char *key, size_t limit,
				      size_t *len, struct json_object **ret);

/* Fill @def from an element of "Metrics". @table keeps the strings. */
must_check struct error *intel_entry_read(struct json_object *entry, struct metric_table *table,
					  struct definition *def);
