self-hosted-runner:
  &b: #s .