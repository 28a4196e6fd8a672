a: &a
  runner: x
  multinode: true
  seq-len-configs:
  - search-space:
    - prefill: { num-worker: 2, tp: 4, pp: 2, additional-settings: [PREFILL_NODES=2] }
      decode: { num-worker: 0, tp: 8 }
b: { <<: *a, runner: y }
