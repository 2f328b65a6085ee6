foreach name : ['counters', 'cpus', 'definition', 'fuzz', 'keys', 'link_map', 'passwords', 'procfs', 'reader', 'schedule', 'servers', 'steps', 'stopping', 'waits', 'words']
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
      env: {'G_TEST_SRCDIR': meson.project_source_root() / 'tests'},
      protocol: 'exitcode',
      timeout: 300)
  endforeach
endforeach
