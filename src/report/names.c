// SPDX-License-Identifier: BSD-2-Clause
#include "report/names.h"

#include <stdio.h>

const char *status_name(enum status status)
{
	static const char *const names[] = {
		[STATUS_COUNTED] = "counted",
		[STATUS_NOT_SUPPORTED] = "not-supported",
		[STATUS_NOT_COUNTED] = "not-counted",
		[STATUS_INCOMPLETE] = "incomplete",
	};

	return names[status];
}

const char *reason_name(enum reason reason)
{
	static const char *const names[] = {
		[REASON_NO_SUCH_EVENT] = "no-such-event",
		[REASON_NO_PMU] = "no-pmu",
		[REASON_DID_NOT_RUN] = "did-not-run",
		[REASON_NO_FREE_COUNTER] = "no-free-counter",
		[REASON_OFFLINE] = "offline",
	};

	return names[reason];
}

const char *quality_sign(enum quality quality)
{
	return quality == QUALITY_EXACT ? "" : quality == QUALITY_ESTIMATED ? "~" : "!";
}

const char *report_kind_name(enum report_kind kind)
{
	static const char *const names[] = {
		[REPORT_TOTAL] = "total",
		[REPORT_INTERVAL] = "interval",
		[REPORT_SUMMARY] = "summary",
	};

	return names[kind];
}

const char *level_name(enum topo_level level)
{
	static const char *const names[] = {
		[TOPO_NODE] = "node",	    [TOPO_SOCKET] = "socket",	    [TOPO_DIE] = "die",
		[TOPO_CLUSTER] = "cluster", [TOPO_CACHE] = "cache",	    [TOPO_CORE] = "core",
		[TOPO_CPU] = "cpu",	    [TOPO_CORE_TYPE] = "core_type",
	};

	return names[level];
}

const char *wait_kind_name(enum off_cpu_event kind)
{
	static const char *const names[] = {
		[OFF_CPU_ALL] = "any",
		[OFF_CPU_SLEEP] = "sleep",
		[OFF_CPU_BLOCKED] = "blocked",
		[OFF_CPU_RUNQUEUE] = "runqueue",
	};

	return names[kind];
}

void place_name(enum topo_level level, const struct topo_id *place, char name[PLACE_NAME_SIZE])
{
	*name = '\0';
	if (level >= TOPO_SOCKET && level <= TOPO_CORE)
		name += sprintf(name, "S%d", place->socket);
	if (level >= TOPO_DIE && level <= TOPO_CORE)
		name += sprintf(name, "-D%d", place->die);
	if (level == TOPO_NODE)
		sprintf(name, "N%d", place->id);
	else if (level == TOPO_CLUSTER)
		sprintf(name, "-CLS%d", place->id);
	else if (level == TOPO_CACHE)
		sprintf(name, "-L%d-ID%d", place->cache_level, place->id);
	else if (level == TOPO_CORE)
		sprintf(name, "-C%d", place->id);
	else if (level == TOPO_CPU)
		sprintf(name, "CPU%d", place->id);
}

struct scope_fields scope_fields(const struct scope *scope)
{
	const struct subject *subject = scope->subject;
	struct scope_fields fields = {};

	if (scope->level != TOPO_MACHINE)
		fields.at[fields.n++] =
			(struct scope_field){ level_name(scope->level),
					      scope->level == TOPO_CPU ? NULL : scope->place,
					      scope->cpu.nr };
	if (subject)
		fields.at[fields.n++] =
			(struct scope_field){ subject->target->subject_key, subject_name(subject) };
	if (subject && subject->target->id_key)
		fields.at[fields.n++] =
			(struct scope_field){ subject->target->id_key, .number = subject->id };
	if (subject && *subject->comm) {
		fields.at[fields.n++] =
			(struct scope_field){ target_tasks.subject_key, subject->comm };
		fields.at[fields.n++] =
			(struct scope_field){ target_tasks.id_key, .number = subject->id };
	}
	if (subject && subject->reuse)
		fields.at[fields.n++] = (struct scope_field){ "reuse", .number = subject->reuse };
	return fields;
}

char *subject_title(const struct subject *subject)
{
	if (*subject->comm)
		return str_fmt("%s %s-%u", subject->name, subject->comm, subject->id);
	return str_dup(subject->name);
}

char *scope_title(const struct scope *scope)
{
	const struct subject *subject = scope->subject;
	const char *space;

	if (!subject)
		return str_dup(scope->place);
	space = *scope->place ? " " : "";
	if (!subject->target->id_key) {
		scoped_mem char *title = subject_title(subject);

		return str_fmt("%s%s%s", scope->place, space, subject_key_name(title));
	}
	return str_fmt("%s-%u%s%s", subject->name, subject->id, space, scope->place);
}
