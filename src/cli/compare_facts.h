/* SPDX-License-Identifier: BSD-2-Clause */
/* compare_facts.h: notes when, where and how runs are counted, to check a baseline against. */
#pragma once

#include "compare/record.h"
#include "run/run.h"

void compare_note_facts(struct record *record, const struct request *request,
			const struct plan *plan, const struct run_options *run);
