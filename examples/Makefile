# `make lua` fetches the source that the studies in lua/ need, and so on.
package_lua = lua5.4
package_postgresql = postgresql-15
package_proton = qpid-proton
package_openldap = openldap

.PHONY: lua postgresql proton openldap
lua postgresql proton openldap:
	./fetch-source $(package_$@) $@/source
