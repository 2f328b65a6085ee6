"""Exports as a packager uses them: with no training, other flags and a staging folder."""
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from harness import COST, NEEDS_BOLT, Project
from test_export import build, code_of, export

CMAKE = """
    cmake_minimum_required(VERSION 3.10)
    project(p C)
    add_executable(prog main.c src/work.c)
    target_include_directories(prog PRIVATE include)
"""
# Three quarters of the counts are in one static function, and the rest in another.
SOURCES = {
    "main.c": r"""
        #include <stdio.h>
        int work(int);
        int main(int n, char **words) { return printf("cost %d %s\n", work(n), __FILE__) < 0; }
    """,
    "include/minor.h": """
        static __attribute__((noinline)) int minor(int n) {
            volatile int sum = 0;
            for (int i = 0; i < 1000 * n; i++) if (i % 3) sum += i;
            return sum;
        }
    """,
    "src/work.c": """
        #include "minor.h"
        static __attribute__((noinline)) int major(int n) {
            volatile int sum = 0;
            for (int i = 0; i < 3000 * n; i++) if (i % 3) sum += i;
            return sum;
        }
        int work(int n) { return major(n) + minor(n) < 0 ? 1 : 100; }
    """}


def shipped(project, keys):
    """The workload leaves a mark, which is removed once the export is made."""
    mark = project.path.parent / "trained"
    project.write({"CMakeLists.txt": CMAKE, **SOURCES}).study(
        {"b": keys}, {"run": f"./prog && touch {mark}", "metric": COST}, measure={"rounds": 1},
        configure="cmake -G Ninja -B out -DCMAKE_BUILD_TYPE=RelWithDebInfo",
        build="ninja -C out && cp out/prog .")
    fresh, code = export(project)
    mark.unlink()
    return fresh, code, mark


def copy_of(fresh, name, *left_out):
    return shutil.copytree(fresh, fresh.parent / name, ignore=shutil.ignore_patterns(*left_out))


def shares(said):
    return [float(share) for share in re.findall(r"([\d.]+)% of the counts", said)]


@pytest.mark.parametrize("keys", [pytest.param({"lto": True, "bolt": True}, marks=NEEDS_BOLT),
                                  {"cc": "clang"}])
def test_a_frozen_profile_gives_the_same_bytes_and_says_how_stale_it_is(project, keys):
    fresh, code, mark = shipped(project, {"pgo": True, **keys})
    deeper, edited = copy_of(fresh, "a-longer-name"), copy_of(fresh, "edited")
    for folder in fresh, deeper:
        assert shares(build(folder, FROZEN_PROFILE="1")) == [100] * (1 + keys.get("bolt", 0))
    assert (fresh / "prog").read_bytes() == (deeper / "prog").read_bytes()
    assert code_of(fresh) == code
    assert subprocess.check_output([fresh / "prog"]) == b"cost 100 ./main.c\n"

    header = edited / "include/minor.h"
    header.write_text(header.read_text().replace("sum += i;", "sum += i; else if (sum & 4) sum--;"))
    said = build(edited, status=1, FROZEN_PROFILE="1")
    assert 70 < shares(said)[0] < 80 and "under MIN_PROFILE, 90%" in said
    assert not (edited / "prog").exists()
    # BOLT's counts are tied to offsets, and so are lost sooner.
    said = build(edited, FROZEN_PROFILE="1", MIN_PROFILE="0" if keys.get("bolt") else "60%")
    assert max(shares(said)) < 85 and not mark.exists()


@pytest.mark.parametrize("cc", ["gcc", "clang"])
def test_an_archive_of_lto_objects_gives_the_same_code(project, cc):
    project.with_c_program(archive=True).study({"b": {"cc": cc, "lto": True, "pgo": True}})
    fresh, code = export(project)
    assert "the stored profile applies in full" in build(fresh) and code_of(fresh) == code


def test_a_source_beside_the_study_keeps_its_counts(project):
    project.with_c_program().study({"b": {"pgo": True}},
                                   build='cc -O2 main.c "$STUDY/work.c" -o prog')
    fresh, code = export(project)
    assert shares(build(fresh, FROZEN_PROFILE="1")) == [100] and code_of(fresh) == code


@NEEDS_BOLT
def test_without_pgo_nothing_is_trained_or_read(project):
    fresh, code, mark = shipped(project, {"pgo": True, "bolt": True})
    shutil.rmtree(fresh.parent / "shipped here/profile")
    for variables, cause in [({"NO_PGO": "maybe"}, "must be 1 or 0"),
                             ({"FROZEN_PROFILE": "1", "MIN_PROFILE": "0.9"}, "a percentage")]:
        assert cause in build(fresh, status=1, **variables)
    debian = copy_of(fresh, "debian")
    build(fresh, NO_PGO="1")
    build(debian, DEB_BUILD_OPTIONS="nocheck nopgo", FROZEN_PROFILE="1")
    assert code_of(fresh) == code_of(debian) != code and not mark.exists()
    assert b"bolt_info" not in (fresh / "prog").read_bytes()


