"""usage: projects.py [--keep DIR] [PROJECT]...

Takes Debian's sources, unedited, through `buildoff init` and `buildoff run`.
A project passes if default, lto and pgo are built, proved and measured on several layouts.
With no PROJECT, all of them. DIR gets each one's study, JSON report and standard error.

It needs Debian's autoconf, automake, bison, cmake, flex, g++, libevent-dev, libmemcached-tools,
libogg-dev, libonig-dev, libpcre2-dev, libtool, meson, nasm, ninja-build, pkg-config, wrk and
zlib1g-dev.
"""
import argparse
import json
import math
import os
import random
import re
import shutil
import struct
import subprocess
import sys
import time
import zlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Callable

from common import BUILDOFF, ROOT, scratch, show

VARIANTS = ["default", "lto", "pgo"]
MEASURING = ["--rounds", "3", "--layouts", "3", "--seed", "1"]
# Three rounds are too few for verdicts, so what is said of those is left out.
NOTES_ON_MEASURING = {"budget", "client-bound", "coarse", "design", "drift",
                      "many-comparisons", "noisy", "one-sample", "output-differs",
                      "shell", "steps"}
COLUMNS = ["Project", "Build system", "Result", "Functions that ran", "Layouts", "Notes",
           "Beyond `init`"]


def words(count: int, letters: str = "etaoinshrdlucmfwyp") -> list[str]:
    """Distinct ones."""
    dice, found = random.Random(1), dict[str, None]()
    while len(found) < count:
        found["".join(dice.choices(letters, k=dice.randint(3, 10)))] = None
    return list(found)


def prose(lines: int, vocabulary: list[str] | None = None) -> bytes:
    """Ten words a line, by Zipf's law."""
    vocabulary = vocabulary or words(5000)
    weights = [1 / rank for rank in range(1, len(vocabulary) + 1)]
    drawn = random.Random(2).choices(vocabulary, weights, k=10 * lines)
    return "".join(" ".join(drawn[i:i + 10]) + "\n" for i in range(0, len(drawn), 10)).encode()


def two_directions(lines: int) -> bytes:
    hebrew, arabic = ("".join(map(chr, range(first, first + 20))) for first in (0x5d0, 0x627))
    mixed = zip(words(500), words(500, hebrew), words(500, arabic), words(500, "0123456789"))
    return prose(lines, [word for four in mixed for word in four])


def records(template: str, count: int, head: str = "", tail: str = "") -> bytes:
    """The template once for each record, with its index, two words and a number filled in."""
    dice, vocabulary = random.Random(3), words(500)
    body = "".join(template.format(i=i, a=dice.choice(vocabulary), b=dice.choice(vocabulary),
                                   n=dice.randrange(1000)) for i in range(count))
    return (head + body + tail).encode()


def lexer(keywords: int, rule: str, whole: str) -> bytes:
    rules = "".join(rule.format(word, i) for i, word in enumerate(words(keywords)))
    return whole.format(rules).encode()


