// SPDX-License-Identifier: BSD-2-Clause
#include <errno.h>
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "pmu/event/kernel_map.h"
#include "pmu/event/model_folder.h"
#include "pmu/event/search.h"
#include "tests/unit/support/encoded.h"
#include "tests/unit/support/formulas.h"
#include "util/file.h"

/* NOLINTBEGIN(bugprone-suspicious-missing-comma): the files are written over several lines. */

/*
 * Made-up tables in the kernel's layout; tests/cli/kernel-tables.bats checks the kernel's own.
 * json-c takes single quotes, which spare these tests most of their backslashes.
 */

#define HEADER "Family-model,Version,Filename,EventType\n"
#define X86_MAP                                                                                 \
	HEADER "GenuineIntel-6-9,v1,prefix,core\nGenuineIntel-6-(97|9A),v1,chip,core\n"         \
	       "GenuineIntel-6-8F-[0123],v1,early,core\nGenuineIntel-6-8F-[4-9],v1,chip,core\n" \
	       "AuthenticAMD-25-[[:xdigit:]]+,v1,amdzen3,core\nAuthenticAMD-26-[[:xdigit:]]+,v1,amdzen5,core\n"
#define ARM_MAP \
	"# MIDR,Version\n0x00000000410fd050,v1,arm/small,core\n0x00000000410fd0b0,v1,arm/big,core\n"

#define HYBRID_EVENTS                                                                                        \
	"[{'EventName': 'MADE.UP', 'EventCode': '0x11', 'UMask': '0x1', 'Unit': 'cpu_core'},"                \
	" {'EventName': 'MADE.UP', 'EventCode': '0x22', 'UMask': '0x2', 'Unit': 'cpu_atom'},"                \
	" {'EventName': 'BIG.ONLY', 'EventCode': '0x33', 'Unit': 'cpu_core', 'RetirementLatencyMean': 7.5}," \
	" {'EventName': 'UNC_M.READS', 'EventCode': '0x4', 'Unit': 'iMC', 'ScaleUnit': '64Bytes'}]"
#define MADE_UP "cpu_atom=8:222 cpu_core=4:111"

static struct trial *with_tables(struct machine *machine, const char *arch,
				 const char *const files[])
{
	scoped_mem char *dir = fixture_path(machine, "data");

	for (; *files; files += 2) {
		scoped_mem char *path = str_fmt("data/arch/%s/%s", arch, files[0]);

		fixture_write(machine, path, files[1]);
	}
	return trial_new(machine, dir);
}

/* Declares `trial` and `catalog`. The arguments after the architecture are paths and their texts.
 */
#define WITH_TABLES(machine, arch, ...)                                                 \
	scoped(trial) struct trial *trial =                                             \
		with_tables(machine, arch, (const char *const[]){ __VA_ARGS__, NULL }); \
	__attribute__((unused)) struct catalog *catalog = trial->catalog
#define WITH_CHIP(machine, events) \
	WITH_TABLES(machine, "x86", "mapfile.csv", X86_MAP, "chip/a.json", events)
#define WITH_METRICS(metrics)                                                                   \
	WITH_TABLES(fixture_new("rig", SYS_CPU "cpu0/tsc_freq_khz:1000"), "x86", "mapfile.csv", \
		    X86_MAP, "chip/a.json", HYBRID_EVENTS, "chip/m.json", "[" metrics "]")
#define METRIC(name, expr, more) "{'MetricName': '" name "', 'MetricExpr': '" expr "', " more "},"
#define BIG "'Unit': 'cpu_core', "

static void each_core_type_has_its_own_code(void **state)
{
	WITH_CHIP(fixture_new("rig"), HYBRID_EVENTS);
	scoped(events) struct events events = parse_events(catalog, "unc_m.reads");

	assert_encodes(catalog, "made.up,BIG:ONLY", MADE_UP ", cpu_atom=- cpu_core=4:33");
	assert_int_equal(events.at->encodings.n, 2);
	assert_about(events.at->encodings.at->scale, 64);
	assert_string_equal(events.at->encodings.at->unit, "Bytes");
}

static void a_hybrid_model_with_only_big_cores_gets_their_codes(void **state)
{
	WITH_CHIP(fixture_new("server", INTEL_MODEL("97")), HYBRID_EVENTS);

	assert_encodes(catalog, "made.up", "cpu=4:111");
}

