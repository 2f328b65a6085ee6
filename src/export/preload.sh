#!/bin/bash
# For build.sh: links the libraries that were preloaded, such as an allocator, into the programs
# that got them. They go first, so that their symbols win as they did.
# shellcheck disable=SC2154 # recipe.sh and build.sh set them

library_rules() {
    local link word words=("${library_options[@]}") home=$final_prefix
    [ "$PREFIX" != "$STATE/prefix" ] || home=$PREFIX
    [ ! -d "$here/preload" ] || words+=("-L$here/preload" -Xlinker -rpath -Xlinker "$home/lib")
    for link in "${library_links[@]}"; do
        for word in "${words[@]}"; do
            rule G "$link=$word"
        done
    done
}

# Those that the system does not have.
install_libraries() {
    [ ! -d "$here/preload" ] || install -D -m 644 -t "${DESTDIR:-}$PREFIX/lib" "$here"/preload/*
}

check_libraries() {
    local library file
    for library in "${linked_libraries[@]}"; do
        for file in "${library_users[@]}"; do
            grep -qaF -- "$library" "$(place_of "$file")" || die "$library did not get into ${file#*/}"
        done
    done
    [ ${#unlinked_libraries[@]} = 0 ] || say "it was measured with ${unlinked_libraries[*]} in LD_PRELOAD; run it so"
}
