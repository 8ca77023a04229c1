/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * pebs.h: Intel's events that count only while PEBS samples them. The kernel turns PEBS on for no
 * counting event (x86_pmu_hw_config()), so these would open and read 0.
 */
#pragma once

#include "pmu/event/catalog.h"

/* @pmu may be NULL, or of any kind. */
bool pebs_is_needed(struct catalog *catalog, const struct pmu *pmu, const struct event_code *code);
/* The same, as EOPNOTSUPP with the reason. */
must_check struct error *pebs_check(struct catalog *catalog, const struct pmu *pmu,
				    const struct event_code *code);
