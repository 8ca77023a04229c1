// SPDX-License-Identifier: BSD-2-Clause
#include "output/cgroup_identity.h"

#include <setjmp.h>
#include <stdarg.h>

#include "util/str.h"

#include <cmocka.h>

#define ID "0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"
#define UID "6e1f0c2a-94b7-4d3e-8a55-0f1e2d3c4b5a"
#define UNIT_UID "6e1f0c2a_94b7_4d3e_8a55_0f1e2d3c4b5a"
#define HASH "00112233445566778899aabbccddeeff"
#define POD_SLICE "kubepods-burstable-pod" UNIT_UID ".slice"
#define POD "kubepods.slice/kubepods-burstable.slice/" POD_SLICE

/* Each path is followed by "UNIT RUNTIME CONTAINER POD", with a dash for none. */
static const char *const cases[][2] = {
	{ "/", "- - - -" },
	{ "system.slice", "system.slice - - -" },
	{ "/system.slice/nginx.service/workers", "nginx.service - - -" },
	{ "user.slice/user@1000.service/app.slice/a.scope", "a.scope - - -" },
	{ "system.slice/docker-" ID ".scope", "docker-" ID ".scope docker " ID " -" },
	{ "docker/" ID, "- docker " ID " -" },
	{ "machine.slice/libpod-" ID ".scope/container", "libpod-" ID ".scope podman " ID " -" },
	{ "libpod_parent/libpod-" ID, "- podman " ID " -" },
	{ POD, POD_SLICE " - - " UID },
	{ POD "/cri-containerd-" ID ".scope",
	  "cri-containerd-" ID ".scope containerd " ID " " UID },
	{ POD "/crio-" ID ".scope", "crio-" ID ".scope cri-o " ID " " UID },
	{ "kubepods/besteffort/pod" UID "/" ID, "- - " ID " " UID },
	{ "kubepods/pod" HASH "/crio-" ID, "- cri-o " ID " " HASH },
	{ "system.slice/containerd.service/" POD_SLICE ":cri-containerd:" ID,
	  "containerd.service containerd " ID " " UID },
	/* These are no containers, and no pods. */
	{ POD "/crio-conmon-" ID ".scope", "crio-conmon-" ID ".scope - - " UID },
	{ "machine.slice/libpod-conmon-" ID ".scope", "libpod-conmon-" ID ".scope - - -" },
	{ "docker/" ID "0", "- - - -" },
	{ "docker/buildx", "- - - -" },
	{ "jobs/" ID, "- - - -" },
	{ "pod" UID, "- - - -" },
	{ "kubepods/pod" UID "x", "- - - -" },
};

static void a_path_gives_its_unit_container_and_pod(void **state)
{
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		scoped(cgroup_identity) struct cgroup_identity is = cgroup_identify(cases[i][0]);
		scoped_mem char *got = str_fmt("%s %s %s %s", is.unit ?: "-", is.runtime ?: "-",
					       is.container_id ?: "-", is.pod_uid ?: "-");

		assert_string_equal(got, cases[i][1]);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_path_gives_its_unit_container_and_pod),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
