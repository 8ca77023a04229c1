/* SPDX-License-Identifier: BSD-2-Clause */
/* intel.h: the parts of an Intel core event's config. For pmu/ only. */
#pragma once

#define INTEL_EVENT_CODE 0xffULL
/* What selects an event: its code, unit mask and second unit mask. */
#define INTEL_SELECTOR 0xff000000ffffULL
/* What says how to count it: edge, any, inv and cmask. */
#define INTEL_CONDITIONS 0xffa40000ULL
