/* SPDX-License-Identifier: BSD-2-Clause */
/* encoded.h: checks on what a catalog makes of an event list. */
#pragma once

#include "pmu/event/catalog.h"
#include "tests/unit/support/fixture.h"

/*
 * @want has "PMU=TYPE:CONFIG[:CONFIG1[:CONFIG2]]" for each encoding, with the configs in hex, or
 * "PMU=-" where it is missing. Spaces part encodings, and ", " events.
 */
void assert_encodes(struct catalog *catalog, const char *list, const char *want);
void assert_pfm_encodes(struct catalog *catalog, const char *list, const char *want);
/* It must fail with @errnum, and with @part in "CAUSE | HINT". */
void assert_refused(struct catalog *catalog, const char *list, int errnum, const char *part);
/* Fails the test with the error's text, if there is one. */
void assert_no_error(struct error *err);
/* Frees @err, which must have @errnum, and @part in "CAUSE | HINT". */
void assert_error_has(struct error *err, int errnum, const char *part);
/* The events of a list that must be good. */
struct events parse_events(struct catalog *catalog, const char *list);

/* Declares `machine`, from fixture_new()'s arguments, and `catalog`, with no event folder. */
#define WITH_CATALOG(...)                                                   \
	scoped(fixture) struct machine *machine = fixture_new(__VA_ARGS__); \
	scoped(catalog) struct catalog *catalog = catalog_new(machine, NULL)
