/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * pebs.h: Intel's events that count only while PEBS samples them. The kernel turns PEBS on for no
 * counting event (x86_pmu_hw_config()), so these would open and read 0.
 */
#pragma once

#include "pmu/event/encoder.h"

/* @encoder may be NULL, or belong to any kind of PMU. */
bool pebs_is_needed(struct encoder *encoder, const struct event_code *code);
/* The same, as EOPNOTSUPP with the reason. */
must_check struct error *pebs_check(struct encoder *encoder, const struct event_code *code);
