#!/bin/bash
# usage: cached_cc.sh ARGUMENT...
# The tests' CC_FOR_BUILD. Each run of an export's build.sh compiles the same helper, which takes
# longer than the tiny project does. This compiles it once, and keeps it in $TEST_HELPER_CACHE.
set -euo pipefail
previous='' sources='' output=''
for word in "$@"; do
    [[ $word != -I* ]] || sources=${word#-I}
    [[ $previous != -o ]] || output=$word
    previous=$word
done
[[ -d $sources/helper && -n $output && -w ${TEST_HELPER_CACHE-} ]] || exec cc "$@"

words=("${@/"$output"/}")
key=$({
    printf '%s\n' "${words[@]/"$sources"/}"
    cd "$sources" && find . -type f -name '*.[ch]' -print0 | sort -z | xargs -0 sha256sum
} | sha256sum)
kept=$TEST_HELPER_CACHE/${key%% *}
[[ ! -e $kept ]] || exec cp "$kept" "$output"
cc "$@"
cp "$output" "$kept.$$"
mv "$kept.$$" "$kept"
