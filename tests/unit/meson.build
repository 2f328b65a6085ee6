# GLib's own allocator would hide leaks, and UBSan would only print what it finds.
test_environment = {
  'G_TEST_SRCDIR': meson.project_source_root() / 'tests',
  'G_SLICE': 'always-malloc',
  'UBSAN_OPTIONS': 'halt_on_error=1',
}

foreach name : ['counters', 'cpus', 'definition', 'fuzz', 'histogram', 'keys', 'link_map', 'passwords', 'procfs', 'reader', 'schedule', 'servers', 'steps', 'stopping', 'waits', 'words']
  sources = ['test_@0@.c'.format(name)]
  if name == 'counters'
    sources += files('../../src/helper/launcher/counters.c')
  elif name in ['reader', 'schedule', 'servers', 'steps', 'stopping']
    sources += 'simulation.c'
  endif
  program = executable('test_' + name, sources, dependencies: library)
  # The simulation takes minutes under the sanitizers, and test_schedule runs the same code there.
  parts = ['']
  if name == 'stopping'
    parts = get_option('b_sanitize') == 'none' ? ['/pairs.csv', '/lua.csv'] : []
  endif
  foreach part : parts
    test(name + part, program,
      args: part == '' ? [] : ['-p', '/stopping' + part],
      env: test_environment,
      protocol: 'exitcode',
      timeout: 300)
  endforeach
endforeach

# These run whole commands in process.
command_runner = static_library('command_runner', 'command.c', dependencies: library)
foreach name : ['latencies', 'stats', 'study_file', 'tool_output', 'typed', 'units']
  test(name,
    executable('test_' + name, 'test_@0@.c'.format(name),
      link_with: [command_runner, commands], dependencies: library),
    env: test_environment,
    protocol: 'exitcode',
    timeout: 300)
endforeach
