/* SPDX-License-Identifier: BSD-2-Clause */
/* cgroup_identity.h: the unit, container and pod that a cgroup belongs to, from its path alone. */
#pragma once

/* Each is NULL if the path does not say. The innermost of each kind counts. */
struct cgroup_identity {
	char *unit;	     /* systemd's: "nginx.service" */
	const char *runtime; /* "docker", "containerd", "cri-o" or "podman" */
	char *container_id;
	char *pod_uid;
};

struct cgroup_identity cgroup_identify(const char *path);
void drop_cgroup_identity(struct cgroup_identity *identity);
