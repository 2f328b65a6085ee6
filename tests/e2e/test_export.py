"""Exported scripts, run at another path with the study's folder gone."""
import shutil
import subprocess

import pytest

from harness import COMPILERS_PATH, COST, ENVIRONMENT, GCC, NEEDS_BOLT, PROGRAMS

TRAINED = {"run": "./prog $word", "setup": "$STUDY/setup.sh", "metric": COST,
           "params": {"word": ["it's a b"]}}
TEXT = "objcopy -O binary -j .text {} /dev/stdout | cksum"


def export(project, variant="b"):
    """Returns the fresh copy, and the code that was measured."""
    project.run()
    project.buildoff("export", variant, "--to", "../shipped here")
    built = [path for path in project.path.glob(".buildoff/builds/*")
             if f'"{variant}"' in (path / "done.json").read_text()]
    code = project.shell(TEXT.format(built[0] / "tree/prog")) if (
        built[0] / "tree/prog").exists() else None
    shutil.rmtree(project.path / ".buildoff")
    (project.path / "buildoff.yaml").unlink()
    fresh = project.path.rename(project.path.parent / "elsewhere")
    return fresh, code


def build(fresh, status=0, through=(), **variables):
    done = subprocess.run([*through, fresh.parent / "shipped here/build.sh"], cwd=fresh,
                          text=True, timeout=120,
                          env={**ENVIRONMENT, "PATH": COMPILERS_PATH, **variables},
                          capture_output=True)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stderr


def code_of(fresh):
    return subprocess.check_output(TEXT.format("prog"), shell=True, cwd=fresh, text=True)


def trained(project, keys, **study):
    project.with_c_program().write({"setup.sh": "#!/bin/sh\ntest -d \"$DATA\"\n"})
    return project.study({"a": {}, "b": keys}, TRAINED, **study)


@pytest.mark.parametrize("cc", ["gcc", "clang"])
def test_the_stored_profile_gives_the_same_code(project, cc):
    fresh, code = export(trained(project, {"cc": cc, "lto": True, "pgo": True, "flags": "-O3"}))
    assert "the stored profile applies in full" in build(fresh) and code_of(fresh) == code
    assert "has been built in" in build(fresh, status=1)
    shipped = fresh.parent / "shipped here"
    assert "100.0 ms" in (shipped / "README.md").read_text()
    assert "'-O3', '-flto" in (shipped / "flags.meson").read_text()
    assert not [path for path in shipped.glob("*.*") if str(project.path) in path.read_text()]


def test_a_changed_source_is_trained_again_and_a_failure_is_loud(project):
    fresh, _ = export(trained(project, {"pgo": True}))
    broken = shutil.copytree(fresh, fresh.parent / "broken")
    (fresh / "work.c").write_text("int work(int n) { return n > 9 ? n * n : 42; }\n")
    assert "training anew" in build(fresh)
    assert subprocess.check_output([fresh / "prog"]) == b"cost 42\n"
    (broken / "work.c").write_text("void exit(int);\nint work(int n) { exit(1); }\n")
    assert "training on w failed" in build(broken, status=1) and not (broken / "prog").exists()


def test_a_compiler_is_not_swapped_for_another_of_its_name(project):
    own = project.path.parent / "tools/gcc"
    own.parent.mkdir()
    own.write_text(f'#!/bin/sh\nexec {shutil.which("gcc", path=COMPILERS_PATH)} "$@" -O0\n')
    own.chmod(0o755)
    fresh, code = export(project.with_c_program().study({"b": {"cc": str(own), "flags": "-O2"}}))
    build(fresh)
    assert code_of(fresh) == code


def test_patches_and_flags_arrive(project):
    project.with_c_program().write({"p.patch": """
        --- a/work.c
        +++ b/work.c
        @@ -2 +2 @@
        -#define COST 100
        +#define COST (EXTRA + sizeof WORDS)
        """})
    fresh, _ = export(project.study({"b": {"patches": ["p.patch"],
                                           "flags": "-DEXTRA=1 '-DWORDS=\"$a b\"'"}}))
    (fresh / "p.patch").unlink()
    build(fresh)
    assert subprocess.check_output([fresh / "prog"]) == b"cost 6\n"


