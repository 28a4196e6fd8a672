repos:
  - repo: https://github.com/OWNER/fleetc
    rev: v0.2.0
    hooks:
      - id: fleetc-fmt
      - id: fleetc-check
