translations = import('i18n').gettext('stillgrain', preset: 'glib', install_dir: locale_dir)[0]

catalogs = [find_program('python3'), files('catalogs.py')]
test('template', catalogs[0], args: [catalogs[1], 'check-template'], suite: 'po')
foreach language : import('fs').read('LINGUAS').split()
  test(language, catalogs[0], args: [catalogs[1], 'check', language], suite: 'po')
endforeach
