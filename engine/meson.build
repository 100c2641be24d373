engine_sources = files(
  'blocks.c',
  'bm3d.c',
  'caution.c',
  'device.c',
  'error.c',
  'estimate.c',
  'flat.c',
  'memory-layer.c',
  'network/estimator.c',
  'network/graph-record.c',
  'network/graph-tables.c',
  'network/graph.c',
  'network/methods.c',
  'network/model.c',
  'nlm.c',
  'pipeline.c',
  'plan.c',
  'profile-file.c',
  'profile.c',
  'program.c',
  'sample.c',
  'self-check.c',
  'settings.c',
  'spectrum.c',
  'tiling.c',
)

embed_models = [find_program('python3'), files('network/embed_models.py')]
engine_sources += custom_target(
  input: ['../models/adaptive.safetensors', '../models/dncnn.safetensors'],
  output: 'models.c',
  command: [embed_models, '@OUTPUT@', '@INPUT@'],
)
