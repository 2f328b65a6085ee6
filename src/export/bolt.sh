#!/bin/bash
# BOLT for build.sh.
# shellcheck disable=SC2154 # recipe.sh sets them

find_bolt() {
    bolt=$(command -v "$bolt_program" || command -v llvm-bolt) || die "$bolt_program was not found"
    bolt=$(realpath "$bolt")
}

# usage: run_bolt INDEX OPTION...
# BOLT writes its command line into the result, so that holds no path which varies.
run_bolt() {
    local file
    file=$(place_of "${bolt_files[$1]}")
    (cd "$STATE" && cp --remove-destination "$file" input && rm -f output &&
        "$bolt" input -o output ${bolt_skips[$1]:+"${bolt_skips[$1]}"} "${@:2}" | tee bolt.log &&
        chmod --reference="$file" output && mv -f output "$file") || die "BOLT failed on $file"
}

# Leaves them in $STATE/counts, and the build as it was.
make_bolt_counts() {
    local i folder
    find_bolt
    for i in "${!bolt_files[@]}"; do
        folder=$STATE/bolt${bolt_counts[i]}
        [ -d "$folder" ] || mkdir -m 777 "$folder" "$folder/new" "$folder/kept"
        cp -p "$(place_of "${bolt_files[i]}")" "$STATE/original$i"
        run_bolt "$i" "${bolt_instrument[@]}" "--instrumentation-file=$folder/new/counts"
    done
    train_bolt
    mkdir "$STATE/counts"
    for i in "${!bolt_files[@]}"; do
        folder=$STATE/bolt${bolt_counts[i]}
        mv -f "$STATE/original$i" "$(place_of "${bolt_files[i]}")"
        [ -z "$(ls "$folder/kept")" ] ||
            "${bolt%/*}/merge-fdata" -o "$STATE/counts/${bolt_counts[i]}.fdata" "$folder/kept"
    done
    [ -n "$(ls "$STATE/counts")" ] || die "training left BOLT no counts"
}

# usage: apply_bolt FOLDER_OF_COUNTS
apply_bolt() {
    local i applied
    find_bolt
    : >"$STATE/bolt.weights"
    for i in "${!bolt_files[@]}"; do
        applied=0
        if [ -s "$1/${bolt_counts[i]}.fdata" ]; then
            cp --remove-destination "$1/${bolt_counts[i]}.fdata" "$STATE/counts.fdata"
            run_bolt "$i" "${bolt_optimise[@]}" --data=counts.fdata
            applied=$(sed -n "/$bolt_applied_text/{s/[^0-9]*\([0-9]*\).*/\1/p;q}" "$STATE/bolt.log")
        fi
        echo "${applied:-0} ${bolt_applied[i]}" >>"$STATE/bolt.weights"
    done
}

# The percentage of the stored counts that it applied.
bolt_share() {
    LC_ALL=C awk '{ sum += $1 < $2 ? $1 : $2; total += $2 } END { print total ? 100 * sum / total : 100 }' \
        "$STATE/bolt.weights"
}
