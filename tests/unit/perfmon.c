// SPDX-License-Identifier: BSD-2-Clause
#include <errno.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "pmu/event/vendor.h"
#include "tests/unit/support/encoded.h"
#include "tests/unit/support/fixture.h"

/* Made-up lists. tests/unit/perfmon_data.c checks Intel's own. */

#define HEADER "Family-model,Version,Filename,EventType,Core Type,Native Model ID,Core Role Name\n"
#define HYBRID_MAP                                                            \
	HEADER                                                                \
	"GenuineIntel-6-9,V1,/prefix.json,core,,,\n"                          \
	"GenuineIntel-6-97,V1,/small.json,hybridcore,0x20,0x1,Atom\n"         \
	"GenuineIntel-6-97,V1,/big.json,hybridcore,0x40,0x1,Core\n"           \
	"GenuineIntel-6-97,V1,/absent.json,uncore,,,\n"                       \
	"GenuineIntel-6-97,V1,/big.json,metrics,0x40,0x1,Core\n"              \
	"GenuineIntel-6-C5,V1,/small.json,hybridcore,0x20,0x3,Atom\n"         \
	"GenuineIntel-6-C5,V1,/tiny.json,hybridcore,0x20,0x2,LowPower_Atom\n" \
	"GenuineIntel-6-C5,V1,/big.json,hybridcore,0x40,0x3,Core\n"
#define SERVER_MAP                                                \
	HEADER                                                    \
	"GenuineIntel-6-8F-[0123],V1,/small.json,core,,,\n"       \
	"GenuineIntel-6-8F-[456789ABCDEF],V1,/big.json,core,,,\n" \
	"GenuineIntel-6-8F,V1,/uncore.json,uncore,,,\n"

/* json-c takes single quotes, which spare these tests their backslashes. */
#define LIST(events) "{'Header': {}, 'Events': [" events "]}"
#define EVENT(name, code, umask, more) \
	"{'EventName': '" name "', 'EventCode': '" code "', 'UMask': '" umask "', " more "},"

static const char big_list[] = LIST(
	/* clang-format off */
	EVENT("MADE.UP", "0x11", "0x01", "'BriefDescription': 'Made up'")
	EVENT("BIG.ONLY", "0x12", "0x02", "'CounterMask': '16', 'EdgeDetect': '1', 'Invert': '1'")
	EVENT("OFF.CORE", "0x2A,0x2B", "0x01", "'MSRIndex': '0x1a6,0x1a7', 'MSRValue': '0x3F803C0001'")
	EVENT("LOAD.LATENCY", "0xcd", "0x01", "'MSRIndex': '0x3F6', 'MSRValue': '0x80'")
	EVENT("FRONT.END", "0xc6", "0x01", "'MSRIndex': '0x3F7', 'MSRValue': '0x11'")
	EVENT("NEW.MSR", "0xc6", "0x01", "'MSRIndex': '0x999', 'MSRValue': '0x11'")
	EVENT("WIDE.MASK", "0x13", "0x04", "'UMaskExt': '0x01', 'Equal': '1'")
	EVENT("FIXED.ZERO", "0x00", "0x01", "")
	EVENT("FIXED.ONE", "0x00", "0x02", "")
	EVENT("FIXED.TWO", "0x00", "0x03", "")
	EVENT("FIXED.FIVE", "0x00", "0x06", ""));
static const char uncore_list[] = LIST(
	EVENT("UNC_M_A.RD", "0x05", "0xcf", "'Unit': 'iMC'")
	EVENT("UNC_M_TICKS", "0x00", "0x01", "'Unit': 'iMC', 'Counter': 'FIXED'")
	EVENT("UNC_CHA_A", "0x35", "0x01", "'Unit': 'CHA', 'UMaskExt': '0xC817FE'")
	EVENT("UNC_IIO_A", "0x83", "0x04", "'Unit': 'IIO', 'UMaskExt': '0x70010', 'PortMask': '0x01', 'FCMask': '0x07'")
	EVENT("UNC_UPI_A", "0x01", "0x00", "'Unit': 'UPI LL'"));
/* clang-format on */

static struct catalog *catalog_with_lists(const struct machine *machine, const char *mapfile)
{
	scoped_mem char *dir = fixture_path(machine, "lists");

	fixture_write(machine, "lists/mapfile.csv", mapfile);
	fixture_write(machine, "lists/big.json", big_list);
	fixture_write(machine, "lists/small.json", LIST(EVENT("MADE.UP", "0x22", "0x02", "")));
	fixture_write(machine, "lists/tiny.json", "[" EVENT("MADE.UP", "0x33", "0x03", "") "]");
	fixture_write(machine, "lists/uncore.json", uncore_list);
	return catalog_new(machine, dir);
}

#define WITH_LISTS(mapfile, ...)                                            \
	scoped(fixture) struct machine *machine = fixture_new(__VA_ARGS__); \
	scoped(catalog) struct catalog *catalog = catalog_with_lists(machine, mapfile)

#define MADE_UP "cpu_atom=8:222 cpu_core=4:111"

