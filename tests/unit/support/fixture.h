/* SPDX-License-Identifier: BSD-2-Clause */
/* fixture.h: the machines of tests/machines, unpacked for a test. Any failure aborts. */
#pragma once

#include "pmu/machine/machine.h"

/* fixture_new("rig"), or with lines that change it: fixture_new("rig", "sys/a/b:text", ...). */
#define fixture_new(...) fixture_unpack((const char *const[]){ __VA_ARGS__, NULL })
struct machine *fixture_unpack(const char *const name_and_lines[]);

/* Free the machine, and remove its files. */
void fixture_free(struct machine *machine);
DEFINE_SCOPED(fixture, struct machine *, fixture_free)

/* The path of a file beside the machine's "sys". The caller frees it. */
char *fixture_path(const struct machine *machine, const char *path);
/* Write exactly @text to such a file, making its folders. With @text NULL, remove it. */
void fixture_write(const struct machine *machine, const char *path, const char *text);

/* The starts of such paths and lines. */
#define SYS_CPU "sys/devices/system/cpu/"
#define SYS_PMU "sys/bus/event_source/devices/"
#define INTEL_MODEL(hex) SYS_CPU "modalias:cpu:type:x86,ven0000fam0006mod00" hex ":"
