#!/bin/bash
# Runs the steps of a build under the shim, for build.sh.
# shellcheck disable=SC2154 # recipe.sh sets them

# The path of a program, passing over ccache's stand-ins.
program() {
    local path
    while IFS= read -r path; do
        [[ ${1##*/} != *ccache && $(realpath -- "$path") == *ccache ]] || { echo "$path" && return; }
    done < <(type -aP -- "$1")
    return 1
}

# These four write the rules of the shim, which helper/protocol.h explains.
rule() { printf '%s%s\0' "$1" "$2"; }

flag() { [ -z "$2" ] || rule "$@"; }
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

# usage: compile_natively ARGUMENT...
compile_natively() {
    local native
    native=$(program "${CC_FOR_BUILD:-cc}") || native=$cc
    "$native" -std=gnu11 -D_GNU_SOURCE -w -I"$here" "$@" ||
        die "cannot compile buildoff's helper; set CC_FOR_BUILD to a compiler for this machine"
}

# It is the shim that built what was measured.
compile_shim() {
    program "$cc" >/dev/null || die "the compiler $cc was not found"
    compile_natively -Dshim_main=main "$here"/helper/{support.c,shim/*.c} -o "$STATE/buildoff-helper"
    compile_natively -shared -fPIC -fno-stack-protector "$here"/helper/{preload,redirect}/*.c -o "$STATE/redirect.so"
}

# usage: run_step STAGE COMMAND
# shellcheck disable=SC2016 # the step's own shell expands them, after the variant's variables
run_step() {
    local role
    rm -rf "$STATE/shim"
    mkdir -p "$STATE/shim/linkers"
    {
        "rules_$1"
        packagers_rules
        [ "$1" = instrumented ] || library_rules # as buildoff trains without them
    } >"$STATE/shim/rules"
    cp "$STATE/shim/rules" "$STATE/shim/linkers"
    ln -s "$STATE/redirect.so" "$STATE/shim/libbuildoff-redirect.so"
    for role in compiler launcher linker; do
        ln -s "$STATE/buildoff-helper" "$STATE/shim/redirected-$role"
    done
    env -- "${variables[@]}" CC="$usual_cc" CXX="$usual_cxx" BUILDOFF_SHIM="$STATE/shim" /bin/sh -c \
        'export ASAN_OPTIONS=verify_asan_link_order=0${ASAN_OPTIONS:+:$ASAN_OPTIONS}
        PATH=$0:$PATH LD_PRELOAD=${LD_PRELOAD:+$LD_PRELOAD:}$0/libbuildoff-redirect.so exec /bin/sh -c "$1"' \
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
    mkdir -p "${DESTDIR:-}$PREFIX"
    install_libraries
    { [ -z "$configure" ] || run_step configure "$configure"; } && run_step "$1" "$build" || return 1
    [ -n "$(events s)" ] || [ "$compiles" = no ] ||
        die "the build compiled nothing through this script; is this a fresh copy of the source?"
}
