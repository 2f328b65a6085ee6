#!/bin/bash
# Training for build.sh. buildoff's own helper runs each workload, as it did when that was measured.
# shellcheck disable=SC2154 # recipe.sh sets them

compile_trainer() {
    [ -e "$STATE/trainer" ] ||
        compile_natively -DWITHOUT_TRACER -Dtrainer_main=main "$here"/helper/{support.c,launcher/*.c,trainer/*.c} \
            "$here"/procfs/*.c -o "$STATE/trainer"
}

# Does nothing unless BOLT is counting. Its watcher process writes once a second.
keep_bolt_counts() {
    local file
    [ -d "$STATE/bolt0" ] || return 0
    [ "$bolt_watcher" = no ] || sleep 1.5
    for file in "$STATE"/bolt*/new/*; do
        [ ! -s "$file" ] || mv "$file" "$(mktemp --suffix=.fdata "${file%/new/*}/kept/XXXXXX")"
    done
}

# helper/trainer/plan.h explains the keys, and those in $processes.
train_one() {
    say "training on $workload"
    compile_trainer
    rm -rf "$STATE"/data "$STATE"/data-*
    mkdir -p "$STATE/discarded"
    chmod 777 "$STATE/discarded"
    env -- "${variables[@]}" "${parameters[@]}" "$STATE/trainer" train folder "$STATE" copies "$copies" input "$input" \
        after_run "bolt_watcher=${bolt_watcher:-no}; $(declare -f keep_bolt_counts); keep_bolt_counts" \
        step_variable BUILDOFF_DISCARD_COUNTS=1 step_variable "GCOV_PREFIX=$STATE/discarded" \
        step_variable "LLVM_PROFILE_FILE=$STATE/discarded/%m" "${processes[@]}" || die "training on $workload failed"
    [ -z "$expect" ] || grep -qP -- "$expect" "$STATE/run.log" || die "$workload did not print '$expect'"
    [ -z "$reject" ] || ! grep -qP -- "$reject" "$STATE/run.log" || die "$workload printed '$reject'"
}
