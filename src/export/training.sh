#!/bin/bash
# Runs one training workload for build.sh. recipe.sh sets the variables that describe it.
# shellcheck disable=SC2154
server_pid=

as_user() {
    # In a background job these signals are ignored, and a server could not be stopped by them.
    local words=(env '--default-signal=INT,QUIT' -- "${variables[@]}" "${parameters[@]}")
    if [ -n "$user" ] && [ "$(id -u)" = 0 ]; then
        words+=(setpriv --reuid "$(id -u "$user")" --regid "$(id -g "$user")" --clear-groups)
    fi
    exec "${words[@]}" sh -c "$1"
}

# Counts from chores stay out of the profile.
chore() {
    [ -z "$1" ] || (BUILDOFF_DISCARD_COUNTS=1 GCOV_PREFIX=$STATE/chores LLVM_PROFILE_FILE=$STATE/chores/%m as_user "$1")
}

is_listening() {
    cat /proc/net/tcp /proc/net/tcp6 2>/dev/null | grep -E ":$(printf %04X "$1") 0+:0000 0A" >/dev/null
}

# A daemon is known by a variable that only the server was given.
server_processes() {
    grep -lszxF "TRAINING_SERVER=$STATE" /proc/[0-9]*/environ | cut -d/ -f3 || true
    ! kill -0 "$server_pid" 2>/dev/null || echo "$server_pid"
}

kill_server() {
    [ -n "$server_pid" ] || return 0
    # shellcheck disable=SC2046 # one word for each process
    kill -KILL -- "-$server_pid" $(server_processes) 2>/dev/null || true
    server_pid=
}

server_is_ready() {
    if [ -n "$ready_log" ]; then
        grep -qP -- "$ready_log" "$STATE/server.log"
    elif [ -n "$ready_command" ]; then
        chore "$ready_command" >/dev/null 2>&1
    else
        is_listening "$(as_user "echo $ready_port")"
    fi
}

start_server() {
    local deadline=$((SECONDS + 300))
    : >"$STATE/server.log"
    set -m # for a process group of its own
    (TRAINING_SERVER=$STATE as_user "$server") >"$STATE/server.log" 2>&1 </dev/null &
    server_pid=$!
    set +m
    until server_is_ready; do
        [[ -n $(server_processes) && $SECONDS -lt $deadline ]] ||
            die "the server of $workload did not start: $(tail -n 5 "$STATE/server.log")"
        sleep 0.1
    done
}

stop_server() {
    local deadline=$((SECONDS + 120))
    if [ -n "$stop_command" ]; then
        chore "$stop_command"
    elif [ -n "$stop_signal" ] && [[ $server == *"; exec "* ]] && kill -0 "$server_pid" 2>/dev/null; then
        kill "-$stop_signal" "$server_pid"
    elif [ -n "$stop_signal" ]; then
        # shellcheck disable=SC2046
        kill "-$stop_signal" -- "-$server_pid" $(server_processes) 2>/dev/null || true
    fi
    while [ -n "$(server_processes)" ]; do
        ((SECONDS < deadline)) || die "the server of $workload did not stop"
        sleep 0.1
    done
    server_pid=
}

# Does nothing unless BOLT is counting. Its watcher process writes once a second.
keep_bolt_counts() {
    local file
    [ -d "$STATE/bolt0" ] || return 0
    [ "$bolt_watcher" = no ] || sleep 1.5
    for file in "$STATE"/bolt*/new/*; do
        [ ! -s "$file" ] || mv "$file" "$(mktemp --suffix=.fdata "${file%/new/*}/kept/XXXXXX")"
    done
}

run_copies() {
    local pids=() pid i
    : >"$STATE/run.log"
    for ((i = 0; i < copies; i++)); do
        (as_user "$run") >>"$STATE/run.log" 2>&1 <"$input" &
        pids+=($!)
    done
    for pid in "${pids[@]}"; do
        wait "$pid" || die "training on $workload failed: $(tail -n 5 "$STATE/run.log")"
    done
    [ -z "$expect" ] || grep -qP -- "$expect" "$STATE/run.log" || die "$workload did not print '$expect'"
    [ -z "$reject" ] || ! grep -qP -- "$reject" "$STATE/run.log" || die "$workload printed '$reject'"
}

train_one() {
    say "training on $workload"
    export DATA=$STATE/data PORT=$((20000 + RANDOM % 10000))
    while is_listening "$PORT"; do PORT=$((PORT + 1)); done
    rm -rf "$DATA"
    mkdir -p "$DATA" "$STATE/chores"
    chmod 777 "$STATE/chores"
    [ -z "$user" ] || [ "$(id -u)" != 0 ] || chown "$user" "$DATA"
    { chore "$setup" && chore "$prepare"; } || die "the setup of $workload failed"
    [ -z "$server" ] || start_server
    run_copies
    keep_bolt_counts
    [ -z "$server" ] || stop_server
}
