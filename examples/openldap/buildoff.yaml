# Does -O2 beat -O0 at every number of clients?
# Get the source first: make -C examples openldap
source: source
configure: >
  ./configure --enable-null --disable-mdb --disable-relay --disable-syncprov
  --without-tls --without-cyrus-sasl --without-systemd CFLAGS=
build: |
  make -C include
  make -j"$JOBS" -C libraries
  make -j"$JOBS" -C servers/slapd slapd
  make -C tests/progs slapd-bind

variants:
  O2: {flags: -O2}              # first, so that the one client for both is optimised
  O0: {flags: -O0}

workloads:
  bind:
    server:
      start: servers/slapd/slapd -d 0 -f $STUDY/slapd.conf -h ldap://127.0.0.1:$PORT/
    params: {clients: [1, 2, 4, 8, 16, 32, 64, 128]}
    setup_params: []            # one server for all numbers of clients
    copies: $clients
    run: >
      $BASELINE_BUILD/tests/progs/slapd-bind -H ldap://127.0.0.1:$PORT
      -D cn=u,cn=x -w p -l $((25600 / clients))
    expect: Bind done \(0\)
    reject: ldap_sasl_bind      # the client exits with 0 even when binds fail
    metric: {operations: 25600, name: binds, unit: binds/s}

measure:
  precision: 2%
