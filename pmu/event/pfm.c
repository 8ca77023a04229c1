// SPDX-License-Identifier: BSD-2-Clause
#include "pmu/event/pfm.h"

#include <dlfcn.h>
#include <errno.h>
/* Keeps out the library's own copy of <linux/perf_event.h>. */
#define __PERFMON_PERF_EVENT_H__
#include <perfmon/pfmlib_perf_event.h>

#include "pmu/event/pfm_intel.h"
#include "pmu/event/pfm_load.h"

/* A newer library has tables past PFM_PMU_MAX. Its event indexes have room for this many. */
#define TABLE_LIMIT 1024
/* The events that all of Intel's cores share. */
#define INTEL_COMMON_TABLE "ix86arch"

struct pfm {
	const struct machine *machine;
	bool tried;
	char *load_error;
	VEC(pfm_pmu_info_t) tables;
	typeof(pfm_initialize) *initialize;
	typeof(pfm_strerror) *describe;
	typeof(pfm_get_pmu_info) *table_info;
	typeof(pfm_get_event_next) *next_event;
	typeof(pfm_get_event_info) *event_info;
	typeof(pfm_get_event_attr_info) *attr_info;
	typeof(pfm_get_os_event_encoding) *encode;
};

struct pfm *pfm_new(const struct machine *machine)
{
	struct pfm *pfm = mem_new(1, struct pfm);

	pfm->machine = machine;
	return pfm;
}

/* The library's state belongs to the process, so it stays loaded for any other catalog. */
void pfm_free(struct pfm *pfm)
{
	if (!pfm)
		return;
	vec_deinit(&pfm->tables);
	free(pfm->load_error);
	free(pfm);
}

/* Returns what went wrong, or NULL. */
static char *open_library(struct pfm *pfm)
{
	void *library = pfm_load_library();
	int status;

	if (!library || !(pfm->initialize = dlsym(library, "pfm_initialize")) ||
	    !(pfm->describe = dlsym(library, "pfm_strerror")) ||
	    !(pfm->table_info = dlsym(library, "pfm_get_pmu_info")) ||
	    !(pfm->next_event = dlsym(library, "pfm_get_event_next")) ||
	    !(pfm->event_info = dlsym(library, "pfm_get_event_info")) ||
	    !(pfm->attr_info = dlsym(library, "pfm_get_event_attr_info")) ||
	    !(pfm->encode = dlsym(library, "pfm_get_os_event_encoding")))
		return str_fmt("libpfm4 cannot be loaded (%s)", dlerror());
	status = pfm_load_start(pfm->initialize);
	return status ? str_fmt("libpfm4 cannot start (%s)", pfm->describe(status)) : NULL;
}

static void load(struct pfm *pfm)
{
	if (pfm->tried)
		return;
	pfm->tried = true;
	pfm->load_error = open_library(pfm);
	for (int id = 0; !pfm->load_error && id < TABLE_LIMIT; id++) {
		pfm_pmu_info_t table = { .size = sizeof(table) };

		if (pfm->table_info(id, &table) == PFM_SUCCESS)
			vec_push(&pfm->tables, table);
	}
}

const char *pfm_load_error(struct pfm *pfm)
{
	load(pfm);
	return pfm->load_error;
}

static const pfm_pmu_info_t *table_named(struct pfm *pfm, const char *name)
{
	load(pfm);
	vec_for_each(table, &pfm->tables)
		if (str_equal(table->name, name))
			return table;
	return NULL;
}

/* What the library detected says nothing of a machine that is read from files. */
static bool is_detected(const struct pfm *pfm, const pfm_pmu_info_t *table)
{
	return table->is_present && pfm->machine->is_real;
}

static const pfm_pmu_info_t *design_table(struct pfm *pfm, const struct core_model *model)
{
	const struct core_design *design = model->design;
	const pfm_pmu_info_t *table = NULL;

	if (design->early.pfm_table && machine_is_early(pfm->machine, model))
		return table_named(pfm, design->early.pfm_table);
	for (size_t i = 0; i < ARRAY_SIZE(design->pfm_tables) && design->pfm_tables[i]; i++)
		table = table ?: table_named(pfm, design->pfm_tables[i]);
	return table;
}

