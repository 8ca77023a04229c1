// SPDX-License-Identifier: BSD-2-Clause
#include "plan/probe.h"

static int always_opens(const struct probe *probe, const struct trial *trial, size_t *failed)
{
	return 0;
}

static bool always_runs(const struct probe *probe, const struct trial *trial)
{
	return true;
}

static bool never(const struct probe *probe)
{
	return false;
}

const struct probe trusting_probe = { .open = always_opens,
				      .runs = always_runs,
				      .has_watchdog = never };
