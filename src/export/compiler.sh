#!/bin/bash
# Stands in for the compilers during build.sh, and adds the variant's flags.
# shellcheck disable=SC2154 # the rules set them
# shellcheck source=/dev/null
. "$STATE/rules"
PATH=$REAL_PATH
case ${0##*/} in
*++*) compiler=$REAL_CXX ;;
*) compiler=$REAL_CC ;;
esac

input=no links=yes shared=no real=yes source=no arguments=() previous=
for word in "$PWD" "$@"; do
    case $word in
    *conftest* | */CMakeTmp* | */CMakeScratch* | */CompilerIdC* | *cmTC_* | */meson-private* | /dev/null) real=no ;;
    esac
done
for word; do
    case $word in
    -E | -M | -MM | -fsyntax-only | -###) links=no real=no ;;
    -c | -S | -r | -Wl,-r) links=no ;;
    -shared) shared=yes ;;
    -s | -Wl,-s | -Wl,--strip-all) [ "$keep_symbols" = no ] || continue ;;
    - | *.c | *.cc | *.cpp | *.cxx | *.c++ | *.C | *.i | *.ii | *.s | *.S) input=yes source=yes ;;
    -*) ;;
    *) [ "$previous" = -o ] || [ "$previous" = -x ] || input=yes ;;
    esac
    arguments+=("$word")
    previous=$word
done
[ $input = yes ] || exec "$compiler" "$@"

arguments+=("${flags[@]}")
[ $links = no ] || arguments+=("${link_flags[@]}")
[ $real = yes ] || exec "$compiler" "${arguments[@]}"

arguments=("${first_flags[@]}" "${arguments[@]}" "${stage_flags[@]}")
[ $links = no ] || arguments+=("${stage_link_flags[@]}" -Xlinker "-Map=$STATE/maps/$$")
[ $links = no ] || [ $shared = no ] || arguments+=("${shared_link_flags[@]}")
[ $source = no ] || echo >>"$STATE/compiled"
[[ $source = yes && -n $evidence_text ]] || exec "$compiler" "${arguments[@]}"

# The compiler's own log of applying the profile comes down descriptor 9.
{
    "$compiler" "${arguments[@]}" "${evidence_flags[@]}" 9>&1 >&8 | grep -cF -- "$evidence_text" >>"$STATE/applied"
    exit "${PIPESTATUS[0]}"
} 8>&1
