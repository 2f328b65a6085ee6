"""usage: paths.py [TRIES [command|server]]
How often `explain` puts a planted cause first, and how often it finds one where there is none."""
import shutil
import sys

from common import ROOT, buildoff, scratch, show, write_study

TRIES = int(sys.argv[1]) if len(sys.argv) > 1 else 10
# For each variant: its flags, and the function and the kind of the path that should come first.
PLANTED = {"copies": ("-DCOPIES=4", "growing_caller", "running"),
           "sleep": ("-DNAP=4", "nap", "waiting"),
           "lock": ("-DHOLD=4", "take_lock", "waiting")}
# The same source twice would be known to be the same. Alignment makes the code differ.
HARMLESS = "-falign-functions=64"
WORKLOADS = {"command": {"run": "./prog"},
             "server": {"server": {"start": "./prog $PORT"}, "metric": "ab",
                        "run": "ab -n 30 http://127.0.0.1:$PORT/"}}

with scratch() as folder:
    shutil.copy(ROOT / "tests/programs/paths.c", folder)
    variants = {name: {"flags": flags} for name, (flags, _, _) in PLANTED.items()}
    study = write_study(folder, build="cc -O2 -fomit-frame-pointer -pthread paths.c -o prog",
                        variants={"a": {}, **variants, "harmless": {"flags": HARMLESS}},
                        workloads=WORKLOADS)
    for workload in sys.argv[2:] or WORKLOADS:
        for name in [*PLANTED, "harmless"]:
            right = 0
            for _ in range(TRIES):
                paths = buildoff("explain", name, "--study", study, "--workload", workload,
                                 "--rounds", 6)["paths"]
                first = paths[0]
                hit = (first["clear"] and PLANTED[name][1] in first["stack"] and
                       first["kind"] == PLANTED[name][2]
                       if name in PLANTED else not any(path["clear"] for path in paths))
                right += hit
                if not hit:
                    show(f"  a miss, with this first: {first}")
            show(f"{workload}, {name}: right in {right} of {TRIES}")
