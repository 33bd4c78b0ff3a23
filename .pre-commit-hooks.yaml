- id: driftbot
  name: driftbot
  description: Fails when a copied pin has drifted from its source in the same repository.
  language: python
  entry: driftbot plan --check --checkout .
  # Any file may be a source or a copy, and the config says which.
  pass_filenames: false
  always_run: true
- id: driftbot-apply
  name: driftbot apply
  description: Brings copied pins and hook revisions in step with their sources.
  language: python
  entry: driftbot apply
  pass_filenames: false
  always_run: true