static void one_pmu_over_both_core_types_gets_no_codes(void **state)
{
	struct machine *machine = fixture_new("server", INTEL_MODEL("97"));

	fixture_write(machine, SYS_PMU "cpu/events/slots", NULL);
	WITH_CHIP(machine, HYBRID_EVENTS);
	assert_refused(catalog, "made.up", ENOENT, "unknown event");
}

static void every_field_is_placed_or_the_event_is_refused(void **state)
{
	WITH_CHIP(
		fixture_new("server", SYS_PMU "cpu/format/offmodule_rsp:config2:0-63"),
		"[{'EventName': 'A', 'EventCode': '0x2a,0x2b', 'UMask': '0x1', 'CounterMask': '16', 'Invert': '1',"
		"  'EdgeDetect': '1', 'MSRIndex': '0x3E0,0x3E1', 'MSRValue': '0x5', 'SampleAfterValue': '9'},"
		" {'EventName': 'INST_RETIRED.ANY', 'EventCode': '0xA', 'Counter': 'Fixed counter 1'},"
		" {'EventName': 'C', 'Unit': 'CHA', 'EventCode': '0x35', 'UMask': '0x121', 'Filter': 'config1=0x40'},"
		" {'EventName': 'NEW', 'EventCode': '0x1', 'NewMask': '0x2'},"
		" {'EventName': 'BR_INST_RETIRED.COND_TAKEN_FWD', 'EventCode': '0xc4'},"
		" {'EventName': 'GONE', 'Unit': 'UPI LL'}]");

	assert_encodes(catalog, "a,inst_retired.any,cha_0/c/",
		       "cpu=4:1084012a:0:5, cpu=4:c0, uncore_cha_0=11:100002135:40");
	assert_refused(catalog, "new", ENOENT, "a field that this version of hstat does not know");
	assert_refused(catalog, "br_inst_retired.cond_taken_fwd", ENOENT, "extended unit mask");
	assert_refused(catalog, "gone", ENOENT, "needs the PMU uncore_upi");
}

static void an_older_zens_codes_are_never_taken(void **state)
{
	static const char events[] =
		"[{'EventName': 'made_up', 'UMask': '0x1'}, {'EventName': 'wide', 'EventCode': '0x1a0'}]";
	{
		WITH_TABLES(fixture_new("zen4"), "x86", "mapfile.csv", X86_MAP, "amdzen3/a.json",
			    events);

		assert_refused(catalog, "made_up", ENOENT, "has nothing for Zen 4");
	}
	WITH_TABLES(fixture_new("zen5"), "x86", "mapfile.csv", X86_MAP, "amdzen5/a.json", events);

	/* Code 0 is an event like any other here, and no fixed counter. */
	assert_encodes(catalog, "made_up,wide", "cpu=4:100, cpu=4:1000000a0");
}

static void arm_cores_have_their_own_folders_and_share_standard_events(void **state)
{
	WITH_TABLES(
		fixture_new("rk3588", SYS_PMU "arm_cmn_0/type:30", SYS_PMU "arm_cmn_0/cpumask:0",
			    SYS_PMU "arm_cmn_0/identifier:43c01",
			    SYS_PMU "arm_cmn_0/format/type:config:0-15",
			    SYS_PMU "arm_cmn_0/format/eventid:config:16-26"),
		"arm64", "mapfile.csv", ARM_MAP, "common.json",
		"[{'EventName': 'SHARED', 'EventCode': '0x70'}, {'EventName': 'UNUSED', 'EventCode': '0x71'}]",
		"arm/small/a.json",
		"[{'ArchStdEvent': 'shared'}, {'EventName': 'OWN', 'EventCode': '0xc1'}]",
		"arm/big/a.json",
		"[{'ArchStdEvent': 'SHARED'}, {'EventName': 'OWN', 'EventCode': '0x101'}]",
		"arm/mesh/sys/a.json",
		"[{'EventName': 'hits', 'EventidCode': '0x2', 'NodeType': '0x5', 'Unit': 'arm_cmn', 'Compat': '(434|43c).*'},"
		" {'EventName': 'other', 'EventidCode': '0x3', 'Unit': 'arm_cmn', 'Compat': '43'}]");
	scoped(events) struct events events = parse_events(catalog, "shared,own");
	const uint64_t want[2][2] = { { 0x70, 0x70 }, { 0xc1, 0x101 } };

	for (size_t i = 0; i < 2; i++)
		vec_for_each(enc, &events.at[i].encodings)
			assert_int_equal(enc->code.config,
					 want[i][!!strstr(enc->pmu->name, "a76")]);
	assert_encodes(catalog, "hits", "arm_cmn_0=30:20005");
	assert_refused(catalog, "unused", ENOENT, "unknown event");
	assert_refused(catalog, "other", ENOENT, "unknown event");
}