static const pfm_pmu_info_t *own_table(struct pfm *pfm, const struct pmu *core)
{
	struct core_model model = machine_core_model(pfm->machine, core);
	const pfm_pmu_info_t *known = model.design ? design_table(pfm, &model) : NULL;
	const pfm_pmu_info_t *detected = NULL;
	bool hybrid = machine_is_hybrid(pfm->machine);

	load(pfm);
	if (model.design && model.design->pfm_chip_table)
		return hybrid ? NULL : known;
	/* The library detects only one CPU's table, which is of no use on a hybrid machine. */
	if (known || hybrid)
		return known;
	vec_for_each(table, &pfm->tables) {
		if (table->type != PFM_PMU_TYPE_CORE || !is_detected(pfm, table) ||
		    str_equal(table->name, INTEL_COMMON_TABLE))
			continue;
		if (detected)
			return NULL;
		detected = table;
	}
	return detected;
}

const char *pfm_table(struct pfm *pfm, const struct pmu *core)
{
	const pfm_pmu_info_t *table = own_table(pfm, core);

	return table ? table->name : NULL;
}

/* Returns the library's status. @canonical may be NULL. */
static int encode_in(const struct pfm *pfm, const char *table, const char *name,
		     struct pfm_code *ret, char **canonical)
{
	const char *separator = strstr(name, "::");
	scoped_mem char *full = str_fmt("%s::%s", table, separator ? separator + 2 : name);
	struct perf_event_attr attr = { .size = sizeof(attr) };
	pfm_perf_encode_arg_t arg = { .attr = &attr, .fstr = canonical, .size = sizeof(arg) };
	int status;

	if (separator && strncasecmp(name, full, separator + 2 - name) != 0)
		return PFM_ERR_NOTFOUND;
	status = pfm->encode(full, PFM_PLM0 | PFM_PLM3, PFM_OS_PERF_EVENT, &arg);
	if (status != PFM_SUCCESS)
		return status;
	if (canonical)
		*canonical = pfm_load_adopt(*canonical);
	/* Newer versions give no canonical name for their top-down pseudo events. */
	if (canonical && !*canonical)
		*canonical = str_dup(full);
	*ret = (struct pfm_code){
		.found = true,
		.code = { attr.type, 0, attr.config, attr.config1, attr.config2 },
		.mods = { .user = attr.exclude_kernel && !attr.exclude_user,
			  .kernel = attr.exclude_user && !attr.exclude_kernel,
			  .hypervisor = attr.exclude_user && attr.exclude_kernel,
			  .guest = attr.exclude_host },
	};
	return PFM_SUCCESS;
}

/* Intel's ocr.demand_rfo.l3_miss is the library's OCR:DEMAND_RFO_L3_MISS. */
static char *join_umasks(const char *name)
{
	char *joined = str_dup(name), *dot = strchr(joined, '.');

	while (dot && (dot = strchr(dot + 1, '.')))
		*dot = '_';
	return joined;
}

/* One of the library's tables, in use for a core PMU. */
struct core_table {
	const struct pfm *pfm;
	const char *name;
	const struct pmu *core;
	struct core_model model;
};

static bool library_code(const void *context, const char *name, struct event_code *ret)
{
	const struct core_table *table = context;
	struct pfm_code code = {};

	encode_in(table->pfm, table->name, name, &code, NULL);
	*ret = code.code;
	return code.found;
}

static struct error *check_intel(const struct core_table *table, const char *name,
				 const char *canonical, struct event_code *code)
{
	struct pfm_answer answer = { .table = table->name,
				     .model = &table->model,
				     .asked = name,
				     .canonical = canonical,
				     .encode = library_code,
				     .context = table };

	return table->model.vendor == VENDOR_INTEL ? pfm_intel_correct(&answer, code) : NULL;
}

static struct error *encode_for_core(const struct core_table *table, const char *name,
				     struct pfm_code *ret)
{
	scoped_mem char *joined = join_umasks(name), *canonical = NULL;
	const char *asked = joined;
	struct pfm_code found = {};
	int status = encode_in(table->pfm, table->name, asked, &found, &canonical);

	if (status == PFM_ERR_ATTR && !str_equal(joined, name)) {
		asked = name;
		status = encode_in(table->pfm, table->name, asked, &found, &canonical);
	}
	if (status == PFM_ERR_NOTFOUND || status == PFM_ERR_ATTR || status == PFM_ERR_INVAL)
		return NULL;
	if (status != PFM_SUCCESS)
		return error_new(ENOENT, "hstat --list shows each event with its unit masks",
				 "libpfm4 refuses it: %s", table->pfm->describe(status));
	TRY(check_intel(table, asked, canonical, &found.code));
	/* The library gives every core event the raw type, which is only the biggest core's. */
	found.code.type = table->core->type;
	found.raw = strstr(canonical, ":0x");
	*ret = found;
	return NULL;
}