def pixel_rows(side: int) -> list[bytes]:
    """Gradients with some grain, in RGB."""
    dice = random.Random(4)
    return [bytes((x // 9 + y // (1 + x % 3) + dice.getrandbits(3)) % 256 for x in range(3 * side))
            for y in range(side)]


def ppm(side: int) -> bytes:
    return f"P6 {side} {side} 255\n".encode() + b"".join(pixel_rows(side))


def png(side: int) -> bytes:
    """Its rows take the five filters in turn."""
    rows = b"".join(bytes([y % 5]) + row for y, row in enumerate(pixel_rows(side)))
    chunks = [b"IHDR" + struct.pack(">IIBBBBB", side, side, 8, 2, 0, 0, 0),
              b"IDAT" + zlib.compress(rows), b"IEND"]
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
        for chunk in chunks)


def sound(seconds: int) -> bytes:
    """Two tones and a hiss, in 16 bits, mono, at 48 kHz."""
    dice = random.Random(5)
    return b"".join(
        struct.pack("<h", round(8000 * math.sin(t / 17) * math.sin(t / 9000)
                                + 4000 * math.sin(t / 5) + dice.gauss(0, 200)))
        for t in range(48000 * seconds))


@dataclass
class Project:
    run: str
    make_input: Callable[[], bytes] = bytes  # the content of $INPUT
    # All that the study needs beyond what init writes:
    options: str = ""  # for configure
    then: str = ""  # a command after the build
    workload: dict[str, Any] = field(default_factory=dict)
    why: str = ""


def served(start: str, metric: str) -> dict[str, Any]:
    return {"server": {"start": start}, "metric": metric, "user": "nobody"}


WRK = "wrk -t1 -c8 -d1s http://127.0.0.1:$PORT/input"
NGINX = """cat >"$DATA/nginx.conf" <<END
daemon off; pid pid; error_log stderr; events {}
http { access_log off; server { listen 127.0.0.1:$PORT; root ${INPUT%/*}; } }
END
exec "$PREFIX/sbin/nginx" -e stderr -p "$DATA" -c nginx.conf
"""
LIGHTTPD = """cat >"$DATA/lighttpd.conf" <<END
server.bind = "127.0.0.1"
server.port = $PORT
server.document-root = "${INPUT%/*}"
END
exec "$PREFIX/sbin/lighttpd" -D -f "$DATA/lighttpd.conf"
"""
PROJECTS = {
    "bzip2": Project("$PREFIX/bin/bzip2 -c $INPUT", lambda: prose(25000)),
    "lz4": Project("$PREFIX/bin/lz4 -9 -c $INPUT", lambda: prose(50000)),
    "xz-utils": Project("$PREFIX/bin/xz -c $INPUT", lambda: prose(6000)),
    "brotli": Project("$PREFIX/bin/brotli -q 9 -c $INPUT", lambda: prose(15000)),
    "jq": Project(
        "$PREFIX/bin/jq -s 'group_by(.name) | map({name: .[0].name, sum: map(.size) | add})' "
        "$INPUT",
        lambda: records('{{"id": {i}, "name": "{a}", "tags": ["{b}"], "size": {n}}}\n', 20000)),
    "gperf": Project("$PREFIX/bin/gperf $INPUT", lambda: "\n".join([*words(1000), ""]).encode()),
    "fribidi": Project("$PREFIX/bin/fribidi $INPUT", lambda: two_directions(20000)),
    "libpng1.6": Project("$PREFIX/bin/pngfix $INPUT", lambda: png(700)),
    "libjpeg-turbo": Project("$PREFIX/bin/cjpeg -progressive -arithmetic -quality 95 $INPUT",
                             lambda: ppm(1600)),
    "expat": Project(
        "$PREFIX/bin/xmlwf $INPUT",
        lambda: records('<item id="{i}" size="{n}"><name>{a} &amp; {b}</name></item>\n', 200000,
                        "<list>\n", "</list>\n")),
    "pcre2": Project(r"$PREFIX/bin/pcre2grep -c '\b(\w+) \w+ \1\b' $INPUT", lambda: prose(20000)),
    "re2c": Project("$PREFIX/bin/re2c --no-generation-date $INPUT", lambda: lexer(
        3000, '"{}" {{ return {}; }}\n', "/*!re2c\n{}* {{ return -1; }}\n*/\n")),
    "flex": Project("$PREFIX/bin/flex -t $INPUT", lambda: lexer(
        2000, "{} return {};\n", "%%\n{}[a-z]+ return -1;\n")),
    "ninja-build": Project(
        "$PREFIX/bin/ninja -C $DATA -f $INPUT -t commands",
        lambda: records("build {a}/{i}.o: cc {a}/{i}.c | {b}.h\n  flags = -DN={n}\n", 25000,
                        "rule cc\n  command = cc $flags -c $in -o $out\n")),
    "snappy": Project(
        "out/tool $INPUT", lambda: prose(10000),
        options="-DSNAPPY_BUILD_TESTS=OFF -DSNAPPY_BUILD_BENCHMARKS=OFF "
                "-DHAVE_LIBZ=0 -DHAVE_LIBLZO2=0 -DHAVE_LIBLZ4=0",
        then="$CXX -O2 -DNDEBUG -DHAVE_CONFIG_H -I. -Iout snappy_test_tool.cc snappy-test.cc "
             "out/libsnappy.a -o out/tool",
        why="tests off, as the source lacks their submodules; its tool is one of them, and "
            "would time other compressors too"),
    "libyaml": Project(
        "out/run-loader $INPUT",
        lambda: records('- id: {i}\n  name: "{a}"\n  tags: [{b}, {n}]\n', 40000)),
    "flac": Project(
        "$PREFIX/bin/flac -8 -e -s -c --force-raw-format --endian=little --sign=signed "
        "--channels=1 --bps=16 --sample-rate=48000 $INPUT", lambda: sound(30)),
    "opus": Project("./opus_demo audio 48000 1 64000 $INPUT $DATA/out", lambda: sound(15)),
    "memcached": Project(
        "memcaslap -s 127.0.0.1:$PORT -T 1 -c 8 -x 20000 -F $INPUT",
        lambda: b"key\n64 64 1\nvalue\n256 256 1\ncmd\n0 0.1\n1 0.9\n",  # one set to nine gets
        workload=served("$PREFIX/bin/memcached -l 127.0.0.1 -p $PORT -t 2", "memcaslap")),
    "nginx": Project(WRK, lambda: prose(20), workload=served(NGINX, "wrk")),
    "lighttpd": Project(WRK, lambda: prose(20), workload=served(LIGHTTPD, "wrk")),
}


def extend(study: str, project: Project) -> str:
    """Adds to the commands and to the workload, as one would in an editor."""
    def append(key: str, more: str) -> str:
        line = re.search(f"^{key}: (.*)", study, re.M)
        assert line, f"init wrote no {key}"
        command = json.loads(line[1]) if line[1].startswith('"') else line[1]
        return study.replace(line[0], f"{key}: {json.dumps(command + more)}")

    if project.options:
        study = append("configure", f" {project.options}")
    if project.then:
        study = append("build", f" && {project.then}")
    keys = "".join(f"    {key}: {json.dumps(value)}\n" for key, value in project.workload.items())
    return study.replace("    run: ", f"{keys}    run: ")


def additions(project: Project) -> str:
    parts = [project.options and f"`{project.options}`",
             project.then and f"then `{project.then}`",
             ", ".join(f"`{key}`" for key in project.workload)]
    listed = "; ".join(filter(None, parts)) or "nothing"
    return f"{listed} ({project.why})" if project.why else listed


def first_line(text: str) -> str:
    return text.strip().partition("\n")[0]


def fault(report: Any) -> str | None:
    variants = {variant["name"]: variant for variant in report["variants"]}
    layouts = {each["variant"]: each["layouts"] or 0 for each in report["comparisons"]}
    for name in VARIANTS:
        if variants[name]["status"] != "ok":
            return f"{name} failed: {first_line(variants[name]['error'])}"
    for name in VARIANTS[1:]:
        if not variants[name][name]:
            return f"{name} was not proved"
        if layouts.get(name, 0) < 2:
            return f"{name} was not measured on several layouts"
    return None


def findings(report: Any) -> list[str]:
    counts = next((variant["pgo"] for variant in report["variants"] if variant["pgo"]), None)
    layouts = min((each["layouts"] or 0 for each in report["comparisons"]), default=0)
    kinds = {note["kind"] for note in report["notes"]} - NOTES_ON_MEASURING
    return [fault(report) or "passed",
            f"{counts['executed']} of {counts['functions']}" if counts else "",
            str(layouts or ""), ", ".join(sorted(kinds))]


def attempt(name: str, folder: Path, keep: Path) -> list[str]:
    """The columns from the build system to the notes."""
    project = PROJECTS[name]
    source = folder / "source"
    study = source / "buildoff.yaml"
    folder.chmod(0o755)  # the servers run as nobody
    (folder / "input").write_bytes(project.make_input())
    errors = keep / f"{name}.stderr"
    errors.write_text("")

    def call(*command: object) -> subprocess.CompletedProcess[str]:
        with errors.open("a") as log:
            return subprocess.run([str(word) for word in command], stdout=subprocess.PIPE,
                                  stderr=log, text=True,
                                  env={**os.environ, "INPUT": str(folder / "input")})

    def stopped(system: str, step: str) -> list[str]:
        last = errors.read_text(errors="replace").strip().rpartition("\n")[2]
        return [system, f"{step} failed: {last}", "", "", ""]

    if call(ROOT / "examples/fetch-source", name, source).returncode:
        return stopped("", "fetching")
    if call(BUILDOFF, "init", source, "--run", project.run).returncode:
        return stopped("", "init")
    system = re.findall(r"this (\S+) project", study.read_text())[0]
    study.write_text(extend(study.read_text(), project))
    shutil.copy(study, keep / f"{name}.yaml")
    output = call(BUILDOFF, "run", study, *(f"--variant={variant}" for variant in VARIANTS),
                  *MEASURING, "--format", "json").stdout
    (keep / f"{name}.json").write_text(output)
    return [system, *findings(json.loads(output))] if output else stopped(system, "run")


def show_row(cells: list[str]) -> None:
    show("| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, usage=argparse.SUPPRESS,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--keep", type=Path, metavar="DIR")
    parser.add_argument("projects", nargs="*", metavar="PROJECT", default=list(PROJECTS))
    arguments = parser.parse_args()
    for name in arguments.projects:
        if name not in PROJECTS:
            sys.exit(f"no project {name}; there are {', '.join(PROJECTS)}")
    if arguments.keep:
        arguments.keep.mkdir(parents=True, exist_ok=True)
    show_row(COLUMNS)
    show_row(["---"] * len(COLUMNS))
    passed, started = 0, time.monotonic()
    for name in arguments.projects:
        with scratch() as folder:
            cells = attempt(name, folder, arguments.keep or folder)
        show_row([name, *cells, additions(PROJECTS[name])])
        passed += cells[1] == "passed"
    show(f"\n{passed} of {len(arguments.projects)} passed, "
         f"in {(time.monotonic() - started) / 60:.0f} minutes")


if __name__ == "__main__":
    main()
