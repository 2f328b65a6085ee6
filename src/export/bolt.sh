#!/bin/bash
# BOLT for build.sh.
# shellcheck disable=SC2154 # recipe.sh sets them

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
