// SPDX-License-Identifier: BSD-2-Clause
#include "compare/choice.h"

void choice_add_events(struct choice *choice, const char *list, const char *filter,
		       enum event_syntax syntax)
{
	vec_push(&choice->events, (struct chosen_events){ str_dup(list), str_dup(filter), syntax });
}

void choice_copy(struct choice *choice, const struct request *request)
{
	vec_for_each(option, &request->events)
		choice_add_events(choice, option->list, option->filter, option->syntax);
	vec_for_each(list, &request->metrics)
		vec_push(&choice->metrics, str_dup(*list));
	choice->topdown_level = request->topdown_level;
	choice->detail = request->detail;
}

void choice_lend(const struct choice *choice, struct request *request)
{
	vec_for_each(events, &choice->events)
		vec_push(&request->events, (struct event_option){ .list = events->list,
								  .syntax = events->syntax,
								  .filter = events->filter });
	vec_for_each(cgroups, &request->cgroups)
		cgroups->after_events = request->events.n;
	request->detail = request->detail ?: choice->detail;
	if (request->metrics.n || request->topdown_level)
		return;
	vec_for_each(list, &choice->metrics)
		vec_push(&request->metrics, *list);
	request->topdown_level = choice->topdown_level;
}

void choice_deinit(struct choice *choice)
{
	vec_for_each(events, &choice->events) {
		free(events->list);
		free(events->filter);
	}
	vec_deinit(&choice->events);
	strings_deinit(&choice->metrics);
}
