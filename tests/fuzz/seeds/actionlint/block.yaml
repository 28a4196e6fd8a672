# top
self-hosted-runner:
  labels: # beside
    # in
    - "x" # x
    - y
config-variables: null