static void a_midr_stands_for_its_revision_and_later_ones(void **state)
{
	scoped(fixture) struct machine *machine = fixture_new(
		"neoverse-v1", SYS_CPU "cpu{0-3}/regs/identification/midr_el1:0x00000000411fd402");

	assert_true(cpu_id_matches("0x410fd403", machine, *machine->cores.at));
	assert_true(cpu_id_matches("0x411fd402", machine, *machine->cores.at));
	assert_false(cpu_id_matches("0x411fd403", machine, *machine->cores.at));
	assert_false(cpu_id_matches("0x410fd410", machine, *machine->cores.at));
}

static void damage_is_an_error_that_names_the_file(void **state)
{
	static const char *const cases[][3] = {
		{ "mapfile.csv", HEADER "GenuineIntel-6-97,v1,chip,core\nGenuineIntel-6-9A,v1,ch",
		  "mapfile.csv: line 3: the row is not" },
		{ "mapfile.csv", HEADER "a{9}{9},v1,chip,core\n",
		  "mapfile.csv: line 2: 'a{9}{9}' is not a pattern" },
		{ "mapfile.csv", "core,chip,v1,GenuineIntel-6-97\n", "line 1: the row is not" },
		{ "mapfile.csv", HEADER "(97,v1,chip,core\n", "line 2: '(97' is not a pattern" },
		{ "mapfile.csv", HEADER "x,v1,../chip,core\n",
		  "line 2: '../chip' is not a folder" },
		{ "chip", NULL, "x86/chip: No such file" },
		{ "chip/a.json", NULL, "chip/core.index is missing" },
		{ "chip/b.json", "[{'EventName': 'A", "chip/b.json: line 1" },
		{ "chip/b.json", "{}", "chip/b.json: the top level is not an array" },
		{ "chip/b.json", "[{}, 7]", "chip/b.json: entry 2: it is not an object" },
		{ "chip/b.json", "[{'ArchStdEvent': 'X'}]",
		  "chip/b.json: entry 1: no file beside" },
		{ "chip/a.json", "[{'EventName': 'MADE.UP', 'UMask': 'z'}]",
		  "a.json: made.up: UMask \"z\"" },
		{ "chip/core.index", "", "core.index: line 1" },
		{ "chip/core.index", "hstat-index 1 2\na\t{}\n", "core.index has 1 entries" },
		{ "chip/core.index", "hstat-index 1 2\na\t{}\nb\t{'E",
		  "core.index: line 3: the entry is cut" },
		{ "chip/core.index", "hstat-index 1 2\nb\t{}\na\t{}\n",
		  "core.index: line 3: the entry is out of" },
		{ "chip/core.index", "hstat-index 1 1\nmade.up\t{,}\n",
		  "core.index: line 2: the entry is not" },
	};
	WITH_CHIP(fixture_new("rig"), HYBRID_EVENTS);

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		scoped_mem char *path = str_fmt("data/arch/x86/%s", cases[i][0]);
		scoped_mem char *dir = fixture_path(trial->machine, "data");
		scoped(catalog) struct catalog *fresh = catalog_new(trial->machine, dir);

		fixture_write(trial->machine, "data", NULL);
		fixture_write(trial->machine, "data/arch/x86/mapfile.csv", X86_MAP);
		fixture_write(trial->machine, "data/arch/x86/chip/a.json", HYBRID_EVENTS);
		fixture_write(trial->machine, path, cases[i][1]);
		assert_refused(fresh, "made.up", EBADMSG, cases[i][2]);
		assert_encodes(fresh, "cs", "software=1:3");
	}
}

