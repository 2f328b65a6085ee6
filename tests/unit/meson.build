# GLib's own allocator would hide leaks, and UBSan would only print what it finds.
test_environment = {
  'G_TEST_SRCDIR': meson.project_source_root() / 'tests',
  'G_SLICE': 'always-malloc',
  'UBSAN_OPTIONS': 'halt_on_error=1',
}

# Simulations of error rates take minutes under the sanitizers, where other tests run the same code.
simulates_error_rates = get_option('b_sanitize') == 'none'

foreach name : ['counters', 'cpus', 'definition', 'earned', 'fuzz', 'histogram', 'keys', 'link_map', 'meant', 'passwords', 'procfs', 'reader', 'schedule', 'servers', 'snapshot', 'steps', 'wait_poller', 'waits', 'words']
  sources = ['test_@0@.c'.format(name)]
  if name == 'counters'
    sources += files('../../src/helper/launcher/counters.c')
  elif name in ['earned', 'reader', 'schedule', 'servers', 'steps']
    sources += 'simulation.c'
  endif
  test(name, executable('test_' + name, sources, dependencies: library),
    args: simulates_error_rates ? ['-m', 'slow'] : [],
    env: test_environment,
    protocol: 'tap',
    timeout: 300)
endforeach

# This one is split by file of noise, so that two CPUs can share it.
if simulates_error_rates
  stopping = executable('test_stopping', 'test_stopping.c', 'simulation.c',
    link_args: '-Wl,--wrap=g_rand_new_with_seed_array', dependencies: library)
  foreach noise : ['pairs.csv', 'lua.csv']
    test('stopping/' + noise, stopping,
      args: ['-p', '/stopping/' + noise],
      env: test_environment,
      protocol: 'tap',
      suite: 'slow',
      priority: 1,
      timeout: 600)
  endforeach
endif

# These run whole commands in process.
command_runner = static_library('command_runner', 'command.c', dependencies: library)
foreach name : ['latencies', 'stats', 'study_file', 'tool_output', 'typed', 'units']
  test(name,
    executable('test_' + name, 'test_@0@.c'.format(name),
      link_with: [command_runner, commands], dependencies: library),
    env: test_environment,
    protocol: 'tap',
    timeout: 300)
endforeach

# The tests that start a process find the helper beside themselves.
run_command('ln', '-sfn', '../../buildoff-helper', meson.current_build_dir() / 'buildoff-helper', check: true)
