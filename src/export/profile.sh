#!/bin/bash
# PGO for build.sh, from the stored profile or from new training.
# shellcheck disable=SC2154 # recipe.sh sets them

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