static void each_core_type_has_its_own_code(void **state)
{
	WITH_LISTS(HYBRID_MAP, "arrowlake-h");

	assert_encodes(catalog, "made.up", "cpu_atom=10:222 cpu_core=4:111 cpu_lowpower=11:333");
	assert_encodes(catalog, "cpu_atom/MADE:UP/,cpu_core/wide.mask/",
		       "cpu_atom=10:222, cpu_core=4:11000000413");
	assert_refused(catalog, "made.upp", ENOENT, "did you mean 'made.up'");
}

static void every_field_is_placed(void **state)
{
	WITH_LISTS(HYBRID_MAP, "rig");

	assert_encodes(catalog, "big.only", "cpu_atom=- cpu_core=4:10840212");
	assert_encodes(catalog, "big.only/cmask=1,inv=0/", "cpu_atom=- cpu_core=4:1040212");
	assert_encodes(catalog, "cpu_core/off.core/,cpu_core/front.end/",
		       "cpu_core=4:12a:3f803c0001, cpu_core=4:1c6:11");
	assert_encodes(catalog, "cpu_core/fixed.zero/,cpu_core/fixed.one/",
		       "cpu_core=4:c0, cpu_core=4:3c");
	assert_encodes(catalog, "cpu_core/fixed.two/,cpu_core/fixed.five/",
		       "cpu_core=4:300, cpu_core=4:19c");
}

static void an_event_that_needs_pebs_is_refused_and_not_listed(void **state)
{
	WITH_LISTS(HYBRID_MAP, "alderlake");
	scoped(listing) struct listing listing = {};

	assert_refused(catalog, "load.latency", EOPNOTSUPP, "only while PEBS samples it");
	assert_refused(catalog, "cpu_core/event=0xcd,umask=1,ldlat=4/", EOPNOTSUPP, "PEBS");
	assert_refused(catalog, "cpu_atom/event=0xd0,umask=5,ldlat=4/", EOPNOTSUPP, "PEBS");
	assert_no_error(catalog_list(catalog, "load.latency", &listing));
	assert_int_equal(listing.n, 0);
}

/* The big cores' code for load latency is a divider event on the small ones. */
static void only_the_core_type_that_needs_pebs_loses_a_code(void **state)
{
	WITH_CATALOG("alderlake", SYS_PMU "cpu_core/events/mem-loads:event=0xcd,umask=0x1,ldlat=3",
		     SYS_PMU "cpu_atom/events/mem-loads:event=0xd0,umask=0x5,ldlat=3");

	assert_encodes(catalog, "r1cd", "cpu_atom=10:1cd cpu_core=-");
	assert_refused(catalog, "mem-loads", EOPNOTSUPP, "PEBS");
}

static void a_field_that_cannot_be_placed_is_never_dropped(void **state)
{
	WITH_LISTS(HYBRID_MAP, "rig");
	scoped(listing) struct listing listing = {};

	assert_no_error(catalog_list(catalog, "wide.mask", &listing));
	assert_no_error(catalog_list(catalog, "new.msr", &listing));
	assert_int_equal(listing.n, 0);
	assert_refused(catalog, "wide.mask", ERANGE, "umask=0x104 does not fit");
	assert_refused(catalog, "new.msr", ENOENT, "model-specific register");
}

static void a_server_is_chosen_by_its_stepping_and_has_uncore_events(void **state)
{
	WITH_LISTS(SERVER_MAP, "server");

	assert_encodes(catalog, "made.up", "cpu=4:111");
	assert_encodes(catalog, "UNC_M_A:RD,imc_1/unc_m_ticks/",
		       "uncore_imc_0=14:cf05 uncore_imc_1=15:cf05, uncore_imc_1=15:ff");
	assert_encodes(catalog, "cha_0/unc_cha_a/,unc_iio_a",
		       "uncore_cha_0=11:c817fe00000135, uncore_iio_0=13:7001000000483");
	assert_refused(catalog, "unc_upi_a", ENOENT, "needs the PMU uncore_upi");
}

static void one_pmu_over_a_hybrid_chip_gets_no_list(void **state)
{
	WITH_LISTS(HYBRID_MAP, "server", INTEL_MODEL("C5"));

	assert_refused(catalog, "made.up", ENOENT, "lists has nothing for");
}

static void the_metric_file_is_found_by_role(void **state)
{
	WITH_LISTS(HYBRID_MAP, "rig");
	scoped_mem char *want = fixture_path(machine, "lists/big.json");
	scoped(vendor_metrics) struct vendor_metrics big = {}, small = {};
	struct vendor_data *data = catalog_vendor_data(catalog);

	assert_no_error(vendor_metrics(data, machine_pmu(machine, "cpu_core"), &big));
	assert_no_error(vendor_metrics(data, machine_pmu(machine, "cpu_atom"), &small));
	assert_string_equal(big.intel_file, want);
	assert_null(small.intel_file);
}

