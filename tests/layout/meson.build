test('layers', find_program('python3'), args: ['-B', files('test_layers.py')], suite: 'layout')
