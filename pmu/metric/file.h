/* SPDX-License-Identifier: BSD-2-Clause */
/* file.h: metric files, in hstat's format, Intel's and perf's. Errors name the file and place. */
#pragma once

#include "pmu/metric/definition.h"

/* Add a file's metrics to @table. Intel's do not name their core type: it is @intel_pmu. */
must_check struct error *metric_file_read(const char *path, const char *intel_pmu,
					  struct metric_table *table);

/* Refuse what no machine could evaluate: bad syntax, unknown constants, circles of references. */
must_check struct error *metric_table_check(const struct metric_table *table);
