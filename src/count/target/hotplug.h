/* SPDX-License-Identifier: BSD-2-Clause */
/* hotplug.h: notices CPUs that leave and return, even if they did both since the last look. */
#pragma once

#include "pmu/machine/machine.h"

struct hotplug;

/* Call it before opening events: whatever happens to a CPU from then on is reported. */
struct hotplug *hotplug_new(const struct machine *machine);
void hotplug_free(struct hotplug *hotplug);

/* Readable when the kernel announces a device change; -1 if it does not tell us. */
int hotplug_fd(const struct hotplug *hotplug);
/* The same for a resume from suspend. It is opened by the first call. */
int hotplug_resume_fd(struct hotplug *hotplug);
/* Empty those descriptors. True if a CPU may have changed. */
bool hotplug_drain(struct hotplug *hotplug);

/* Add the CPUs that left, and those that came, since the last look. One may be in both. */
must_check struct error *hotplug_look(struct hotplug *hotplug, struct cpuset *left,
				      struct cpuset *came);
/* As of the last look. */
const struct cpuset *hotplug_online(const struct hotplug *hotplug);

/* Asks sysfs now, and waits for a CPU that is on its way up or down. */
bool hotplug_is_online(const struct machine *machine, struct cpu cpu);