@NEEDS_BOLT
def test_a_server_is_trained_again(project):
    keys = {"pgo": True, "bolt": True}
    fresh, _ = export(project.serve({"stop": "SIGINT"}, {"b": keys}, user="nobody"))
    with open(fresh / "server.c", "a") as source:
        source.write("\n")
    assert "training anew" in build(fresh, through=["env", "--ignore-signal=INT"])  # as after &
    assert b"bolt_info" in (fresh / "server").read_bytes()


def test_a_folder_with_other_files_is_not_written_to(project):
    project.with_c_program().study()
    assert "holds other files" in project.buildoff("export", "a", "--to", ".", status=2).err


@pytest.mark.parametrize("command", [
    "make clean; make", f"make CC={GCC}",
    "echo '-c work.c -DCOST=70' >words && gcc @words && make",
    "cat work.c | gcc -xc -c -o work.o - && make", "mv work.c w.cp && gcc -x c w.cp main.c -oprog"])
def test_what_run_builds_the_script_builds_to_the_same_code(project, command):
    keys = {"lto": True, "pgo": True, "flags": "-O3"}
    fresh, code = export(trained(project, keys, build=command))
    assert "built b" in build(fresh) and code_of(fresh) == code


def test_values_stay_text_in_the_script(project):
    values = ["a\x01(touch ../ran)\x02", "$(touch ../ran)", "';touch ../ran;'", "x\n`touch ../ran`"]
    variables = {"build": "touch ../ran", "cc": "\x01(touch ../ran)\x02"}
    project.with_c_program().study(
        {"b": {"pgo": True, "env": variables}},
        {"run": './prog "$k" && printf "%s|" "$k" "$build" >>"$BUILD/../seen"', "metric": COST,
         "params": {"k": values}})
    fresh, _ = export(project)
    with open(fresh / "work.c", "a") as source:
        source.write("\n")
    assert "training anew" in build(fresh) and not (fresh.parent / "ran").exists()
    assert (fresh.parent / "seen").read_text() == "".join(f"{v}|touch ../ran|" for v in values)


@pytest.mark.parametrize("name, text, command", [
    ("Makefile", "include flags.mk\nprog: show.c ; $(CC) $(CFLAGS) show.c -o prog", "make"),
    ("CMakeLists.txt", "project(p C)\ninclude(flags.cmake)\nadd_executable(prog show.c)",
     "cmake -G Ninja . && ninja")])
def test_flags_stay_text_in_the_files_for_build_systems(project, name, text, command):
    word = r"a#b \\#;c $<d> `touch ran`"
    project.write({"show.c": "int puts(const char *); int main() { puts(WORD); }"})
    project.study({"b": {"flags": f"'-DWORD=\"{word}\"'"}}, {"run": "./prog"},
                  build="cc show.c -o prog").buildoff("export", "b", "--to", "out")
    project.write({f"out/{name}": text}).shell(f"cp show.c out && cd out && {command}")
    assert project.shell("out/prog") == word.replace("\\\\", "\\") + "\n"


def test_a_udp_server_is_trained_with_its_backend(project):
    shutil.copy(PROGRAMS / "relay.c", project.path)
    project.study({"a": {}, "b": {"pgo": True}}, {
        "setup": 'touch "$BACK_DATA/seed"',
        "services": {"back": {"start": 'rm "$BACK_DATA/seed" && echo up && exec ./prog serve 0',
                              "ready": {"log": "^up"}},
                     "store": {"start": "./prog serve $STORE_PORT"}},
        "server": {"start": "./prog serve $PORT $STORE_PORT"},
        "run": "./prog ask $PORT 50", "timeout": "20s"}, build="cc -O2 relay.c -o prog")
    fresh, _ = export(project)
    broken = shutil.copytree(fresh, fresh.parent / "broken")
    source = (fresh / "relay.c").read_text()
    (fresh / "relay.c").write_text(source.replace("alarm(120)", "alarm(110)"))
    assert "training anew" in build(fresh) and not project.processes()
    (broken / "relay.c").write_text(source.replace("(loaded)\n", "(upstream > 0) abort();"))
    said = build(broken, status=1)
    assert "the service 'server'" in said and "training on w failed" in said
