/* SPDX-License-Identifier: BSD-2-Clause */
/* compare_verdicts.h: prints a comparison and its verdicts, be it of new runs or of files. */
#pragma once

#include "compare/comparison.h"
#include "output/output.h"
#include "output/sink.h"
#include "output/warnings.h"

/* gate_resolve(), with errors that name the option. A gate on a change needs @has_pairs. */
must_check struct error *gate_prepare(struct gate *gate, const struct side *names, bool has_pairs);

/* Its tables, and then its warnings. */
must_check struct error *print_comparison(struct sink *sink, struct warnings *warnings,
					  const struct comparison *comparison,
					  const struct output_options *output, bool totals_only);

/* This ignores --quiet, since a CI job would take an unsure gate for a pass. */
void warn_of_unsure_gates(struct warnings *warnings, const struct comparison *comparison);

/* Why the first gate that failed did, or NULL. */
must_check struct error *failed_gates(const struct comparison *comparison);
