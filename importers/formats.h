// The formats that fleetc reads or audits. `api` adds the emitter of each one that is also written.
#pragma once

#include "compiler/plugin/format.h"
#include "compiler/plugin/reader.h"

namespace fleetc {

// actionlint's config, in which fleetc maintains the list of runner labels.
Format make_actionlint_format();
// The Actions Runner Controller, which runs each job in a Kubernetes pod.
Format make_arc_format();
// InferenceMAX's runner map, and the audit of its master configs and launch scripts.
Format make_inferencemax_format();
// The runner definitions of PyTorch's OSDC, from which it generates ARC scale sets.
Format make_osdc_format();
// GitHub's list of registered runners.
Format make_runner_list_format();
// RunsOn, which starts an EC2 instance for each job from a query in the job's labels.
Format make_runs_on_format();
// PyTorch's scale-config.yml, from which its autoscaler starts EC2 instances.
Format make_scale_config_format();

}  // namespace fleetc
