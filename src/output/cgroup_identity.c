// SPDX-License-Identifier: BSD-2-Clause
/*
 * Runtimes name a cgroup in one of two ways. With systemd's driver it is a unit, such as
 * kubepods-burstable-podUID.slice/crio-ID.scope, and the UID has underscores for its dashes. With
 * the cgroupfs driver it is a plain path, such as kubepods/burstable/podUID/ID or docker/ID.
 */
#include "output/cgroup_identity.h"

#include "util/str.h"

#define HEX "0123456789abcdef"

enum {
	CONTAINER_ID_LENGTH = 64,
	POD_UID_LENGTH = 36,
	STATIC_POD_UID_LENGTH = 32, /* a hash, without dashes */
};

/* What stands before the id. A helper such as crio-conmon-ID matches none of these. */
static const struct {
	const char *prefix, *runtime;
} runtimes[] = {
	{ "docker-", "docker" },      { "cri-containerd-", "containerd" },
	{ "nerdctl-", "containerd" }, { "crio-", "cri-o" },
	{ "libpod-", "podman" },
};

static bool is_unit(const char *name)
{
	static const char *const types[] = { ".service", ".scope", ".slice",
					     ".socket",	 ".mount", ".swap" };

	for (size_t i = 0; i < ARRAY_SIZE(types); i++)
		if (str_ends_with(name, types[i]))
			return true;
	return false;
}

static bool take_container(struct cgroup_identity *identity, const char *id, const char *runtime)
{
	if (!id || strspn(id, HEX) != CONTAINER_ID_LENGTH ||
	    (id[CONTAINER_ID_LENGTH] && !str_equal(id + CONTAINER_ID_LENGTH, ".scope")))
		return false;
	str_replace(&identity->container_id, str_ndup(id, CONTAINER_ID_LENGTH));
	identity->runtime = runtime;
	return true;
}

static void find_container(struct cgroup_identity *identity, const char *parent, const char *name)
{
	/* containerd writes "SLICE:cri-containerd:ID" if its driver is not the kubelet's. */
	const char *mixed = strstr(name, ":cri-containerd:");

	for (size_t i = 0; i < ARRAY_SIZE(runtimes); i++)
		if (take_container(identity, str_after(name, runtimes[i].prefix),
				   runtimes[i].runtime))
			return;
	if (mixed)
		take_container(identity, strrchr(mixed, ':') + 1, "containerd");
	else if (str_equal(parent, "docker"))
		take_container(identity, name, "docker");
	else if (identity->pod_uid)
		take_container(identity, name, NULL);
}

static void find_pod(struct cgroup_identity *identity, const char *name)
{
	const char *in_slice = strstr(name, "-pod");
	const char *uid = in_slice ? in_slice + strlen("-pod") : str_after(name, "pod");
	size_t length = uid ? strspn(uid, HEX "-_") : 0;

	if ((length != POD_UID_LENGTH && length != STATIC_POD_UID_LENGTH) ||
	    (uid[length] && !str_after(uid + length, ".slice")))
		return;
	str_replace(&identity->pod_uid, str_ndup(uid, length));
	for (char *c = identity->pod_uid; (c = strchr(c, '_'));)
		*c = '-';
}

struct cgroup_identity cgroup_identify(const char *path)
{
	scoped(strings) struct strings names = {};
	struct cgroup_identity identity = {};
	bool in_kubernetes = false;

	strings_split(&names, path, '/');
	vec_for_each(name, &names) {
		in_kubernetes |= !!strstr(*name, "kubepods");
		if (is_unit(*name))
			str_replace(&identity.unit, str_dup(*name));
		if (in_kubernetes)
			find_pod(&identity, *name);
		find_container(&identity, name == names.at ? NULL : name[-1], *name);
	}
	return identity;
}

void drop_cgroup_identity(struct cgroup_identity *identity)
{
	free(identity->unit);
	free(identity->container_id);
	free(identity->pod_uid);
}
