/* SPDX-License-Identifier: BSD-2-Clause */
/* vendor_list.h: a vendor's events by name. */
#pragma once

#include "pmu/event/vendor_event.h"
#include "util/lookup.h"

/* All zero is empty. */
struct vendor_list {
	VEC_FIELDS(struct vendor_event);
	struct lookup by_name;
};

/* Append an event, unless the list has one of its name. */
must_check struct error *vendor_list_add_entry(struct vendor_list *list, struct json_object *entry,
					       struct list_style style);
/* Append the events of one of Intel's files. An error says which is damaged. */
must_check struct error *vendor_list_add(struct vendor_list *list, struct json_object *root);
/* In any letter case, with dots or with libpfm4's colons; or NULL. */
const struct vendor_event *vendor_list_find(const struct vendor_list *list, const char *name);
void vendor_list_deinit(struct vendor_list *list);
