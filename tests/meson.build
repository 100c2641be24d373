subdir('support')
subdir('engine')