PLAIN = {"main.c": r"""
    #include <stdio.h>
    #ifndef EXTRA
    #define EXTRA 0
    #endif
    #ifndef __OPTIMIZE__
    #error the level was lost
    #endif
    int work(int);
    int main(int n, char **words) { return printf("cost %d %s\n", work(n) + EXTRA, HOME) < 0; }
"""}


@pytest.mark.parametrize("makefile, command, home, mode", [
    ("CFLAGS = -O2", 'make && install -D prog "$PREFIX/bin/prog"', "none", "1"),
    ("CFLAGS ?= -O2", 'make HOME_IS="$PREFIX" install', "/opt/p", "0")],
    ids=["flags-and-staging-ignored", "both-taken-and-trained"])
def test_the_packagers_flags_and_staging_folder_count(project, makefile, command, home, mode):
    project.with_c_program().write({**PLAIN, "Makefile": f"""
        {makefile}
        HOME_IS = none
        prog: main.c work.c ; cc $(CFLAGS) -DHOME='"$(HOME_IS)"' $^ -o $@
        install: prog ; install -D prog $(DESTDIR)$(PREFIX)/bin/prog
        """}).study({"b": {"pgo": True}}, {"run": "$PREFIX/bin/prog", "metric": COST},
                    build=command)
    fresh, _ = export(project)
    with open(fresh / "work.c", "a") as source:
        source.write("\n")
    said = build(fresh, FROZEN_PROFILE=mode, CFLAGS="-DEXTRA=5", LDFLAGS="-Wl,-z,now",
                 PREFIX="/opt/p", DESTDIR="../staged")
    program = fresh.parent / "staged/opt/p/bin/prog"
    assert subprocess.check_output([program], text=True) == f"cost 105 {home}\n"
    assert b"NOW" in subprocess.check_output(["readelf", "-d", program])
    assert ("training on" in said) == (mode == "0") and not Path("/opt/p").exists()


@pytest.mark.skipif(not shutil.which("dh"), reason="needs debhelper")
def test_a_debian_package_builds_with_the_fragment(project):
    fresh, code, mark = shipped(project, {"pgo": True, "lto": True})
    Project(fresh).write({
        "debian/control": """
            Source: prog
            Maintainer: Test <test@example.invalid>
            Build-Depends: debhelper-compat (= 13)
            Rules-Requires-Root: no

            Package: prog
            Architecture: any
            Depends: ${shlibs:Depends}
            Description: a test
            """,
        "debian/changelog": """
            prog (1) unstable; urgency=low

              * A test.

             -- Test <test@example.invalid>  Wed, 01 Jan 2025 00:00:00 +0000
            """,
        "debian/rules": "#!/usr/bin/make -f\ninclude debian/buildoff/debian-rules.mk\n%:\n\tdh $@\n"
    })
    (fresh.parent / "shipped here").rename(fresh / "debian/buildoff")
    said = Project(fresh).shell(
        "unset CC_FOR_BUILD && "  # so that one export compiles its helper as a user's does
        "DEB_BUILD_MAINT_OPTIONS=hardening=+all dpkg-buildpackage -b -us -uc -d 2>&1 && "
        "dpkg -x ../prog_1_*.deb ../root && ../root/usr/bin/prog && "
        "readelf -d ../root/usr/bin/prog")
    assert shares(said) == [100] and "cost 100" in said and "BIND_NOW" in said
    assert not mark.exists()


def test_what_was_preloaded_is_linked_in(project):
    project.write({"lib.c": "int atoi(const char *text) { return 60; }", "main.c": r"""
        #include <stdio.h>
        int atoi(const char *);
        int main(void) { return printf("cost %d\n", atoi("100")) < 0; }"""})
    project.shell("cc -shared -fPIC lib.c -Wl,-soname,libfast.so.1 -o ../fast.so")
    libraries = [str(project.path.parent / "fast.so"), "libresolv.so.2"]
    project.study({"a": {}, "b": {"preload": libraries}},
                  build="cc -Wl,--as-needed main.c -o prog && cc main.c -o other")
    project.buildoff("export", "b", "--to", "../shipped here")
    (project.path.parent / "fast.so").unlink()
    assert "built b" in build(copy_of(project.path, "fresh", ".buildoff"))
    assert project.shell("../fresh/prog; ../fresh/other") == "cost 60\ncost 100\n"
    assert "libresolv" in project.shell("readelf -d ../fresh/prog")
    assert project.shell("ls ../fresh/_install/lib") == "libfast.so.1\n"