static void an_index_reads_as_its_json_does_however_it_was_saved(void **state)
{
	WITH_TABLES(
		fixture_new("rig"), "x86", "mapfile.csv",
		"\xef\xbb\xbf\"Family-model\";Version;Filename;EventType\r\n\r\n\"GenuineIntel-6-(97|9A)\";v1;chip;core",
		"chip/a.json", "\xef\xbb\xbf" HYBRID_EVENTS "\r\n", "chip/._a.json", "not JSON");
	scoped_mem char *root = fixture_path(trial->machine, "data/arch/x86"), *text = NULL,
			*saved = NULL;
	scoped(model_folder) struct model_folder folder = { root, str_fmt("%s/chip", root) };
	scoped_mem char *index = str_fmt("%s/core.index", folder.path);
	scoped(strings) struct strings lines = {};

	assert_no_error(model_folder_index(&folder, folder.path));
	fixture_write(trial->machine, "data/arch/x86/chip/a.json", NULL);
	assert_no_error(file_read_text(index, 4096, &text));
	strings_split(&lines, text, '\n');
	str_replace(&text, strings_join(&lines, " \r\n"));
	saved = str_fmt("\xef\xbb\xbf%s", text);
	fixture_write(trial->machine, "data/arch/x86/chip/core.index", saved);
	assert_encodes(catalog, "made.up", MADE_UP);
}

static double big_value(struct trial *trial, const char *name, const struct made_up *counts)
{
	trial_select(trial, name);
	return value_of(trial_find(trial, name, "cpu_core"), counts);
}

static void perfs_syntax_has_perfs_meaning(void **state)
{
	WITH_METRICS(
		METRIC("half", "cpu_core@MADE.UP\\\\,cmask\\\\=2@k / 2", BIG "'ScaleUnit': '100%'") METRIC(
			"whole", "half * 2 + d_ratio(5, 0) + 7 % 4 + (1 | 1 ^ 1) + (1 ^ 1)",
			BIG) METRIC("choice",
				    "cpu@topdown\\\\-retiring@ if has_event(tx\\\\-start) | #has_pmem else cycles",
				    BIG)
			METRIC("model",
			       "cycles * strcmp_cpuid_str(GenuineIntel\\\\-6\\\\-97) * (2 if #core_wide < 1 else 3)",
			       BIG) METRIC("ticks", "cycles / msr@tsc\\\\,cpu=cpu_core@",
					   BIG) METRIC("core_frequency", "cycles / TSC", BIG)
				METRIC("boxes", "UNC_M.READS / source_count(UNC_M.READS)", "")
					METRIC("watts",
					       "power@energy\\\\-pkg@ * 61 / (duration_time * 1e6)",
					       BIG));

	assert_about(big_value(trial, "half", COUNTS({ "cpu_core/MADE.UP,cmask=2/k", 3 })), 150);
	assert_string_equal(trial_find(trial, "half", "cpu_core")->unit, "%");
	/* A metric is referred to before its scale. */
	assert_about(big_value(trial, "whole", COUNTS({ "MADE.UP", 3 })), 3 + 0 + 3 + 1 + 0);
	assert_about(big_value(trial, "choice", COUNTS({ "cycles", 9 })), 9);
	assert_about(big_value(trial, "model", COUNTS({ "cycles", 9 })), 18);
	assert_about(big_value(trial, "ticks", COUNTS({ "cycles", 1e6 })), 1 / TRIAL_ON_CPU_S);
	assert_about(big_value(trial, "core_frequency", COUNTS({ "cycles", 1e6 })),
		     1 / TRIAL_ELAPSED_S);
	trial_select(trial, "boxes,watts");
	/* An operand comes in its event's unit, and the formula wants the count. */
	assert_about(value_of(trial_find(trial, "boxes", NULL), COUNTS({ "UNC_M.READS", 640 })), 5);
	assert_about(value_of(trial_find(trial, "watts", NULL), COUNTS({ "energy-pkg", 30 })),
		     30 / TRIAL_ELAPSED_S);
}

