#!/bin/bash
# Builds one variant, as recipe.sh beside this file describes it. Run it in the root of a fresh
# copy of the source. Set PREFIX for where the build installs, and JOBS for its parallel jobs.
# shellcheck disable=SC2154 # recipe.sh sets them
set -euo pipefail
here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd -P)
BUILD=$(pwd -P)
PREFIX=$(realpath -m -- "${PREFIX:-$BUILD/_install}")
JOBS=${JOBS:-$(nproc)}
[[ ${TMPDIR:-} =~ ^/[[:alnum:]/._-]*$ ]] || unset TMPDIR # LTO and PATH cannot take every name
STATE=$(mktemp -d)
chmod 755 "$STATE"
export BUILD PREFIX JOBS STATE BASELINE_BUILD=$BUILD BASELINE_PREFIX=$PREFIX
unset MAKEFLAGS MFLAGS MAKELEVEL GCOV_PREFIX GCOV_PREFIX_STRIP LLVM_PROFILE_FILE

say() { echo "build.sh: $*" >&2; }
die() {
    say "FAILED: $*"
    exit 1
}

# shellcheck source=/dev/null
. "$here/recipe.sh"
# shellcheck source=/dev/null
. "$here/training.sh"

# Takes away what the build has made since the start, and nothing else.
restore_source() {
    local path
    while IFS= read -r -d '' path; do
        [ -e "$STATE/source/$path" ] || [ -L "$STATE/source/$path" ] || rm -rf -- "$path"
    done < <(find . -mindepth 1 -name .git -prune -o -print0 | sort -rz)
    cp -a --remove-destination "$STATE/source/." .
}

finish() {
    local status=$?
    kill_server
    if [ "$status" != 0 ] && [ -e "$STATE/provisional" ]; then
        restore_source
        say "the unfinished build was removed; do not use what it installed in $PREFIX"
    fi
    rm -rf "$STATE"
}
trap finish EXIT

