// SPDX-License-Identifier: BSD-2-Clause
#include "plan/request.h"

void request_deinit(struct request *request)
{
	vec_deinit(&request->events);
	vec_deinit(&request->metrics);
	vec_deinit(&request->metric_files);
	vec_deinit(&request->selection.pids);
	vec_deinit(&request->selection.tids);
	vec_deinit(&request->cgroups);
}
