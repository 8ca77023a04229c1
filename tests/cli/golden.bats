# SPDX-License-Identifier: BSD-2-Clause
# The outputs that tests/golden has frozen.
load ../lib/common

@test "every format prints what it printed before" {
	"$TOP/tests/golden/run"
}
