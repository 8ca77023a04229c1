# SPDX-License-Identifier: BSD-2-Clause
# Functions for every script that runs in a guest.
# shellcheck shell=dash

# wait_until COMMAND...: try for at least a minute. An early try may complain, as of a file that is
# not there yet, so only the last one's errors are shown.
wait_until() {
	local tries=1200
	until "$@" 2>/dev/null; do
		if [ $((tries -= 1)) = 0 ]; then
			! "$@" || return 0
			echo "never came true: $*" >&2
			return 1
		fi
		sleep 0.05
	done
}

# simpmu open|reads: that figure of /proc/simpmu-stats.
simpmu() {
	sed -n "s/^$1 //p" /proc/simpmu-stats
}

# suspend_for SECONDS: suspend the x86 guest to RAM, and return when it has resumed.
suspend_for() {
	echo 0 >/sys/class/rtc/rtc0/wakealarm
	echo "+$1" >/sys/class/rtc/rtc0/wakealarm
	echo mem >/sys/power/state
}
