"""usage: code_comparison.py [OPTION...]
The time and memory that `explain` needs to compare the code of two builds of PostgreSQL.
Options such as --work go to buildoff."""
import resource
import sys

from common import ROOT, buildoff, output_of, show

STUDY = ROOT / "examples/postgresql/cold.yaml"

output_of("make", "-C", ROOT / "examples", "postgresql")
found = buildoff("explain", "no-cold", "--study", STUDY, "--workload", "select", "--rounds", 2,
                 "--calls-to", "errfinish", *sys.argv[1:])
show(f"{len(found['functions'])} functions and {len(found['call_sites'])} call sites in "
     f"{found['code_seconds']:.1f} s; the largest process, with any compilers, took "
     f"{resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1000:.0f} MB")
