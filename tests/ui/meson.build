foreach name, arguments : {
  'dialog': ['dialog.test_preview', 'dialog.test_choices'],
  'dialog-german': ['--locale=de_DE', 'dialog.test_german'],
}
  test(
    name,
    python,
    args: [launch, 'window', '--screen=1366x768', arguments],
    env: variables,
    protocol: 'tap',
    suite: ['gimp', 'dialog'],
    timeout: 3600,
  )
endforeach