static void a_latency_is_typical_or_there_is_no_value(void **state)
{
	WITH_METRICS(METRIC("mean", "BIG.ONLY * BIG.ONLY:R",
			    BIG) METRIC("capped", "cycles * min(cpu_core@MADE.UP@R, 24)",
					BIG) METRIC("none", "cycles * cpu_core@MADE.UP@R", BIG)
			     METRIC("broken", "cycles +", BIG)
				     METRIC("plain", "cycles",
					    BIG "'MetricConstraint': 'NO_GROUP_EVENTS_NMI'"));

	assert_about(big_value(trial, "mean", COUNTS({ "BIG.ONLY", 2 })), 15);
	assert_about(big_value(trial, "capped", COUNTS({ "cycles", 2 })), 48);
	trial_select(trial, "none,broken,plain");
	assert_true(trial_find(trial, "mean", "cpu_core")->is_estimate);
	assert_true(trial_find(trial, "capped", "cpu_core")->is_estimate);
	assert_false(trial_find(trial, "plain", "cpu_core")->is_estimate);
	assert_int_equal(trial_find(trial, "plain", "cpu_core")->grouping, GROUP_WITHOUT_WATCHDOG);
	assert_non_null(strstr(trial_find(trial, "none", "cpu_core")->why_not, "only sampling"));
	assert_non_null(strstr(trial_find(trial, "broken", "cpu_core")->why_not,
			       "m.json: broken: column 9"));
}

static void a_built_in_name_keeps_its_meaning(void **state)
{
	WITH_METRICS(METRIC("IPC", "MADE.UP", "'MetricGroup': 'Cache'")
			     METRIC("twice", "2 * ipc", BIG "'MetricGroup': 'Own'"));

	assert_about(big_value(trial, "ipc", COUNTS({ "instructions", 6 }, { "cycles", 3 })), 2);
	assert_about(big_value(trial, "vendor:IPC", COUNTS({ "MADE.UP", 5 })), 5);
	assert_about(big_value(trial, "twice", COUNTS({ "MADE.UP", 5 })), 10);
	trial_restart(trial);
	trial_select(trial, "Cache,Own");
	assert_null(trial_find(trial, "vendor:IPC", "cpu_core"));
	assert_null(trial_find(trial, "twice", "cpu_atom"));
	trial_select(trial, "vendor:cache");
	assert_non_null(trial_find(trial, "vendor:IPC", "cpu_atom"));
	assert_fails_with(metrics_select(trial->metrics, "vendor:cpi", &trial->formulas),
			  "no metric or group");
}

static void a_users_file_may_be_in_perfs_format(void **state)
{
	WITH_METRICS(METRIC("theirs", "MADE.UP / 4", "'ScaleUnit': '100%'"));

	assert_succeeds(trial_load(
		trial, "[{'EventName': 'E'}," METRIC("a", "theirs + b", "'ScaleUnit': '2x'")
			       METRIC("b", "cycles", BIG "'ScaleUnit': '1e3y'")
				       METRIC("b", "0", "'Unit': 'cpu_atom'") "]"));
	assert_about(big_value(trial, "a", COUNTS({ "MADE.UP", 8 }, { "cycles", 3 })), 10);
	assert_about(value_of(trial_find(trial, "a", "cpu_atom"), COUNTS({ "MADE.UP", 8 })), 4);
	assert_fails_with(trial_load(trial, "[" METRIC("c", "1 +", "") "]"),
			  "metric 1 (c): column 4");
}

static void a_small_cores_nodes_join_the_built_in_tree(void **state)
{
	WITH_METRICS(
		METRIC("tma_ifetch_latency", "MADE.UP",
		       "'Unit': 'cpu_atom', 'ScaleUnit': '100%',"
		       "'MetricGroup': 'TopdownL2;tma_frontend_bound_group'")
			METRIC("tma_leaf", "MADE.UP",
			       "'Unit': 'cpu_atom', 'ScaleUnit': '100%', 'BriefDescription': 'Why',"
			       "'MetricGroup': 'TopdownL3;tma_L3_group;tma_ifetch_latency_group',"
			       "'MetricThreshold': 'tma_leaf > 0.05 & tma_ifetch_latency > 0.15'"));
	const struct formula *leaf;

	assert_succeeds(metrics_select_tree(trial->metrics, machine_pmu(trial->machine, "cpu_atom"),
					    NULL, 3, &trial->formulas));
	leaf = trial_find(trial, "tma_leaf", "cpu_atom");
	assert_non_null(leaf);
	assert_string_equal(leaf->parent, "tma_fetch_latency");
	assert_string_equal(leaf->meaning, "Why");
	assert_string_equal(leaf->threshold.names.at[1], "tma_fetch_latency");
	assert_true(trial_find(trial, "tma_fetch_latency", "cpu_atom")->has_children);
	assert_int_equal(threshold_judge(&leaf->threshold, (double[]){ 6, 16 }), THRESHOLD_OVER);
	assert_int_equal(threshold_judge(&leaf->threshold, (double[]){ 6, 14 }), THRESHOLD_UNDER);
	assert_int_equal(threshold_judge(&leaf->threshold, (double[]){ 4, NAN }), THRESHOLD_UNDER);
	assert_int_equal(threshold_judge(&leaf->threshold, (double[]){ 6, NAN }),
			 THRESHOLD_UNKNOWN);
}

