# Makes a debhelper package from this export. Keep the export in debian/buildoff, and write this in
# debian/rules:
#
#     include debian/buildoff/debian-rules.mk
#     %:
#     	dh $@
#
# It builds a copy of the source, from the stored profile. Your own debian/rules may set FROZEN_PROFILE
# and MIN_PROFILE. DEB_BUILD_OPTIONS may hold nopgo, noopt and parallel=N.
buildoff_export := $(abspath $(dir $(lastword $(MAKEFILE_LIST))))
buildoff_work := debian/buildoff-work
buildoff_packages = $(shell dh_listpackages)
FROZEN_PROFILE ?= 1
MIN_PROFILE ?= 90%

override_dh_auto_clean:
	rm -rf $(buildoff_work)

override_dh_auto_configure:

override_dh_auto_build:
	rm -rf $(buildoff_work)
	mkdir -p $(buildoff_work)/source $(buildoff_work)/staged
	tar --create --exclude=./debian --exclude=./.pc --exclude=./.git --exclude=./.buildoff . | \
		tar --extract -C $(buildoff_work)/source
	cd $(buildoff_work)/source && FROZEN_PROFILE='$(FROZEN_PROFILE)' MIN_PROFILE='$(MIN_PROFILE)' \
		PREFIX=/usr DESTDIR=../staged bash '$(buildoff_export)/build.sh'

override_dh_auto_test:

override_dh_auto_install:
	cp -a -T $(buildoff_work)/staged debian/$(if $(word 2,$(buildoff_packages)),tmp,$(buildoff_packages))

# GNU strip breaks what BOLT has made.
ifneq ($(wildcard $(dir $(lastword $(MAKEFILE_LIST)))bolt/*),)
override_dh_strip:
override_dh_dwz:
endif
