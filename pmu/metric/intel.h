/* SPDX-License-Identifier: BSD-2-Clause */
/* intel.h: Intel's metric files, with their events and constants translated to hstat's syntax. */
#pragma once

#include "pmu/metric/definition.h"
#include "pmu/metric/member.h"

/* Fill @def from an element of "Metrics". @table keeps the strings. */
must_check struct error *intel_entry_read(struct json_object *entry, struct metric_table *table,
					  struct definition *def);