# The path of a program, passing over ccache's stand-ins.
program() {
    local path
    while IFS= read -r path; do
        [[ ${1##*/} != *ccache && $(realpath -- "$path") == *ccache ]] || { echo "$path" && return; }
    done < <(type -aP -- "$1")
    return 1
}

# These three write the rules of the shim, which helper/protocol.h explains.
rule() { printf '%s%s\0' "$1" "$2"; }

refusal() {
    program "$2" >/dev/null || return 0
    ln -sf "$STATE/buildoff-helper" "$STATE/shim/$2"
    rule "$1" "$2=$3"
}

stand_in() {
    local path folder=$STATE/shim
    path=$(program "$3") || return 0
    [ "$1" != d ] || folder=$folder/linkers
    ln -sf "$STATE/buildoff-helper" "$folder/$2"
    rule "$1" "$2=$path"
}

# It is the shim that built what was measured.
compile_shim() {
    local native sources=() file
    program "$cc" >/dev/null || die "the compiler $cc was not found"
    native=$(program "${CC_FOR_BUILD:-cc}") || native=$cc
    for file in "$here"/helper/*.h; do
        [ ! -e "${file%.h}.c" ] || sources+=("${file%.h}.c")
    done
    # shellcheck disable=SC2015 # either failure has the same remedy
    "$native" -std=gnu11 -D_GNU_SOURCE -Dshim_main=main -w -I"$here" "${sources[@]}" -o "$STATE/buildoff-helper" &&
        "$native" -D_GNU_SOURCE -shared -fPIC -w -I"$here" "$here/helper/redirect_library.c" -o "$STATE/redirect.so" -ldl ||
        die "cannot compile the shim; set CC_FOR_BUILD to a compiler for this machine"
}

# usage: run_step STAGE COMMAND
# shellcheck disable=SC2016 # the step's own shell expands them, after the variant's variables
run_step() {
    local role
    rm -rf "$STATE/shim"
    mkdir -p "$STATE/shim/linkers"
    "rules_$1" >"$STATE/shim/rules"
    cp "$STATE/shim/rules" "$STATE/shim/linkers"
    ln -s "$STATE/redirect.so" "$STATE/shim/libbuildoff-redirect.so"
    for role in compiler launcher linker; do
        ln -s "$STATE/buildoff-helper" "$STATE/shim/redirected-$role"
    done
    env -- "${variables[@]}" CC="$usual_cc" CXX="$usual_cxx" BUILDOFF_SHIM="$STATE/shim" /bin/sh -c \
        'PATH=$0:$PATH LD_PRELOAD=${LD_PRELOAD:+$LD_PRELOAD:}$0/libbuildoff-redirect.so exec /bin/sh -c "$1"' \
        "$STATE/shim" "$2"
}

# The texts that the shim logged under a letter, one a line.
events() { sed -zn "s/^$1//p" "$STATE/events" | tr '\0' '\n'; }

build_stage() {
    local patch
    [ ! -e "$STATE/provisional" ] || restore_source
    [ ! -d "$STATE/source" ] || touch "$STATE/provisional"
    rm -rf "$STATE/links"
    mkdir -p "$STATE/links" "$STATE/profile"
    : >"$STATE/events"
    for patch in "${patches[@]}"; do
        if patch -p1 --forward --batch --dry-run <"$here/$patch" >/dev/null; then
            patch -p1 --forward --batch --no-backup-if-mismatch <"$here/$patch"
        else
            patch -p0 --forward --batch --no-backup-if-mismatch <"$here/$patch"
        fi || die "$patch does not apply"
    done
    mkdir -p "$PREFIX"
    { [ -z "$configure" ] || run_step configure "$configure"; } && run_step "$1" "$build" || return 1
    [ -n "$(events s)" ] || [ "$compiles" = no ] ||
        die "the build compiled nothing through this script; is this a fresh copy of the source?"
}

counts_applied() {
    events e | awk '{ sum += $1 } END { print sum + 0 }'
}

# gcc may name a profile after the whole path of its object.
copy_stored_profile() {
    local file name
    while IFS= read -r -d '' file; do
        name=${file/@MANGLED@/"${BUILD//\//#}"}
        name=$STATE/profile/${name/@BUILD@/"$BUILD"}
        mkdir -p "${name%/*}" && cp "$here/profile/$file" "$name" || return 1
    done < <(cd "$here/profile" && find . -type f -print0)
}

use_stored_profile() {
    [ "$same_source" = yes ] && [ "$("$cc" --version | head -n 1)" = "$compiler_version" ] &&
        [ -d "$here/profile" ] && copy_stored_profile && build_stage final &&
        [ "$(counts_applied)" -ge "$stored_counts" ]
}

train_and_build() {
    local profdata
    rm -rf "$STATE/profile"
    build_stage instrumented || die "the instrumented build failed"
    find "$STATE/profile" -mindepth 2 -delete
    find "$STATE/profile" -type f -delete
    chmod 777 "$STATE/profile"
    (umask 0 && head -c "$ledger_bytes" /dev/zero >"$STATE/ledger")
    train_pgo
    (($(od -An -N4 -tu4 "$STATE/ledger") == 0)) || die "training could not write all of the profile"
    [ -n "$(find "$STATE/profile" -type f -size +0)" ] || die "training wrote no profile"
    if [ -n "$profile_merger" ]; then
        profdata=$(command -v "$profile_merger" || "$cc" -print-prog-name=llvm-profdata)
        (cd "$STATE/profile" && "$profdata" merge -o merged.profdata .) || die "cannot merge the profile"
    fi
    build_stage final || die "the build failed"
    [ "$(counts_applied)" -gt 0 ] || [ "$stored_counts" = 0 ] || die "the compiler applied none of the profile"
}

apply_bolt() {
    local bolt i file
    bolt=$(realpath "$(command -v "$bolt_program" || command -v llvm-bolt)") || die "$bolt_program was not found"
    for i in "${!bolt_files[@]}"; do
        file=${bolt_files[i]}
        mkdir -m 777 "$STATE/bolt$i" "$STATE/bolt$i/new" "$STATE/bolt$i/kept"
        mv "$file" "$STATE/bolt$i/input"
        "$bolt" "$STATE/bolt$i/input" -o "$file" ${bolt_skips[i]:+"${bolt_skips[i]}"} "${bolt_instrument[@]}" \
            "--instrumentation-file=$STATE/bolt$i/new/counts" || die "BOLT cannot instrument $file"
    done
    train_bolt
    for i in "${!bolt_files[@]}"; do
        file=${bolt_files[i]}
        cp --remove-destination -p "$STATE/bolt$i/input" "$file"
        [ -n "$(ls "$STATE/bolt$i/kept")" ] || continue
        "${bolt%/*}/merge-fdata" -o "$STATE/merged.fdata" "$STATE/bolt$i/kept"
        "$bolt" "$STATE/bolt$i/input" -o "$file" ${bolt_skips[i]:+"${bolt_skips[i]}"} "${bolt_optimise[@]}" \
            "--data=$STATE/merged.fdata" || die "BOLT cannot optimise $file"
    done
    [ -s "$STATE/merged.fdata" ] || die "training left BOLT no counts"
}

same_source=no
! sha256sum --check --status "$here/source.sha256" 2>/dev/null || same_source=yes
[ -z "$landmark" ] || [ -e "$landmark" ] || die "run this in the root of the source, which holds $landmark"
[ -z "$ref" ] || [ "$same_source" = yes ] || die "this is not the source at $ref; check that out first"
stale=$(find . -name '*.o' ! -path "./${here#"$BUILD"/}/*" -print -quit)
[ -z "$stale" ] || [ "$keeps_objects" = yes ] || die "this copy has been built in ($stale); use a fresh one"
compile_shim
cp -a "$here/files" "$STATE" # where other users can read them, at a path with no spaces
if [ "$pgo" = yes ] || [ ${#bolt_files[@]} != 0 ]; then
    mkdir "$STATE/source"
    tar --create --exclude=.git . | tar --extract --directory="$STATE/source"
fi
if [ "$pgo" = no ]; then
    build_stage final || die "the build failed"
elif use_stored_profile; then
    say "the stored profile applies in full"
else
    say "the stored profile does not provably apply here; training anew"
    train_and_build
fi
[ -z "$lto_objects" ] || grep -rqE --include=map "$lto_objects" "$STATE/links" || die "LTO did not run"
[ ${#bolt_files[@]} = 0 ] || apply_bolt
say "built $variant"
