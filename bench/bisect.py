"""usage: bisect.py [steps|flat|history]... [--tries N]

64 commits of Lua with a 3% step, a 10% step and a stretch that does not build. `steps` gives
buildoff and then `git bisect run` with hyperfine the same time for them. `flat` has no step.
`history` goes over the range, and then over one commit more.
"""
if __name__ == "__main__":
    import commit_ranges
    commit_ranges.main(__doc__)
else:
    # This file hides the standard library's module from the other scripts here.
    import importlib
    functions = importlib.import_module("_bisect")
    bisect = bisect_right = functions.bisect_right
    insort = insort_right = functions.insort_right
    bisect_left, insort_left = functions.bisect_left, functions.insort_left
