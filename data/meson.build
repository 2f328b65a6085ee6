datadir = get_option('datadir')
install_data('study.schema.json', install_dir: datadir / 'buildoff')
install_subdir('../docs', install_dir: datadir / 'doc/buildoff')
install_data('../README.md', '../CHANGELOG.md', install_dir: datadir / 'doc/buildoff')

custom_target(output: 'buildoff-study.5',
  input: ['../docs/study.md', '../docs/servers.md'],
  command: [find_program('../scripts/study-manual.py'), '@INPUT@'],
  capture: true,
  install: true,
  install_dir: get_option('mandir') / 'man5')

generated = {
  'man': ['buildoff.1', get_option('mandir') / 'man1'],
  'bash': ['buildoff', datadir / 'bash-completion/completions'],
  'zsh': ['_buildoff', datadir / 'zsh/site-functions'],
  'fish': ['buildoff.fish', datadir / 'fish/vendor_completions.d'],
}
foreach kind, place : meson.can_run_host_binaries() ? generated : {}
  custom_target(kind, output: place[0], command: [buildoff, 'generate', kind], capture: true,
    install: true, install_dir: place[1])
endforeach
