foreach name : ['counters', 'fuzz', 'keys', 'reader', 'schedule', 'stopping', 'words']
  sources = ['test_@0@.c'.format(name)]
  if name == 'counters'
    sources += files('../../src/helper/counters.c')
  elif name in ['reader', 'schedule', 'stopping']
    sources += 'simulation.c'
  endif
  test(name, executable('test_' + name, sources, dependencies: library),
    env: {'G_TEST_SRCDIR': meson.project_source_root() / 'tests'},
    protocol: 'exitcode',
    timeout: 300)
endforeach
