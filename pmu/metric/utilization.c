// SPDX-License-Identifier: BSD-2-Clause
/*
 * The group Utilization. On whole CPUs, ghz divides by all of the time, and so falls as they idle.
 * These metrics tell how busy a core is from how fast it runs while it is.
 */
#include "pmu/metric/definition.h"

/* clang-format off */

#define GROUP .groups = "Utilization"

/* Reference cycles stop in idle. Without them, only the scheduler's ticks know the busy time. */
#define BUSY(name_, unit_, style_, by_cycles, by_ticks, description_)			\
	{ .name = (name_), .text = (by_cycles), .unit = (unit_), .style = (style_),	\
	  .description = (description_), GROUP },					\
	{ .name = (name_), .text = (by_ticks), .unit = (unit_), .style = (style_),	\
	  .description = (description_), .is_estimate = true, GROUP }

/* An idle state's counter advances at the rate of the time stamp counter. */
#define IDLE_STATE(unit_, pmu_, state)							\
	{ .name = unit_ "_" state, .unit = "%", .is_share = true, .optional = true,	\
	  .text = "100 * '" pmu_ "/" state "-residency/' / #system_tsc_freq / _enabled_time", \
	  .description = "Time that each " unit_ " spent in the idle state " state, GROUP }

#define ENERGY(unit_, event)								\
	{ .name = unit_ "_watts", .text = event " / duration", .unit = "W",		\
	  .description = "Power drawn by the " unit_ "s", .optional = true, GROUP },	\
	{ .name = unit_ "_joules_per_ginsn", .text = "1e9 * " event " / instructions",	\
	  .unit = "J per G insn", .optional = true, GROUP,				\
	  .description = "Energy of the " unit_ "s for each billion instructions" }

const struct definition utilization_definitions[] = {
	BUSY("busy", "%", STYLE_NAMED,
	     "100 * ref-cycles / #ref_cycles_freq / cpu_time",
	     "(user_time + system_time) / cpu-clock / 1e4",
	     "Time in which the CPUs were not idle"),
	BUSY("busy_ghz", "GHz while busy", STYLE_THREE_PLACES,
	     "cycles / ref-cycles * #ref_cycles_freq / 1e9",
	     "cycles / (user_time + system_time)",
	     "Frequency while the CPUs were not idle"),

	ENERGY("core", "'power_core/energy-core/'"),
	ENERGY("package", "'power/energy-pkg/'"),

	IDLE_STATE("core", "cstate_core", "c1"),
	IDLE_STATE("core", "cstate_core", "c3"),
	IDLE_STATE("core", "cstate_core", "c6"),
	IDLE_STATE("core", "cstate_core", "c7"),
	IDLE_STATE("module", "cstate_module", "c6"),
	IDLE_STATE("package", "cstate_pkg", "c2"),
	IDLE_STATE("package", "cstate_pkg", "c3"),
	IDLE_STATE("package", "cstate_pkg", "c6"),
	IDLE_STATE("package", "cstate_pkg", "c7"),
	IDLE_STATE("package", "cstate_pkg", "c8"),
	IDLE_STATE("package", "cstate_pkg", "c9"),
	IDLE_STATE("package", "cstate_pkg", "c10"),
	{}
};

/* clang-format on */
