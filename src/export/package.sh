#!/bin/bash
# What build.sh does for a packager: their flags, and their staging folder.
# shellcheck disable=SC2154 # recipe.sh and build.sh set them

has_debian_option() { [[ " ${DEB_BUILD_OPTIONS:-} " =~ [\ ,]$1[\ ,] ]]; }

packagers_rules() {
    local name
    # Their CFLAGS may take the place of the project's, which held its level.
    [ -z "${CFLAGS+set}${CXXFLAGS+set}" ] || [ -z "$level" ] || rule D "$level"
    for name in CPPFLAGS CFLAGS CXXFLAGS LDFLAGS; do
        [ -z "${!name:-}" ] || rule P "$name=${!name}"
    done
    ! has_debian_option noopt || rule f -O0
}

# usage: install_into PREFIX DESTDIR
install_into() {
    export PREFIX=$1 BASELINE_PREFIX=$1 DESTDIR=$2
    [ -n "$DESTDIR" ] || unset DESTDIR
    # shellcheck source=/dev/null
    . "$here/recipe.sh" # its variables may name them
}

# A command such as `cp prog "$PREFIX"` knows no DESTDIR. So unless what the build installs holds
# the prefix, that is made to lead into the staging folder.
install_for_real() {
    if [ "$holds_prefix" = yes ]; then
        install_into "$final_prefix" "$staging"
    else
        install_into "$staging$final_prefix" ""
    fi
}

# What is staged cannot run where it lies.
install_for_training() {
    [ -z "$staging" ] || install_into "$STATE/prefix" ""
}

# Where a file of the measured build, tree/NAME or prefix/NAME, is in this one.
place_of() {
    if [[ $1 == tree/* ]]; then echo "$BUILD/${1#*/}"; else echo "${DESTDIR:-}$PREFIX/${1#*/}"; fi
}

finish_staging() {
    local file
    [ -n "$staging" ] || return 0
    if [ "$installs" = yes ]; then
        [ -n "$(find "$staging$final_prefix" ! -type d -print -quit)" ] ||
            die "the build installed nothing in DESTDIR, and may have written to $final_prefix;" \
                "make the study's 'build' install into \$DESTDIR\$PREFIX"
    elif [[ "${measured_files[*]} " =~ \.so(\.[0-9]+)*\  ]]; then
        die "nothing says where the program's libraries belong in DESTDIR;" \
            "make the study's 'build' install into \$DESTDIR\$PREFIX"
    else
        for file in "${measured_files[@]}"; do
            install -D -t "$staging$final_prefix/bin" "$(place_of "$file")"
        done
    fi
}
