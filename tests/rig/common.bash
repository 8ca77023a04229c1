# SPDX-License-Identifier: BSD-2-Clause
# Shared by the rig's scripts.
# shellcheck shell=bash disable=SC2034

rig=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")
rig_cache=${XDG_CACHE_HOME:-$HOME/.cache}/hstat-rig
apt_options=()

# Not 125, which is what hstat's own failures give.
die() {
	echo "rig: $*" >&2
	exit 255
}

# The mirror answers, and does not have what was asked for.
GONE=3
gone() {
	echo "rig: $*" >&2
	exit $GONE
}

need() {
	local tool
	for tool; do
		command -v "$tool" >/dev/null || die "$tool is not installed; scripts/test installs it"
	done
}

# enter_cache DIRECTORY: work there, alone, until this process ends.
enter_cache() {
	mkdir -p "$1"
	cd "$1" || exit
	exec 9>lock
	flock 9
}

# source_line SUITE: that suite on the host's Debian mirror, as a line of sources.list.
source_line() {
	local label=Debian mirror
	[[ $1 != *-security ]] || label=Debian-Security
	# shellcheck disable=SC2016 # apt expands this
	mirror=$(apt-get indextargets --format '$(REPO_URI)' "Origin: Debian" "Label: $label" | sed -n 1p)
	[[ $mirror ]] || die "apt knows no mirror labelled $label; run apt-get update"
	echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $1 main"
}

# use_lists ARCHITECTURE [SUITE]: point apt at fresh lists of our own, which are those of that
# suite or else of the host's sources.
use_lists() {
	local log
	((${#apt_options[@]} == 0)) || return 0
	command -v apt-get >/dev/null || die "the guests are made of Debian 12's packages, and need apt"
	mkdir -p apt/lists/partial apt/archives/partial
	cat >apt/apt.conf <<-END
		#clear APT::Architectures;
		#clear APT::Update::Pre-Invoke;
		#clear APT::Update::Post-Invoke;
		#clear APT::Update::Post-Invoke-Success;
		APT::Architecture "$1";
		APT::Architectures { "$1"; };
		APT::Install-Recommends "false";
		APT::Sandbox::User "root";
		Acquire::Languages "none";
		Acquire::Retries "3";
		Dir::Cache "$PWD/apt";
		Dir::Cache::pkgcache "pkgcache.bin";
		Dir::State::Lists "$PWD/apt/lists";
		Dir::State::extended_states "$PWD/apt/extended_states";
		Dir::State::status "/dev/null";
		Debug::NoLocking "true";
	END
	if [[ ${2-} ]]; then
		source_line "$2" >apt/sources.list
		cat >>apt/apt.conf <<-END
			Dir::Etc::SourceList "$PWD/apt/sources.list";
			Dir::Etc::SourceParts "/dev/null";
		END
	fi
	apt_options=(-c "$PWD/apt/apt.conf")
	log=$(LC_ALL=C apt-get "${apt_options[@]}" -q --error-on=any update 2>&1) && return
	[[ ! ${2-} || $log != *' 404 '* ]] || gone "the mirror has no suite $2"
	die "cannot fetch the package lists${2:+ of $2}: $log"
}

# depends PACKAGE REGEX: the first direct dependency whose name matches.
depends() {
	LC_ALL=C apt-cache "${apt_options[@]}" depends "$1" |
		awk -v re="$2" '$1 == "Depends:" && $2 ~ re && !n++ { print $2 } END { exit !n }' ||
		die "apt knows no $1 that depends on $2; the guests need Debian 12's package lists"
}

# unpack DIRECTORY PACKAGE...: download packages and unpack them there, installing nothing.
unpack() {
	local deb log
	rm -rf debs "$1"
	mkdir debs
	if ! log=$(cd debs && LC_ALL=C apt-get "${apt_options[@]}" -qq download "${@:2}" 2>&1); then
		# The lists of a suite that is being retired outlive its files.
		[[ $log != *' 404 '* ]] || gone "the mirror lists a file that it does not have: $log"
		die "cannot fetch ${*:2}: $log"
	fi
	for deb in debs/*.deb; do
		dpkg -x "$deb" "$1"
	done
	rm -r debs
}

# unpack_linux_source VERSION DIRECTORY LEVELS PATH...: those parts of Debian's source, without the
# first LEVELS of their paths, of which the source's own folder is one.
unpack_linux_source() {
	local source=linux-source-$1 suite=trixie-backports paths=("${@:4}")
	[[ $1 != 6.12 ]] || suite=trixie
	need xz
	use_lists "$(dpkg --print-architecture)" "$suite"
	apt-cache "${apt_options[@]}" show "$source" >/dev/null 2>&1 || gone "$suite has no $source"
	unpack packages "$source"
	rm -rf "$2"
	mkdir "$2"
	tar -C "$2" --strip-components="$3" -I 'xz -T0' -xf "packages/usr/src/$source.tar.xz" \
		"${paths[@]/#/$source/}"
	rm -r packages apt
}
