---
b: &b
  labels: [x]
self-hosted-runner: *b