static void intels_own_thresholds_are_in_percent(void **state)
{
	WITH_METRICS("");
	const struct threshold *threshold;

	assert_succeeds(trial_load(
		trial,
		"{'Metrics': [{'MetricName': 'DRAM_Bound', 'Category': 'TMA', 'Formula': '1', 'Threshold': {'BaseFormula': 'metric_TMA_....DRAM_Bound(%) > 10 & metric_TMA_Backend_Bound(%) > 20'}}]}"));
	trial_select(trial, "tma_dram_bound");
	threshold = &trial->formulas.at[0]->threshold;
	assert_int_equal(threshold->names.n, 2);
	assert_string_equal(threshold->names.at[0], "tma_dram_bound");
	assert_int_equal(strcasecmp(threshold->names.at[1], "tma_backend_bound"), 0);
	assert_int_equal(threshold_judge(threshold, (double[]){ 11, 21 }), THRESHOLD_OVER);
	assert_int_equal(threshold_judge(threshold, (double[]){ 9, 21 }), THRESHOLD_UNDER);
}

static void only_another_spelling_is_suggested(void **state)
{
	static const char *const names[] = {
		"mem_load_retired.l3_miss", "l2_rqsts.hit",    "cas_count.rd",
		"itlb_misses.walks",	    "uops_issued.any", "br_inst_retired.near_call",
		"inst_retired.far"
	};
	static const char *const cases[][2] = {
		{ "mem_laod_retired.l3_miss", "mem_load_retired.l3_miss" },
		{ "MEM-LOAD-RETIRED-L3-MISSES", "mem_load_retired.l3_miss" },
		{ "uopsissued.any", "uops_issued.any" },
		{ "mem_load_retired.l2_miss" },
		{ "mem_load_retired.l4_miss" },
		{ "mem_load_retired.l3_hit" },
		{ "cas_count.wr" },
		{ "dtlb_misses.walks" },
		{ "br_inst_retired.far_call" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		scoped(suggestion) struct suggestion suggestion = { .word = cases[i][0] };

		for (size_t j = 0; j < ARRAY_SIZE(names); j++)
			suggestion_offer(&suggestion, names[j]);
		assert_string_equal(suggestion_best(&suggestion) ?: "", cases[i][1] ?: "");
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_core_type_has_its_own_code),
		cmocka_unit_test(a_hybrid_model_with_only_big_cores_gets_their_codes),
		cmocka_unit_test(one_pmu_over_both_core_types_gets_no_codes),
		cmocka_unit_test(every_field_is_placed_or_the_event_is_refused),
		cmocka_unit_test(an_older_zens_codes_are_never_taken),
		cmocka_unit_test(arm_cores_have_their_own_folders_and_share_standard_events),
		cmocka_unit_test(a_midr_stands_for_its_revision_and_later_ones),
		cmocka_unit_test(damage_is_an_error_that_names_the_file),
		cmocka_unit_test(an_index_reads_as_its_json_does_however_it_was_saved),
		cmocka_unit_test(perfs_syntax_has_perfs_meaning),
		cmocka_unit_test(a_latency_is_typical_or_there_is_no_value),
		cmocka_unit_test(a_built_in_name_keeps_its_meaning),
		cmocka_unit_test(a_users_file_may_be_in_perfs_format),
		cmocka_unit_test(a_small_cores_nodes_join_the_built_in_tree),
		cmocka_unit_test(intels_own_thresholds_are_in_percent),
		cmocka_unit_test(only_another_spelling_is_suggested),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
/* NOLINTEND(bugprone-suspicious-missing-comma) */
