// SPDX-License-Identifier: BSD-2-Clause
/* --topology */
#include "output/doc/topology.h"

#include "output/doc/document.h"
#include "output/doc/terminal.h"
#include "output/escape.h"
#include "output/json_writer.h"
#include "pmu/event/vendor.h"

struct topology {
	const struct machine *machine;
	struct catalog *catalog;
	const struct error *why_no_bpf;
};

static const char *const vendors[] = {
	[VENDOR_INTEL] = "Intel",
	[VENDOR_AMD] = "AMD",
	[VENDOR_ARM] = "Arm",
};

static const char *const kinds[] = {
	[PMU_CORE] = "core",
	[PMU_UNCORE] = "uncore",
	[PMU_OTHER] = "other",
};

char *core_model_id(const struct core_model *model)
{
	if (model->midr)
		return str_fmt("MIDR 0x%llx", (unsigned long long)model->midr);
	return model->family ? str_fmt("family %u model %u", model->family, model->model) : NULL;
}

/* "tool" is hstat's own, and has no type number. */
static bool is_other(const struct pmu *pmu)
{
	return pmu->kind != PMU_CORE && !str_equal(pmu->name, "tool");
}

void table_add_pmu(struct table *table, const struct pmu *pmu)
{
	scoped_mem char *cpus = cpuset_format(pmu->cpus);

	table_add(table, ALIGN_LEFT, "%s", pmu->name);
	table_add(table, ALIGN_LEFT, "%s", *cpus ? cpus : "none online");
	table_add(table, ALIGN_RIGHT, "%u", pmu->type);
}

static void add_core(struct table *table, const struct topology *topology, const struct pmu *core)
{
	struct core_model model = machine_core_model(topology->machine, core);
	scoped_mem char *id = core_model_id(&model);
	const char *nameless = machine_shares_pmu(topology->machine, core) ? "several" : "unknown";

	table_add_pmu(table, core);
	if (model.name && id)
		table_add(table, ALIGN_LEFT, "%s (%s)", model.name, id);
	else
		table_add(table, ALIGN_LEFT, "%s", model.name ?: id ?: nameless);
	table_add(table, ALIGN_LEFT, "%s", catalog_pfm_table(topology->catalog, core) ?: "none");
	table_end_row(table);
}

/* A machine without a core PMU has one type, which says nothing, unless the user has divided it. */
static bool has_core_types(const struct machine *machine)
{
	return machine->cores.n || machine->types.n > 1;
}

static void put_types(struct buffer *out, const struct machine *machine)
{
	scoped(table) struct table table = {};

	table_titles(&table, "CORE TYPE|CPUS|PMU|DESIGN");
	vec_for_each(each, &machine->types) {
		const struct core_type *type = *each;
		scoped(cpuset) struct cpuset *online = cpuset_and(type->cpus, machine->online);
		scoped_mem char *cpus = cpuset_format(online);

		table_add(&table, ALIGN_LEFT, "%s", type->name);
		table_add(&table, ALIGN_LEFT, "%s", *cpus ? cpus : "none online");
		table_add(&table, ALIGN_LEFT, "%s", pmu_name(type->pmu) ?: "none");
		table_add(&table, ALIGN_LEFT, "%s", type->design ?: "unknown");
		table_end_row(&table);
	}
	put_char(out, '\n');
	put_table(out, &table, "");
}

static const char *plural(size_t count)
{
	return count == 1 ? "" : "s";
}

/* Append a line for each core PMU that has data, or whose data is damaged. */
static void describe_data(struct vendor_data *data, const struct pmu *core, struct strings *lines)
{
	struct vendor_summary found = {};
	struct error *err = vendor_summarize(data, core, &found);

	if (err)
		strings_add_once(lines, "%s", err->cause);
	else if (found.path)
		strings_addf(lines, "%s: %zu event%s and %zu metric%s in %s", core->name,
			     found.nr_events, plural(found.nr_events), found.nr_metrics,
			     plural(found.nr_metrics), found.path);
	error_free(err);
	free(found.path);
}

static void put_vendor_data(struct buffer *out, const struct topology *topology)
{
	struct vendor_data *data = catalog_vendor_data(topology->catalog);
	scoped_mem char *advice = vendor_advice(data);
	scoped(strings) struct strings lines = {};

	vec_for_each(core, &topology->machine->cores)
		describe_data(data, *core, &lines);
	if (advice)
		strings_addf(&lines, "%s%s", lines.n ? "" : "none: ", advice);
	if (!lines.n)
		strings_addf(&lines, topology->machine->cores.n ?
					     "none" :
					     "none: it needs hardware counters");
	vec_for_each(line, &lines)
		put_between(out, line == lines.at ? "Vendor data:   " : "               ", *line,
			    "\n");
}

