# What the dialogs' Help opens, in the order of its chapters.
chapters = files(
  'dialog.md',
  'methods.md',
  'editable.md',
  'batch.md',
  'stack.md',
  'ct.md',
  'settings.md',
  'gpu.md',
  'install.md',
  'performance.md',
)
manual = custom_target(
  input: chapters,
  output: 'manual.html',
  depend_files: files('ct.jpg', 'dialog.jpg', 'methods.jpg', 'speed.png', 'stack.jpg'),
  command: [
    import('python').find_installation('python3', modules: ['markdown']),
    files('make_manual.py'),
    '@OUTPUT@',
    '@INPUT@',
  ],
  install: true,
  install_dir: plug_in_dir,
)
