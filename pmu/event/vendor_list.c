// SPDX-License-Identifier: BSD-2-Clause
#include "pmu/event/vendor_list.h"

#include <errno.h>

#define NOT_A_LIST_HINT "take the event lists from https://github.com/intel/perfmon"

struct error *vendor_list_add_entry(struct vendor_list *list, struct json_object *entry,
				    struct list_style style)
{
	struct vendor_event event = {};

	TRY(vendor_event_read(entry, style, &event));
	/* Intel's experimental uncore list repeats some events of the main one. */
	if (lookup_add(&list->by_name, event.name, strlen(event.name), list->n) == list->n)
		vec_push(list, event);
	else
		vendor_event_deinit(&event);
	return NULL;
}

struct error *vendor_list_add(struct vendor_list *list, struct json_object *root)
{
	/* Older files are the bare array. */
	struct json_object *entries = json_object_object_get(root, "Events") ?: root;
	const struct list_style style = { .vendor = VENDOR_INTEL };

	if (!json_object_is_type(entries, json_type_array))
		return error_new(EBADMSG, NOT_A_LIST_HINT,
				 "not an event list: the top level has no array \"Events\"");
	for (size_t i = 0; i < json_object_array_length(entries); i++) {
		struct json_object *entry = json_object_array_get_idx(entries, i);
		const char *name = entry_text(entry, "EventName");

		TRY(error_prefix(
			error_hint(vendor_list_add_entry(list, entry, style), NOT_A_LIST_HINT),
			"Events[%zu]%s%.64s", i, *name ? ", " : "", name));
	}
	return NULL;
}

const struct vendor_event *vendor_list_find(const struct vendor_list *list, const char *name)
{
	scoped_mem char *key = vendor_spelling(name);
	size_t index = lookup_get(&list->by_name, key, strlen(key));

	return index == NO_INDEX ? NULL : &list->at[index];
}

void vendor_list_deinit(struct vendor_list *list)
{
	vec_for_each(event, list)
		vendor_event_deinit(event);
	vec_deinit(list);
	lookup_deinit(&list->by_name);
}
