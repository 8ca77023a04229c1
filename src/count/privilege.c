// SPDX-License-Identifier: BSD-2-Clause
#include "count/privilege.h"

#include <sys/resource.h>
#include <sys/syscall.h>

#include "util/file.h"

static bool is_in_user_namespace(void)
{
	scoped_mem char *uids = file_value("/proc/self/uid_map");

	return uids && !str_ends_with(uids, " 4294967295");
}

bool privilege_has(int capability)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct data[_LINUX_CAPABILITY_U32S_3] = {};

	if (syscall(SYS_capget, &header, data) || is_in_user_namespace())
		return false;
	return data[CAP_TO_INDEX(capability)].effective & CAP_TO_MASK(capability) ||
	       data[CAP_TO_INDEX(CAP_SYS_ADMIN)].effective & CAP_TO_MASK(CAP_SYS_ADMIN);
}

char *privilege_advice(const char *capabilities)
{
	if (is_in_user_namespace())
		return str_fmt("run outside this user namespace, as root or with %s", capabilities);
	return str_fmt("run %swith %s", geteuid() ? "as root or " : "", capabilities);
}

bool privilege_is_locked_down(void)
{
	scoped_mem char *modes = file_value("/sys/kernel/security/lockdown");

	return modes && strstr(modes, "[confidentiality]");
}

unsigned long long privilege_file_limit(void)
{
	struct rlimit files = {};

	getrlimit(RLIMIT_NOFILE, &files);
	return files.rlim_max;
}
