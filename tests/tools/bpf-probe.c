// SPDX-License-Identifier: BSD-2-Clause
/*
 * bpf-probe counters|tasks: succeed if this kernel offers what that kind of BPF counting needs, or
 * else say what it lacks. It shares no code with hstat, so a fault in hstat's own programs cannot
 * be taken for one of the kernel's.
 */
#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <err.h>

#include "tests/tools/bpf-probe.skel.h"
#include "util/str.h"

int main(int argc, char **argv)
{
	LIBBPF_OPTS(bpf_test_run_opts, run, .flags = BPF_F_TEST_RUN_ON_CPU);
	bool tasks = argc == 2 && str_equal(argv[1], "tasks");
	struct bpf_probe_bpf *skel;

	if (argc != 2 || !(tasks || str_equal(argv[1], "counters")))
		errx(2, "usage: bpf-probe counters|tasks");
	libbpf_set_print(NULL);
	skel = bpf_probe_bpf__open();
	if (!skel)
		err(2, "cannot open the probe");
	bpf_program__set_autoload(skel->progs.on_switch, tasks);
	bpf_map__set_autocreate(skel->maps.marks, tasks);
	if (bpf_probe_bpf__load(skel))
		err(1, "the kernel refuses BPF programs for %s", argv[1]);
	if (bpf_prog_test_run_opts(bpf_program__fd(skel->progs.read_counter), &run))
		err(1, "the kernel does not run a BPF program on a chosen CPU");
	bpf_probe_bpf__destroy(skel);
	return 0;
}
