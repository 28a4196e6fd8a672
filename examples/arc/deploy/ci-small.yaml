githubConfigUrl: https://github.com/example-org
githubConfigSecret: github-app
runnerScaleSetName: ci-small
maxRunners: 20
template:
  spec:
    nodeSelector:
      kubernetes.io/os: linux
      node.kubernetes.io/instance-type: m7i.4xlarge
    containers:
      - name: runner
        image: ghcr.io/actions/actions-runner:latest
        command: [/home/runner/run.sh]
        resources:
          requests: { cpu: 3, memory: 12Gi }
