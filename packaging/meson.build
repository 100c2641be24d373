# Each has one copy, in the plug-in's folder. GEGL follows the link, and finds the translations.
if not is_windows
  links = {
    get_option('bindir'): plug_in_dir / 'bin/stillgrain',
    get_option('libdir') / 'gegl-0.4': plug_in_dir,
  }
  foreach folder, target : links
    install_symlink('stillgrain', install_dir: folder, pointing_to: get_option('prefix') / target)
  endforeach
endif

install_data(
  'org.gimp.GIMP.Plugin.Stillgrain.metainfo.xml',
  install_dir: get_option('datadir') / 'metainfo',
)
