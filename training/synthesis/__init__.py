"""Makes noisy and clean training crops from photos, on the training device."""