static void files_saved_by_other_programs_load(void **state)
{
	WITH_LISTS("\xef\xbb\xbf\"Filename\",Family-model,EventType,Core Role Name\r\n\r\n"
		   "\"/a,\"\"b\"\".json\", GenuineIntel-6-97 ,hybridcore,Atom\r\n,,,\r\n"
		   "/big.json,GenuineIntel-6-97,hybridcore,Core",
		   "rig");

	fixture_write(
		machine, "lists/a,\"b\".json",
		"\xef\xbb\xbf{\r\n'Events': [{'EventName': 'MADE.UP', 'EventCode': 34, 'UMask': '2'}]\r\n}\r\n");
	assert_encodes(catalog, "made.up", MADE_UP);
}

static void a_mapfile_may_have_semicolons(void **state)
{
	WITH_LISTS("Family-model;Filename;EventType\nGenuineIntel-6-8F;/big.json;core\n", "server");

	assert_encodes(catalog, "made.up", "cpu=4:111");
}

static void a_damaged_mapfile_is_refused_with_its_line(void **state)
{
	static const char *const cases[][2] = {
		{ "", "mapfile.csv: line 1: the file is empty" },
		{ "a,b\n", "mapfile.csv: line 1: the header has no column 'Family-model'" },
		{ HEADER "\nGenuineIntel-6-97,V1\n", "line 3: the row has no Filename" },
		{ HEADER "Intel,V1,/a,core\n", "line 2: 'Intel' is not a CPU model" },
		{ HEADER "GenuineIntel-6-55-[0-4],V1,/a,core\n",
		  "line 2: 'GenuineIntel-6-55-[0-4]'" },
		{ HEADER "GenuineIntel-6-97,V1,\"/a,core\n", "line 2: a quote is never closed" },
		{ HEADER "GenuineIntel-6-97,V1,/a,hybridcore,,,Atom.\n", "line 2: 'Atom.' is not" },
		{ HEADER "GenuineIntel-6-97,V1,/a_core.json,hybrid,,,Atom\n",
		  "line 2: 'hybrid' is not" },
		{ HEADER "GenuineIntel-6-97,V1,/a,hybridcore\n",
		  "line 2: the row has no Core Role" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		WITH_LISTS(cases[i][0], "rig");

		assert_refused(catalog, "made.up", EBADMSG, cases[i][1]);
		assert_encodes(catalog, "cs,slots", "software=1:3, cpu_atom=- cpu_core=4:400");
	}
}

static void a_damaged_list_is_refused_with_its_place(void **state)
{
	static const char *const cases[][2] = {
		{ "", "small.json: line 1, column 1" },
		{ "{'Events': [\n  {'a' 1}]}", "small.json: line 2, column 8" },
		{ "{'Events': []} x",
		  "small.json: line 1, column 16: not valid JSON: more follows" },
		{ "[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[", "nesting too deep" },
		{ "null", "small.json: not an event list" },
		{ "{'Metrics': []}", "small.json: not an event list" },
		{ LIST("7"), "small.json: Events[0]: it has no EventName" },
		{ LIST("{'EventName': 'A'}"), "Events[0], A: it has no EventCode" },
		{ LIST(EVENT("A", "1", "2", "") EVENT("B", "1", "0xZZ", "")),
		  "Events[1], B: UMask \"0xZZ\" is not a number" },
		/* Or all its events would pass for unsupported. */
		{ NULL, "small.json: No such file" },
	};
	WITH_LISTS(HYBRID_MAP, "rig");

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		fixture_write(machine, "lists/small.json", cases[i][0]);
		assert_refused(catalog, "made.up", EBADMSG, cases[i][1]);
	}
}

static void a_folder_without_this_machines_lists_leaves_names_to_libpfm4(void **state)
{
	WITH_LISTS(HEADER "GenuineIntel-6-8F,V1,/absent.json,core,,,\n", "server");

	assert_encodes(catalog, "inst_retired.any_p", "cpu=4:c0");
}

static void a_folder_without_a_mapfile_is_an_error(void **state)
{
	WITH_LISTS(HYBRID_MAP, "rig");

	fixture_write(machine, "lists/mapfile.csv", NULL);
	assert_refused(catalog, "made.up", EBADMSG, "lists/mapfile.csv: No such file");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_core_type_has_its_own_code),
		cmocka_unit_test(every_field_is_placed),
		cmocka_unit_test(an_event_that_needs_pebs_is_refused_and_not_listed),
		cmocka_unit_test(only_the_core_type_that_needs_pebs_loses_a_code),
		cmocka_unit_test(a_field_that_cannot_be_placed_is_never_dropped),
		cmocka_unit_test(a_server_is_chosen_by_its_stepping_and_has_uncore_events),
		cmocka_unit_test(one_pmu_over_a_hybrid_chip_gets_no_list),
		cmocka_unit_test(the_metric_file_is_found_by_role),
		cmocka_unit_test(files_saved_by_other_programs_load),
		cmocka_unit_test(a_mapfile_may_have_semicolons),
		cmocka_unit_test(a_damaged_mapfile_is_refused_with_its_line),
		cmocka_unit_test(a_damaged_list_is_refused_with_its_place),
		cmocka_unit_test(a_folder_without_this_machines_lists_leaves_names_to_libpfm4),
		cmocka_unit_test(a_folder_without_a_mapfile_is_an_error),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
