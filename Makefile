# Meson does the work; this file holds the commands that people type.
PREFIX = /usr/local
BUILD = build
TESTS = tests/e2e
# Many tests wait for timers and servers, so one worker for each CPU leaves CPUs idle.
WORKERS = $(shell expr $$(nproc) + 2)
# `make check` lints what differs from this commit: where the branch left its upstream, if it has one.
SINCE = $(shell git merge-base HEAD '@{upstream}' 2>/dev/null || git merge-base HEAD main 2>/dev/null || echo HEAD)
PYTEST = /usr/bin/python3 -B -m pytest -q -ra -p no:cacheprovider -n $(WORKERS)

.PHONY: all demo check test sanitize lint install deb clean

all:
	@scripts/install-packages build
	@test -f $(BUILD)/build.ninja || meson setup $(BUILD) $(MESON_OPTIONS)
	@ninja -C $(BUILD)

demo: all
	$(BUILD)/buildoff run examples/demo

check: all
	@scripts/install-packages lint
	scripts/lint $(BUILD) $(SINCE)
	meson test -C $(BUILD) --print-errorlogs --no-suite slow

test: all
	@scripts/install-packages test
	meson test -C $(BUILD) --print-errorlogs
	BUILDOFF=$(abspath $(BUILD))/buildoff $(PYTEST) $(TESTS) $(PYTEST_OPTIONS)

sanitize:
	$(MAKE) test BUILD=build-sanitize MESON_OPTIONS='-Db_sanitize=address,undefined -Doptimization=0 -Ddebug=false -Dc_args=-g1 -Dwerror=true'

lint: all
	@scripts/install-packages lint
	scripts/lint $(BUILD)

install: all
	meson configure $(BUILD) --prefix "$$(realpath -m -- '$(PREFIX)')" >/dev/null
	meson install -C $(BUILD)

deb: all
	@scripts/install-packages deb
	scripts/make-deb $(BUILD) $(BUILD)

clean:
	rm -rf build build-sanitize
