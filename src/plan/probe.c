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

int probe_try_event(const void *probe, const struct perf_event_attr *attr)
{
	const struct probe *asked = probe;
	size_t failed;

	return asked->open(asked, &(struct trial){ attr, 1, ANY_CPU, .for_task = true }, &failed);
}
