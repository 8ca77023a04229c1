/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * encoder.h: what sysfs says of one PMU's events: their fields (format/) and names (events/).
 * Reads each file when it is first needed. Names match in any letter case.
 */
#pragma once

#include "pmu/event/generic.h"
#include "pmu/event/syntax.h"

struct encoder;

struct encoder *encoder_new(const struct machine *machine, const struct pmu *pmu);
void encoder_free(struct encoder *encoder);
const struct pmu *encoder_pmu(const struct encoder *encoder);
struct core_model encoder_core_model(const struct encoder *encoder);

/* The PMU's aliases, which are its named events: the files in events/ but for .scale and such. */
const struct strings *encoder_aliases(struct encoder *encoder);
/* The alias @name as sysfs spells it, or NULL. */
const char *encoder_find_alias(struct encoder *encoder, const char *name);
/* The alias that stands for a generic event, or NULL. */
const char *encoder_alias_for(struct encoder *encoder, const struct generic_event *generic);
/* An alias's file with @suffix ("", ".unit"), or NULL with errno set. The caller frees it. */
char *encoder_alias_file(struct encoder *encoder, const char *alias, const char *suffix);
/* Set the code, scale and unit. @given has the values that the alias leaves to the user. */
must_check struct error *encoder_apply_alias(struct encoder *encoder, const char *alias,
					     const struct terms *given, struct encoding *enc);
/* Set the fields of @code alone. False if the PMU has no such alias, or it does not encode. */
bool encoder_alias_code(struct encoder *encoder, const char *alias, struct event_code *code);

/* Whether @name is a file in format/, or config to config4. */
bool encoder_has_field(struct encoder *encoder, const char *name);
/*
 * Put each term's value in its field, in place of what was there. ENOENT if the PMU has no such
 * field, ERANGE if a value does not fit.
 */
must_check struct error *encoder_set_fields(struct encoder *encoder, const struct terms *terms,
					    struct event_code *code);
