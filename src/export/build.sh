#!/bin/bash
# Builds one variant, as recipe.sh beside this file describes it. Run it in the root of a fresh
# copy of the source. README.md has the variables that it takes.
# shellcheck disable=SC2154 # recipe.sh sets them
set -euo pipefail
here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd -P)
BUILD=$(pwd -P)
staging=${DESTDIR:+$(realpath -m -- "$DESTDIR")}
if [ -n "$staging" ]; then
    final_prefix=$(realpath -ms -- "${PREFIX:-/usr/local}")
else
    final_prefix=$(realpath -m -- "${PREFIX:-$BUILD/_install}")
fi
PREFIX=$final_prefix
[[ -n ${JOBS:-} || ! ${DEB_BUILD_OPTIONS:-} =~ parallel=([0-9]+) ]] || JOBS=${BASH_REMATCH[1]}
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

# usage: needs VARIABLE...
needs() {
    local name
    for name; do
        [ -n "${!name+set}" ] || die "set the variable $name, whose value an export does not hold; see README.md"
    done
}

for part in recipe shim package preload profile bolt training; do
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
    if [ "$status" != 0 ] && [ -e "$STATE/provisional" ]; then
        restore_source
        say "the unfinished build was removed; do not use what it installed in $staging$final_prefix"
    fi
    rm -rf "$STATE"
}
trap finish EXIT

fill_in_passwords() {
    local file text name
    for file in "${password_files[@]}"; do
        IFS= read -r -d '' text <"$STATE/files/$file" || true
        for name in "${!BUILDOFF_PASSWORD@}"; do
            text=${text//"\${$name}"/"${!name}"}
        done
        printf %s "$text" >"$STATE/files/$file"
    done
}

# usage: is_on VARIABLE
is_on() {
    [[ ${!1:-} =~ ^(|0|no|false|1|yes|true)$ ]] || die "$1 must be 1 or 0, and not '${!1}'"
    [[ ${!1:-} =~ ^(1|yes|true)$ ]]
}

# shellcheck disable=SC2034 # profile.sh reads least_share
choose_mode() {
    mode=any least_share=100
    if is_on NO_PGO || has_debian_option nopgo || has_debian_option noopt ||
        [[ $pgo == no && ${#bolt_files[@]} == 0 ]]; then
        mode=plain
    elif is_on FROZEN_PROFILE; then
        mode=frozen least_share=${MIN_PROFILE:-90%}
        [[ $least_share =~ ^(100|[0-9]?[0-9](\.[0-9]+)?)\ ?%?$ && ! $least_share =~ ^0\.[0-9]*[1-9][0-9]*$ ]] ||
            die "MIN_PROFILE must be a percentage such as 90%, and not '$least_share'"
        least_share=${least_share%%[ %]*}
    fi
}

build_from_stored_counts() {
    [ "$pgo" = no ] || copy_stored_profile || die "cannot read the stored profile"
    build_stage final || { [ "$mode" != frozen ] && return 1; } || die "the build failed"
    [ "$pgo" = no ] || is_enough "the stored profile" "$(profile_share)" || return 1
    [ ${#bolt_files[@]} = 0 ] || { apply_bolt "$here/bolt" && is_enough "BOLT's profile" "$(bolt_share)"; }
}

train_and_build() {
    needs "${training_needs[@]}"
    install_for_training
    [ "$pgo" = no ] || make_profile
    if [ ${#bolt_files[@]} != 0 ]; then
        build_with_new_profile
        make_bolt_counts
    fi
    if [ ${#bolt_files[@]} = 0 ] || [ -n "$staging" ]; then
        install_for_real
        build_with_new_profile
    fi
    [ ${#bolt_files[@]} = 0 ] || apply_bolt "$STATE/counts"
}

choose_mode
install_for_real
same_source=no same_compiler=no
! sha256sum --check --status "$here/source.sha256" 2>/dev/null || same_source=yes
[ -z "$landmark" ] || [ -e "$landmark" ] || die "run this in the root of the source, which holds $landmark"
if [ -n "$ref" ] && [ "$same_source" = no ]; then
    is_on FROZEN_PROFILE || die "this is not the source at $ref; check that out first"
    say "this is not the source that was measured, which was $ref"
fi
stale=$(find . -name '*.o' ! -path "./${here#"$BUILD"/}/*" -print -quit)
[ -z "$stale" ] || [ "$keeps_objects" = yes ] || die "this copy has been built in ($stale); use a fresh one"
compile_shim
[ "$("$cc" --version | head -n 1)" != "$compiler_version" ] || same_compiler=yes
[ ! -d "$here/files" ] || cp -a "$here/files" "$STATE" # where other users can read them, at a path with no spaces
(cd "$STATE" && mkdir -p -- "$study" "${folders[@]}")
fill_in_passwords
if [ "$mode" != plain ]; then
    mkdir "$STATE/source"
    tar --create --exclude=.git . | tar --extract --directory="$STATE/source"
fi
if [ "$mode" = plain ]; then
    build_stage plain || die "the build failed"
elif [ "$mode" = frozen ]; then
    [ "$same_compiler" = yes ] || say "the profile is from another compiler, $compiler_version"
    build_from_stored_counts || die "that is under MIN_PROFILE, $least_share%. Export again with this" \
        "source, compiler and flags; or lower MIN_PROFILE; or set NO_PGO=1"
elif [ "$same_source" = yes ] && [ "$same_compiler" = yes ] && build_from_stored_counts; then
    say "the stored profile applies in full"
else
    say "the stored profile does not provably apply here; training anew"
    train_and_build
fi
[ -z "$lto_objects" ] || grep -rqE --include=map "$lto_objects" "$STATE/links" || die "LTO did not run"
check_libraries
finish_staging
say "built $variant"
