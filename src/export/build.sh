#!/bin/bash
# Builds one variant, as recipe.sh beside this file describes it. Run it in the root of a fresh
# copy of the source. Set PREFIX for where the build installs, and JOBS for its parallel jobs.
# shellcheck disable=SC2154 # recipe.sh sets them
set -euo pipefail
here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd -P)
BUILD=$(pwd -P)
PREFIX=$(realpath -m -- "${PREFIX:-$BUILD/_install}")
JOBS=${JOBS:-$(nproc)}
STATE=$(mktemp -d)
chmod 755 "$STATE"
export BUILD PREFIX JOBS STATE BASELINE_BUILD=$BUILD BASELINE_PREFIX=$PREFIX
export CCACHE_DISABLE=1 SOURCE_DATE_EPOCH=${SOURCE_DATE_EPOCH:-1577836800} PYTHONHASHSEED=0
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

make_shim() {
    local name real_cc real_cxx
    real_cc=$(command -v "$cc") || die "the compiler $cc was not found"
    real_cxx=$(command -v "$cxx") || real_cxx=false
    mkdir "$STATE/shim" "$STATE/maps" "$STATE/profile"
    for name in cc c++ gcc g++ clang clang++ "${cc##*/}" "${cxx##*/}" "$("$cc" -dumpmachine)"-g{cc,++}; do
        ln -sf "$here/compiler.sh" "$STATE/shim/$name"
    done
    for name in "${!archivers[@]}"; do
        # gcc-ar looks for ar on the PATH, and must not find this stand-in.
        printf '#!/bin/bash\nPATH=%q exec %q "$@"\n' "$PATH" \
            "$(command -v "${archivers[$name]}" || command -v "$name")" >"$STATE/shim/$name"
        chmod +x "$STATE/shim/$name"
    done
    export REAL_CC=$real_cc REAL_CXX=$real_cxx REAL_PATH=$PATH
}

# usage: run_step STAGE COMMAND
run_step() {
    "flags_$1"
    declare -p flags link_flags first_flags stage_flags stage_link_flags shared_link_flags \
        evidence_flags evidence_text keep_symbols >"$STATE/rules"
    PATH=$STATE/shim:$PATH CC=${cc##*/} CXX=${cxx##*/} sh -ec "$2"
}

build_stage() {
    local patch
    [ ! -e "$STATE/provisional" ] || restore_source
    [ ! -d "$STATE/source" ] || touch "$STATE/provisional"
    rm -f "$STATE"/maps/*
    : >"$STATE/compiled"
    : >"$STATE/applied"
    for patch in "${patches[@]}"; do
        if patch -p1 --forward --batch --dry-run <"$here/$patch" >/dev/null; then
            patch -p1 --forward --batch --no-backup-if-mismatch <"$here/$patch"
        else
            patch -p0 --forward --batch --no-backup-if-mismatch <"$here/$patch"
        fi || die "$patch does not apply"
    done
    mkdir -p "$PREFIX"
    { [ -z "$configure" ] || run_step configure "$configure"; } && run_step "$1" "$build" || return 1
    [ -s "$STATE/compiled" ] || [ "$compiles" = no ] ||
        die "the build compiled nothing through this script; is this a fresh copy of the source?"
}

counts_applied() {
    awk '{ sum += $1 } END { print sum + 0 }' "$STATE/applied"
}

# gcc names each profile after the whole path of its object.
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
    "$cc" -c -O1 -fPIC -w "${runtime_flags[@]}" "$here/profile_runtime.c" -o "$STATE/profile_runtime.o"
    build_stage instrumented || die "the instrumented build failed"
    rm -rf "$STATE/profile"
    mkdir -m 777 "$STATE/profile"
    train_pgo
    [ -n "$(find "$STATE/profile" -type f -size +0)" ] || die "training wrote no profile"
    if [ -n "$profile_merger" ]; then
        profdata=$(command -v "$profile_merger" || "$cc" -print-prog-name=llvm-profdata)
        (cd "$STATE/profile" && "$profdata" merge -o merged.profdata .) || die "cannot merge the profile"
    fi
    build_stage final || die "the build failed"
    [ "$(counts_applied)" -gt 0 ] || die "the compiler applied none of the profile"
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
make_shim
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
[ "$lto" = no ] || grep -rqE '\.ltrans|lto-llvm-|\.lto\.|lto\.tmp' "$STATE/maps" || die "LTO did not run"
[ ${#bolt_files[@]} = 0 ] || apply_bolt
say "built $variant"
