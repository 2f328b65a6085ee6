project('buildoff', 'c',
  version: '0.1.0',
  license: 'GPL-3.0-or-later',
  meson_version: '>=0.61',
  default_options: ['c_std=c17', 'warning_level=2', 'buildtype=debugoptimized'])

cc = meson.get_compiler('c')
helper_folder = get_option('libexecdir') / 'buildoff'
up_from_bindir = ''
foreach part : get_option('bindir').split('/')
  up_from_bindir += '../'
endforeach

# What an export builds with. The sources among them are the shim's own.
exported_files = ['export/bolt.sh', 'export/build.sh', 'export/debian-rules.mk', 'export/package.sh',
  'export/preload.sh', 'export/profile.sh', 'export/shim.sh', 'export/training.sh',
  'helper/profile/profile_runtime.c', 'helper/protocol.h', 'helper/support.c', 'helper/support.h',
  'helper/redirect/redirect_library.c', 'helper/preload/sanitizers.c', 'helper/tracer/activity.h',
  'helper/tracer/tracer.h']
exported_modules = {
  'helper/launcher': ['batch', 'children', 'counters', 'job', 'launcher', 'lockstep', 'own_clock', 'placement', 'service', 'tree'],
  'helper/preload': ['kernel', 'real', 'variables'],
  'helper/shim': ['cache_bars', 'ccache', 'compile', 'compile_profile', 'compile_record', 'invocation', 'link_inputs', 'link_record', 'rules', 'runtime_link', 'shim', 'tree_paths'],
  'helper/trainer': ['plan', 'trainer'],
  'procfs': ['ports', 'procfs'],
}
foreach folder, names : exported_modules
  foreach name : names
    exported_files += [folder / name + '.c', folder / name + '.h']
  endforeach
endforeach

add_project_arguments(
  '-DEXPORTED_FILES="@0@"'.format(' '.join(exported_files)),
  '-D_GNU_SOURCE',
  '-DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_72',
  '-DGLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_72',
  '-DVERSION="@0@"'.format(meson.project_version()),
  '-DHELPER_FOLDER_FROM_BINDIR="@0@"'.format(up_from_bindir + helper_folder),
  cc.get_supported_arguments(
    '-Wcast-qual', '-Wconversion', '-Wformat=2', '-Wmissing-prototypes', '-Wshadow', '-Wstrict-prototypes',
    '-Wundef', '-Wvla', '-Wno-sign-conversion', '-Wno-unused-parameter'),
  language: 'c')

# The C++ runtime is there only to demangle names.
dependencies = [cc.find_library('m'), cc.find_library('stdc++')]
foreach name : ['glib-2.0', 'yaml-0.1', 'jansson', 'gsl', 'libelf', 'libdw']
  dependencies += dependency(name, include_type: 'system')
endforeach

subdir('src')
includes = include_directories('src')

# The helper stays small even in a sanitizer build: its size shows in what it measures.
executable('buildoff-helper', helper_sources,
  include_directories: includes,
  override_options: ['b_sanitize=none'],
  install: true,
  install_dir: helper_folder)
# The preloaded libraries may run before they are relocated (see helper/preload/real.h), so the
# compiler must add no calls of its own. Linking without libc leaves them without symbol versions.
# Only then does dlvsym find their functions, which is how clang's sanitizers look for some.
foreach name, sources : {'clock': clock_sources, 'redirect': redirect_sources,
    'crashes': files('src/helper/clock/crashes.c', 'src/helper/clock/page.c')}
  shared_module('buildoff-' + name, sources, preload_sources,
    include_directories: includes,
    c_args: ['-fno-builtin', '-fno-stack-protector', '-U_FORTIFY_SOURCE'],
    link_args: ['-nostdlib', '-lgcc', '-Wl,-z,now'],
    override_options: ['b_sanitize=none', 'b_coverage=false', 'optimization=2'],
    install: true,
    install_dir: helper_folder)
endforeach
foreach file : exported_files
  install_data('src' / file, install_dir: helper_folder / 'sources' / import('fs').parent(file))
endforeach
# A buildoff that is not installed finds the same files through this link.
run_command('ln', '-sfn', meson.project_source_root() / 'src', meson.project_build_root() / 'sources', check: true)

library = declare_dependency(
  link_with: static_library('core', library_sources,
    include_directories: includes, dependencies: dependencies),
  include_directories: includes,
  dependencies: dependencies)
# The commands are a library too, so that unit tests can run them in process.
commands = static_library('commands', cli_sources, dependencies: library)
buildoff = executable('buildoff',
  objects: commands.extract_all_objects(recursive: false), dependencies: library, install: true)

subdir('data')
subdir('tests/unit')
