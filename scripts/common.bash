# SPDX-License-Identifier: BSD-2-Clause
# Shared by the scripts: installing packages, and the builds that they use.
# shellcheck shell=bash

top=$(cd "${BASH_SOURCE[0]%/*}/.." && pwd)

say() {
	echo "${0##*/}: $*" >&2
}

die() {
	say "$@"
	exit 1
}

have() {
	command -v "$1" >/dev/null
}

as_root() {
	if ((EUID == 0)); then
		"$@"
	else
		have sudo || die "this needs root, and there is no sudo: $*"
		sudo "$@"
	fi
}

# is_installed MANAGER PACKAGE
is_installed() {
	case $1 in
	apt-get) [[ $(dpkg-query -W -f '${db:Status-Abbrev}' "$2") == *[ih]'i '* ]] ;;
	dnf) rpm -q --whatprovides "$2" ;;
	pacman) pacman -T "$2" ;;
	esac >/dev/null 2>&1
}

# missing_packages MANAGER GROUP...
missing_packages() {
	local -A column=([apt-get]=1 [dnf]=2 [pacman]=3)
	local row package
	while read -ra row; do
		[[ ${row[0]-} && " ${*:2} " == *" ${row[0]} "* ]] || continue
		package=${row[${column[$1]}]}
		[[ $package == - ]] || is_installed "$1" "$package" || echo "$package"
	done <"$top/scripts/packages"
}

# install_packages GROUP...: with apt, install what is missing. Elsewhere, name it.
install_packages() {
	local manager missing
	for manager in apt-get dnf pacman ''; do
		! have "$manager" || break
	done
	[[ $manager ]] || return 0 # configure will say what it cannot find
	mapfile -t missing < <(missing_packages "$manager" "$@")
	((${#missing[@]})) || return 0
	case $manager in
	dnf) die "packages are missing. Run: sudo dnf install ${missing[*]}" ;;
	pacman) die "packages are missing. Run: sudo pacman -S --needed ${missing[*]}" ;;
	esac
	say "installing ${missing[*]}"
	quietly as_root apt-get update
	quietly as_root env DEBIAN_FRONTEND=noninteractive \
		apt-get install -y --no-install-recommends "${missing[@]}"
}

# quietly COMMAND...: show its output only if it fails.
quietly() {
	local log
	log=$("$@" 2>&1) || {
		echo "$log" >&2
		die "failed: $*"
	}
}

# make would bring these up to date too, but builds that run side by side would all try at once.
make_configure() {
	[[ -e $top/configure && -e $top/Makefile.in &&
		! $(find "$top" -path "$top/build*" -prune -o -name '*.a[cm]' -newer "$top/Makefile.in" -print) ]] ||
		quietly autoreconf -i "$top"
}

# configure_in DIRECTORY [ARG]...: unless it is already configured with these arguments.
configure_in() {
	[[ ! -e $top/config.status ]] ||
		die "the source tree is configured, which stops builds beside it: run make distclean"
	[[ ! -e $1/Makefile || $(cat "$1/arguments" 2>/dev/null) != "${*:2}" ]] || return 0
	rm -rf "$1"
	mkdir -p "$1"
	(cd "$1" && "$(realpath --relative-to=. "$top")/configure" -q "${@:2}") &&
		echo "${*:2}" >"$1/arguments"
}

# build_variant NAME: one of the builds that the checks use, in build/NAME.
build_variant() {
	local dir=$top/build/$1 targets=(tools) args sysroot
	local sanitize='-fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all'
	case $1 in
	gcc)
		args=(CC=gcc --enable-exporter --enable-top "CFLAGS=-O2 -g1")
		targets+=(unit-tests)
		;;
	asan)
		args=(CC=clang --enable-exporter --enable-top "CFLAGS=-O1 -gline-tables-only -fno-omit-frame-pointer $sanitize")
		targets+=(unit-tests fuzzers)
		;;
	arm64 | arm64-bench)
		sysroot=$("$top/tests/rig/arm64/prepare") || return
		args=(
			--host=aarch64-linux-gnu --disable-exporter --disable-top CFLAGS=-O1 LDFLAGS=-fuse-ld=lld
			"CC=clang --target=aarch64-linux-gnu --sysroot=$sysroot"
			AR=llvm-ar RANLIB=llvm-ranlib OBJCOPY=llvm-objcopy LD=ld.lld PKG_CONFIG=pkg-config
			"PKG_CONFIG_LIBDIR=$sysroot/usr/lib/aarch64-linux-gnu/pkgconfig"
			"PKG_CONFIG_SYSROOT_DIR=$sysroot"
		)
		[[ $1 == arm64 ]] || args+=(CFLAGS=-O2) targets=(all)
		;;
	esac
	configure_in "$dir" --enable-werror "${args[@]}" &&
		make -s -k -C "$dir" -j"$(nproc)" &&
		make -s -k -C "$dir" -j"$(nproc)" "${targets[@]}"
}

# run_fuzzer NAME CORPUS [LIBFUZZER_OPTION]...: new inputs go to CORPUS, and findings beside it.
run_fuzzer() {
	local source=$top/tests/fuzz/$1 args=("$2")
	mkdir -p "$2"
	[[ ! -d $source.seeds ]] || args+=("$source.seeds")
	[[ ! -e $source.dict ]] || args+=("-dict=$source.dict")
	# An input frees all that it takes, so a large quarantine would only cost page faults.
	ASAN_OPTIONS=quarantine_size_mb=8:malloc_context_size=8 TMPDIR=/dev/shm \
		"$top/build/asan/tests/fuzz/$1" -timeout=25 -close_fd_mask=3 \
		-artifact_prefix="$2-" "${@:3}" "${args[@]}"
}

# names FOLDER SUFFIX: the files of that kind in a folder of the source tree, without the suffix.
names() {
	local file
	for file in "$top/$1"/*"$2"; do
		[[ ! -e $file ]] || basename "$file" "$2"
	done
}
