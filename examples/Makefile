# `make lua` fetches the source that the studies in lua/ need, and so on.
package_lua = lua5.4
package_postgresql = postgresql-15
package_proton = qpid-proton
package_openldap = openldap
package_haproxy = haproxy
package_awk = original-awk
package_tinyxml2 = tinyxml2
package_snappy = snappy

.PHONY: lua postgresql proton openldap haproxy awk tinyxml2 snappy
lua postgresql proton openldap haproxy awk tinyxml2 snappy:
	./fetch-source $(package_$@) $@/source
