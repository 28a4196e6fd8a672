# Both hooks run the fleetc that is on PATH.
- id: fleetc-fmt
  name: fleetc fmt
  description: Formats fleet files
  entry: fleetc fmt
  language: system
  files: \.fleet$

# A workflow or a deleted file can break the fleet too, so this runs on every commit.
- id: fleetc-check
  name: fleetc check
  description: Checks the fleet, its outputs and the workflows that run on it
  entry: fleetc check
  language: system
  pass_filenames: false
  always_run: true
