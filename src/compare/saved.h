/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * saved.h: reads the file of --save and --baseline, which docs/saved-runs.md defines and
 * output/record_json.h writes. Every later release must read version 1. Keys may be added within a
 * version; none may go or change its meaning.
 */
#pragma once

#include "compare/record.h"

#define SAVED_FORMAT "hstat-runs"
#define SAVED_VERSION 1
#define SAVED_LIBPFM "libpfm4" /* the syntax of --pfm-events */
#define SAVED_SERIES_DEPTH 5   /* of a series or a notice, where the top object has 1 */
#define SAVED_BYTE_LIMIT (64 << 20)
#define SAVED_CONTAINER_LIMIT 1000000 /* objects and arrays */
#define SAVED_NOTICE_LIMIT 4096	      /* of one side */

/* Fills an empty @record, which needs record_deinit() after a failure too. */
must_check struct error *saved_parse(const char *text, const char *path, struct record *record);

/* Whether @text is within the limits above. */
must_check struct error *saved_check_size(const char *text, const char *path);

must_check struct error *saved_load(const char *path, struct record *record);
/* Fails unless @path can be written, and is new, empty, or a file that saved_load() accepts. */
must_check struct error *saved_check_target(const char *path);
