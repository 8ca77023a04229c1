/* SPDX-License-Identifier: BSD-2-Clause */
/* vendor_list.h: one of Intel's JSON event lists, turned into the terms that sysfs would give. */
#pragma once

#include "util/json_file.h"
#include "util/lookup.h"
#include "util/str.h"

struct vendor_event {
	char *name; /* in lower case */
	char *description;
	char *terms;	     /* "event=0xd1,umask=0x20" */
	struct strings pmus; /* of an uncore event: what kernels call its unit, likeliest first */
	const char *why_not; /* if hstat cannot encode it */
};

/* All zero is empty. */
struct vendor_list {
	VEC_FIELDS(struct vendor_event);
	struct lookup by_name;
};

/* A vendor's name as perf spells it: in lower case, with dots for colons. The caller frees it. */
char *vendor_list_spelling(const char *name);

/* Append the events of a parsed file. An error says which is damaged. */
must_check struct error *vendor_list_add(struct vendor_list *list, struct json_object *root);
/* In any letter case, with dots or with libpfm4's colons; or NULL. */
const struct vendor_event *vendor_list_find(const struct vendor_list *list, const char *name);
void vendor_list_deinit(struct vendor_list *list);