static void put_summary(struct buffer *out, const struct topology *topology)
{
	const struct machine *machine = topology->machine;
	scoped(cpuset) struct cpuset *absent = cpuset_minus(machine->possible, machine->online);
	scoped_mem char *online = cpuset_format(machine->online), *offline = cpuset_format(absent);

	put_fmt(out, "CPUs:          %s online", online);
	if (*offline)
		put_fmt(out, ", %s offline", offline);
	put(out, "\nCore types:    ");
	if (has_core_types(machine))
		put_fmt(out, "%zu%s", machine->types.n, machine->types.n > 1 ? " (hybrid)" : "");
	else
		put(out, "none: this machine has no hardware counters for its cores");
	if (topology->why_no_bpf)
		put_between(out, "\nBPF counters:  cannot load: ", topology->why_no_bpf->cause,
			    "\n");
	else
		put(out, "\nBPF counters:  can load\n");
	put_vendor_data(out, topology);
}

static void put_text(struct buffer *out, const void *data)
{
	const struct topology *topology = data;
	scoped(table) struct table cores = {}, others = {};

	put_summary(out, topology);
	if (has_core_types(topology->machine))
		put_types(out, topology->machine);
	table_titles(&cores, "CORE PMU|CPUS|>TYPE|MODEL|LIBPFM4 TABLE");
	table_titles(&others, "OTHER PMU|CPUS|>TYPE|COUNTS");
	vec_for_each(pmu, &topology->machine->pmus) {
		if (pmu->kind == PMU_CORE)
			add_core(&cores, topology, pmu);
		if (!is_other(pmu))
			continue;
		table_add_pmu(&others, pmu);
		table_add(&others, ALIGN_LEFT,
			  pmu->kind == PMU_UNCORE ? "system-wide only" : "CPUs or tasks");
		table_end_row(&others);
	}
	if (topology->machine->cores.n) {
		put_char(out, '\n');
		put_table(out, &cores, "");
	}
	put_char(out, '\n');
	put_table(out, &others, "");
}

static void begin_pmu(struct buffer *out, const struct pmu *pmu)
{
	json_begin_object(out, NULL);
	json_put_string(out, "name", pmu->name);
	json_put_cpus(out, "cpus", pmu->cpus);
	json_put_u64(out, "type", pmu->type);
	json_put_string(out, "kind", kinds[pmu->kind]);
}

static void put_json_data(struct buffer *out, const struct topology *topology,
			  const struct pmu *core)
{
	struct vendor_data *data = catalog_vendor_data(topology->catalog);
	struct vendor_summary found = {};
	struct error *err = vendor_summarize(data, core, &found);
	scoped_mem char *advice = found.path ? NULL : vendor_advice(data);

	json_begin_object(out, "vendor_data");
	json_put_string(out, "path", found.path);
	json_put_u64(out, "events", found.nr_events);
	json_put_u64(out, "metrics", found.nr_metrics);
	json_put_string(out, "why_not", err ? err->cause : advice);
	json_end_object(out);
	error_free(err);
	free(found.path);
}

static void put_json_core(struct buffer *out, const struct topology *topology,
			  const struct pmu *core)
{
	struct core_model model = machine_core_model(topology->machine, core);
	scoped_mem char *id = core_model_id(&model);

	begin_pmu(out, core);
	json_put_string(out, "vendor", vendors[model.vendor]);
	json_put_string(out, "model", model.name);
	json_put_string(out, "model_id", id);
	json_put_string(out, "libpfm4_table", catalog_pfm_table(topology->catalog, core));
	put_json_data(out, topology, core);
	json_end_object(out);
}

static void put_json_type(struct buffer *out, const struct machine *machine,
			  const struct core_type *type)
{
	scoped(cpuset) struct cpuset *online = cpuset_and(type->cpus, machine->online);

	json_begin_object(out, NULL);
	json_put_string(out, "name", type->name);
	json_put_string(out, "pmu", pmu_name(type->pmu));
	json_put_cpus(out, "cpus", online);
	json_put_string(out, "design", type->design);
	json_end_object(out);
}

static void put_json(struct buffer *out, const void *data)
{
	const struct topology *topology = data;
	const struct machine *machine = topology->machine;

	json_begin_document(out, "topology");
	json_put_string(out, "version", PACKAGE_VERSION);
	json_put_cpus(out, "possible", machine->possible);
	json_put_cpus(out, "online", machine->online);
	json_put_bool(out, "hybrid", machine_is_hybrid(machine));
	JSON_PUT_ARRAY(out, "pmus", core, &machine->cores, put_json_core(out, topology, *core));
	JSON_PUT_ARRAY(out, "core_types", type, &machine->types,
		       put_json_type(out, machine, *type));
	json_begin_array(out, "other_pmus");
	vec_for_each(pmu, &machine->pmus) {
		if (!is_other(pmu))
			continue;
		begin_pmu(out, pmu);
		json_end_object(out);
	}
	json_end_array(out);
	json_begin_object(out, "bpf");
	json_put_bool(out, "available", !topology->why_no_bpf);
	json_put_string(out, "why_not", topology->why_no_bpf ? topology->why_no_bpf->cause : NULL);
	json_end_object(out);
	json_end_document(out);
}

struct error *output_topology(const struct output_options *options, const struct machine *machine,
			      struct catalog *catalog, const struct error *why_no_bpf)
{
	return output_document(options, "--topology", &(struct document){ put_text, put_json },
			       &(struct topology){ machine, catalog, why_no_bpf });
}
