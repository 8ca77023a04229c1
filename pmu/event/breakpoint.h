/* SPDX-License-Identifier: BSD-2-Clause */
/* breakpoint.h: events that count the accesses to an address. */
#pragma once

#include "pmu/event/event.h"

/* ADDRESS[/LENGTH][:ACCESS], as it follows "mem:". */
must_check struct error *breakpoint_parse(const char *text, struct event_code *ret);
