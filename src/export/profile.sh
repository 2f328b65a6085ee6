#!/bin/bash
# PGO for build.sh, from the stored profile or from new training.
# shellcheck disable=SC2154 # recipe.sh sets them

# The percentage of the stored counts that the last build applied. No compile can make up for another.
profile_share() {
    events c | LC_ALL=C awk '
        stored { weight[$2] = $1; total += $1; next }
        $1 > applied[$2] { applied[$2] = $1 }
        END {
            for (part in weight) sum += applied[part] < weight[part] ? applied[part] : weight[part]
            print total ? 100 * sum / total : 100
        }' stored=1 "$here/profile.weights" stored=0 -
}

# usage: is_enough WHAT PERCENTAGE
is_enough() {
    [ "$mode" != frozen ] || say "$(LC_ALL=C awk "BEGIN { print int($2 * 10) / 10 }")% of the counts of $1 still apply"
    LC_ALL=C awk "BEGIN { exit !($2 >= $least_share) }"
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

make_profile() {
    local profdata
    rm -rf "$STATE/profile"
    build_stage instrumented || die "the instrumented build failed"
    find "$STATE/profile" -mindepth 2 -delete
    find "$STATE/profile" -type f -delete
    chmod 777 "$STATE/profile"
    (umask 0 && head -c "$saves_bytes" /dev/zero >"$STATE/profile-saves")
    train_pgo
    (($(od -An -N4 -tu4 "$STATE/profile-saves") == 0)) || die "training could not write all of the profile"
    [ -n "$(find "$STATE/profile" -type f -size +0)" ] || die "training wrote no profile"
    if [ -n "$profile_merger" ]; then
        profdata=$(command -v "$profile_merger" || "$cc" -print-prog-name=llvm-profdata)
        (cd "$STATE/profile" && "$profdata" merge -o merged.profdata .) || die "cannot merge the profile"
    fi
}

build_with_new_profile() {
    build_stage final || die "the build failed"
    [ "$pgo" = no ] || events e | grep '^[1-9]' >/dev/null || ! grep -q '^[1-9]' "$here/profile.weights" ||
        die "the compiler applied none of the profile"
}