static struct core_table core_table(const struct pfm *pfm, const struct pmu *core, const char *name)
{
	return (struct core_table){ pfm, name, core, machine_core_model(pfm->machine, core) };
}

/* The library finds an uncore table's PMU in sysfs itself. */
static void encode_for_uncore(struct pfm *pfm, const struct pmu *pmu, const char *name,
			      struct pfm_code *ret)
{
	vec_for_each(table, &pfm->tables) {
		struct pfm_code code = {};

		if (table->type == PFM_PMU_TYPE_UNCORE && is_detected(pfm, table) &&
		    encode_in(pfm, table->name, name, &code, NULL) == PFM_SUCCESS &&
		    code.code.type == pmu->type) {
			*ret = (struct pfm_code){ .found = true, .code = code.code };
			return;
		}
	}
}

struct error *pfm_encode(struct pfm *pfm, const struct pmu *pmu, const char *name,
			 struct pfm_code *ret)
{
	const pfm_pmu_info_t *common = table_named(pfm, INTEL_COMMON_TABLE);
	struct core_table table;

	*ret = (struct pfm_code){};
	if (pmu->kind == PMU_UNCORE)
		encode_for_uncore(pfm, pmu, name, ret);
	if (!pmu_is_core(pmu))
		return NULL;
	table = core_table(pfm, pmu, pfm_table(pfm, pmu));
	if (table.name)
		TRY(encode_for_core(&table, name, ret));
	if (!ret->found && common && is_detected(pfm, common)) {
		table.name = common->name;
		TRY(encode_for_core(&table, name, ret));
	}
	return NULL;
}

struct pfm_code pfm_encode_generic(struct pfm *pfm, const char *name)
{
	struct pfm_code code = {};

	if (!pfm_load_error(pfm))
		encode_in(pfm, "perf", name, &code, NULL);
	return code;
}

bool pfm_has_umask(struct pfm *pfm, const char *name, const char *suffix)
{
	scoped_mem char *whole = str_fmt("%s:%s", name, suffix);
	scoped_mem char *mark = str_fmt(":%s:", suffix);

	load(pfm);
	vec_for_each(table, &pfm->tables) {
		scoped_mem char *canonical = NULL;
		struct pfm_code code;

		/* In a canonical name, a unit mask stands alone, while a modifier has a value. */
		if (encode_in(pfm, table->name, whole, &code, &canonical) == PFM_SUCCESS &&
		    strstr(canonical, mark))
			return true;
	}
	return false;
}

/* Skip the names that hstat refuses, and those that libpfm4 encodes only with more attributes. */
static void visit_if_encoded(const struct core_table *table, const char *name,
			     const char *description, pfm_visitor *visit, void *context)
{
	struct pfm_code found = {};

	error_free(encode_for_core(table, name, &found));
	if (found.found)
		visit(context, &(struct pfm_entry){ name, description, found.code });
}

static void walk_event(const struct core_table *table, const pfm_event_info_t *event,
		       pfm_visitor *visit, void *context)
{
	scoped_mem char *with_umask = NULL;

	for (int i = 0; i < event->nattrs; i++) {
		pfm_event_attr_info_t attr = { .size = sizeof(attr) };

		if (table->pfm->attr_info(event->idx, i, PFM_OS_PERF_EVENT, &attr) != PFM_SUCCESS ||
		    attr.type != PFM_ATTR_UMASK)
			continue;
		str_replace(&with_umask, str_fmt("%s:%s", event->name, attr.name));
		visit_if_encoded(table, with_umask, attr.desc, visit, context);
	}
	if (!with_umask)
		visit_if_encoded(table, event->name, event->desc, visit, context);
}

void pfm_walk(struct pfm *pfm, const struct pmu *core, pfm_visitor *visit, void *context)
{
	const pfm_pmu_info_t *info = own_table(pfm, core);
	struct core_table table;

	if (!info)
		return;
	table = core_table(pfm, core, info->name);
	for (int idx = info->first_event; idx >= 0; idx = pfm->next_event(idx)) {
		pfm_event_info_t event = { .size = sizeof(event) };

		if (pfm->event_info(idx, PFM_OS_PERF_EVENT, &event) == PFM_SUCCESS)
			walk_event(&table, &event, visit, context);
	}
}
