# What the fleet does not say about the GPU runners. It is the `base` of each generated file.
githubConfigUrl: https://github.com/example-org
githubConfigSecret: github-app
template:
  spec:
    tolerations:
      - { key: nvidia.com/gpu, operator: Exists, effect: NoSchedule }
    containers:
      - name: runner
        volumeMounts: [{ name: shm, mountPath: /dev/shm }]
    volumes: [{ name: shm, emptyDir: { medium: Memory } }]
