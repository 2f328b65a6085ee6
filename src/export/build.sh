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

for part in recipe shim profile bolt training; do
    # shellcheck source=/dev/null
    . "$here/$part.sh"
done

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
