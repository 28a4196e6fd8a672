// The fields of each kind that has a model type. A row drives binding, `like`, `amend`, completion, docs/fields.md,
// `emit json` and `diff`. Its arguments are those of FieldDescriptor. The schema adds `description` to every kind.
#pragma once

#include "fleetc/build_config.h"
#include "fleetc/field_descriptor.h"

namespace fleetc {

inline constexpr std::array<std::string_view, 2> external_choices = {"label", "group"};

constexpr FieldSpec make_like_field(Kind kind) {
  return set_amend_policy(AmendPolicy::Forbid,
                          make_uninherited(make_name_field("like", kind, "Start from this one's stated fields")));
}
constexpr FieldSpec make_until_field() {
  return set_amend_policy(
      AmendPolicy::Ignore,
      make_uninherited({"until", Type::Date, "The last day on which this should still be in the file"}));
}
constexpr FieldSpec make_survive_field() {
  return make_list(make_choice_field("survive", failure_domain_names,
                                     "Must still be served after losing any one of these; a list tests each alone"));
}
inline constexpr FieldOutput survive_output{.json_key = "failure_domains", .json_first_key = "survive"};

// The flag for each element of `unknowable_pool_fields`.
inline constexpr std::array<bool Pool::Unknown::*, unknowable_pool_fields.size()> unknown_flags = {
    &Pool::Unknown::max,  &Pool::Unknown::labels, &Pool::Unknown::group, &Pool::Unknown::repositories,
    &Pool::Unknown::cpus, &Pool::Unknown::memory, &Pool::Unknown::gpus};

inline std::vector<std::string> list_unknown_fields(const Pool& pool) {
  std::vector<std::string> names;
  for (std::size_t i = 0; i < unknown_flags.size(); ++i) {
    if (pool.unknown.*unknown_flags[i]) names.emplace_back(unknowable_pool_fields[i]);
  }
  return names;
}

// clang-format off
template <> inline constexpr auto field_table<Accelerator> = std::tuple{
    make_field({"vendor", Type::Name, "Its maker, such as `nvidia` or `amd`"}, &Accelerator::vendor, {.is_minor = true}),
    make_field({"memory", Type::GpuSize, "The memory of one, as its vendor quotes it"}, &Accelerator::memory, custom_diff),
    make_field({"target", Type::Name, "Its compiler target, such as `sm_90` or `gfx950`"}, &Accelerator::target, {.is_minor = true}),
    make_field({"device", Type::Name, "Its Kubernetes resource name"}, &Accelerator::device, {.is_minor = true})};

template <> inline constexpr auto field_table<Machine> = std::tuple{
    make_field(make_like_field(Kind::Machine)),
    make_field(make_choice_field("arch", arch_names, "Its processor architecture"), &Hardware::arch, custom_diff),
    make_field({"cpus", Type::PositiveCount, "Its virtual CPUs"}, &Hardware::cpus, custom_diff),
    make_field({"memory", Type::Size, "Its nominal memory"}, &Machine::nominal_memory, {.diff_format = "machine memory {0}", .is_minor = true}),
    make_field({"usable-memory", Type::Size, "What a job can really get (default: `memory` x 983 / 1024)"}, &Hardware::memory, custom_diff),
    make_field(make_name_field("accelerator", Kind::Accelerator, "The model of its GPUs"), nullptr, custom_diff, &Hardware::accelerator),
    make_field({"gpus", Type::Fraction, "How many it has (default: 0)"}, &Hardware::gpus, custom_diff),
    make_field({"devices", Type::Devices, "Other Kubernetes resources, as in `{ vpc.amazonaws.com/efa = 16 }`"}, &Hardware::devices, custom_diff),
    make_field({"cloud", Type::Name, "The cloud that offers it"}, &Machine::cloud, {.is_minor = true}),
    make_field({"instance-type", Type::Name, "That cloud's name for it"}, &Machine::instance_type, custom_diff),
    make_field({"price", Type::Decimal, "What one costs for an hour, in your own currency"}, &Machine::price, custom_diff)};

template <> inline constexpr auto field_table<Site> = std::tuple{
    make_field({"cloud", Type::Name, "The cloud that it belongs to"}, &Site::cloud, {.diff_format = "site in {0}", .is_minor = true}),
    make_field({"region", Type::Name, "That cloud's name for it, such as `us-east-1`"}, &Site::region, {.is_minor = true})};

template <> inline constexpr auto field_table<Pool> = std::tuple{
    make_field(make_like_field(Kind::Pool)),
    make_field(set_amend_policy(AmendPolicy::Forbid, make_uninherited(make_list({"nodes", Type::Hosts, "Its named runners"})))),
    make_field(make_uninherited({"min", Type::AnyCount, "The idle runners that an autoscaled pool keeps ready (default: 0)"}), &Pool::min, custom_diff),
    make_field(make_uninherited({"max", Type::AnyCount, "The ceiling of an autoscaled pool; with neither this nor `nodes`, quotas bound it"}), &Pool::max, custom_diff),
    make_field(make_list(make_name_field("machine", Kind::Machine, "What it runs on, or several of which any may be launched; without one its hardware is unknown")), &Pool::machines, {.json_key = "machines", .has_custom_diff = true, .json_first_key = "machine"}),
    make_field(make_name_field("site", Kind::Site, "Where it runs"), &Pool::site, custom_diff),
    make_field({"group", Type::Name, "Its GitHub runner group"}, &Pool::group, custom_diff),
    make_field(make_list({"repositories", Type::Pattern, "The repositories that it serves, as `OWNER/NAME` (default: all)"}), &Pool::repositories, custom_diff),
    make_field(make_uninherited({"start-label", Type::Label, "A label that a job must name, in this letter case, for a runner to start"}), &Pool::start_label, {.diff_format = "started by {0}", .is_minor = true}),
    make_field({"kubernetes", Type::Flag, "Runners are pods, which get less of a machine's memory (default: false)"}, &Pool::kubernetes, {.diff_format = "on Kubernetes", .is_minor = true}),
    make_field(make_choice_field("containers", container_support_names, "Whether its workflow jobs may, must or cannot use containers (default: not checked)"), &Pool::containers, {.diff_format = "containers {0}"}),
    make_field(make_choice_field("os", os_names, "Its operating system (default: unknown)"), &Pool::os, custom_diff),
    make_field(make_choice_field("arch", arch_names, "Its architecture (default: the machine's, but unknown with `slots`)"), &Pool::arch, custom_diff, &Hardware::arch),
    make_field(set_amend_policy(AmendPolicy::Append, make_list(make_name_field("labels", Kind::Label, "The labels of all its runners (default: the pool's name)"))), nullptr, custom_diff, &Pool::labels),
    make_field({"default-labels", Type::Flag, "Runners also carry `self-hosted`, their OS and their architecture (default: true)"}, &Pool::default_labels, {.diff_format = "no default labels"}),
    make_field(set_amend_policy(AmendPolicy::Forbid, {"name-labels", Type::Flag, "Each node also carries its own name (default: false)"}), &Pool::name_labels, {.diff_format = "name labels"}),
    make_field({"slice", Type::Share, "One runner's share of a machine's CPUs, memory, GPUs and devices (default: 1)"}, &Pool::slice, custom_diff),
    make_field({"cpus", Type::Decimal, "The CPUs that one runner is really given, if fewer than its slice"}, &Pool::declared_cpus, custom_diff, &Hardware::cpus),
    make_field({"memory", Type::Size, "The memory that one runner is really given, if less than its slice"}, &Pool::declared_memory, {.json_key = "usable_memory_mib", .has_custom_diff = true}, &Hardware::memory),
    make_field({"gpus", Type::AnyCount, "The GPUs that one runner is really given, if fewer than its slice"}, &Pool::declared_gpus, custom_diff, &Hardware::gpus),
    make_field(make_name_field("accelerator", Kind::Accelerator, "The model of its GPUs (default: the machine's)"), &Pool::declared_accelerator, custom_diff, &Hardware::accelerator),
    make_field(set_amend_policy(AmendPolicy::Append, {"devices", Type::Devices, "Other Kubernetes resources that one runner is given"}), &Pool::declared_devices, custom_diff, &Hardware::devices),
    make_field({"disk", Type::Size, "The disk space that one runner is given (default: unknown)"}, &Pool::declared_disk, {.diff_format = "{0} disk"}, &Hardware::disk),
    make_field({"gpu-resource", Type::Name, "The Kubernetes resource by which a pod requests its `gpus` (default: the accelerator's `device`)"}, &Pool::gpu_resource, {.is_minor = true}),
    make_field({"sidecar-cpus", Type::Decimal, "The CPUs that a pod requests beyond `cpus`, for its other containers"}, &Pool::sidecar_cpus, {.is_minor = true}),
    make_field({"sidecar-memory", Type::Size, "The memory that a pod requests beyond `memory`, for its other containers"}, &Pool::sidecar_memory, {.is_minor = true}),
    make_field({"sidecar-devices", Type::Devices, "The GPUs and devices that a pod's other containers request, by resource name"}, &Pool::sidecar_devices, {.is_minor = true}),
    make_field(set_amend_policy(AmendPolicy::Forbid, make_uninherited(make_list(make_choice_field("unknown", unknowable_pool_fields, "Fields whose value is not known, so that no check relies on their default")))), nullptr, custom_diff, &list_unknown_fields),
    make_field(set_amend_policy(AmendPolicy::Forbid, make_uninherited({"template", Type::Flag, "It is only a model for `like`, and has no runners (default: false)"}))),
    make_field(set_amend_policy(AmendPolicy::Forbid, {"slots", Type::Flag, "Runners only submit to a batch scheduler, so their number says nothing of machines (default: false)"}), &Pool::slots, custom_diff),
    make_field(make_uninherited({"hosts", Type::AnyCount, "The machines behind it (default: runners x slice, rounded up; unknown with `slots`)"}), &Pool::hosts, custom_diff),
    make_field({"price", Type::Decimal, "What one of its machines costs for an hour, in your own currency (default: the machine's)"}, &Pool::price, custom_diff),
    make_field(make_choice_field("market", market_names, "How its machines are bought (default: unknown)"), &Pool::market, {.diff_format = "{0}"}),
    make_field({"starts", Type::Date, "The first day of its reservation"}, &Pool::starts),
    make_field({"expires", Type::Date, "The last day of its reservation"}, &Pool::expires),
    make_field(set_amend_policy(AmendPolicy::Append, {"tags", Type::Tags, "Your own facts about it, as in `{ team = ml }`"}), &Pool::tags, {.is_minor = true}),
    make_field(make_until_field())};

template <> inline constexpr auto field_table<NodeNote> = std::tuple{
    make_field({"host", Type::Text, "The machine that they run on"}, &NodeNote::host, custom_diff),
    make_field(make_until_field(), &NodeNote::until, custom_diff)};

template <> inline constexpr auto field_table<Label> = std::tuple{
    make_field(make_list({"nodes", Type::Hosts, "Nodes that carry it"})),
    make_field(make_patterns_field("pools", Kind::Pool, "Pools that carry it")),
    make_field(make_name_field("within", Kind::Label, "A label that each carrier must have too"), &Label::within),
    make_field(make_name_field("replaced-by", Kind::Label, "The label that jobs should ask for instead"), &Label::replaced_by, {.diff_format = "replaced by {0}"}),
    make_field(make_until_field())};

template <> inline constexpr auto field_table<External> = std::tuple{
    make_field(make_list(make_choice_field("kind", external_choices, "What it names; write `[label, group]` for both (default: `label`)"))),
    make_field(make_list({"parameters", Type::Glob, "Labels that may accompany it, and that its provider reads as settings"}), &External::parameters, {.diff_format = "with parameters {0}"}),
    make_field({"confirmed", Type::Flag, "Its runners are known to exist; `init` writes `false` where only jobs name them (default: true)"}, &External::confirmed, {.diff_format = "unconfirmed"})};

template <> inline constexpr auto field_table<Drain> = std::tuple{
    make_field(make_required({"reason", Type::Text, "Why they are out of service"}), &Drain::reason, custom_diff),
    make_field({"pool", Type::Flag, "The name is a pool's, or a pattern of pools, and not a hostlist (default: false)"}),
    make_field({"site", Type::Flag, "The name is a site's, and every pool there is drained (default: false)"}),
    make_field(make_until_field(), &Drain::until, custom_diff)};

template <> inline constexpr auto field_table<Quota> = std::tuple{
    make_field(make_patterns_field("site", Kind::Site, "Scope: pools at these sites")),
    make_field(make_patterns_field("pools", Kind::Pool, "Scope: these pools")),
    make_field(make_patterns_field("machines", Kind::Machine, "Scope: pools on these machines")),
    make_field(make_list({"cloud", Type::Name, "Scope: pools in these clouds"}), &Quota::clouds, {.json_key = "clouds"}),
    make_field(make_patterns_field("accelerator", Kind::Accelerator, "Scope: pools with these accelerators"), &Quota::accelerators, {.json_key = "accelerators"}),
    make_field(make_list(make_choice_field("market", market_names, "Scope: pools in these markets")), &Quota::markets, {.json_key = "markets"}),
    make_field({"cpus", Type::AnyCount, "The maximum number of CPUs"}, &Quota::cpus, custom_diff),
    make_field({"gpus", Type::AnyCount, "The maximum number of GPUs"}, &Quota::gpus, custom_diff),
    make_field({"hosts", Type::AnyCount, "The maximum number of machines"}, &Quota::hosts, custom_diff),
    make_field({"overcommit", Type::Flag, "Autoscaled pools compete for it, and need only fit one at a time (default: false)"}, &Quota::overcommit, {.diff_format = "may be overcommitted"}),
    make_field(make_until_field())};

template <> inline constexpr auto field_table<Job> = std::tuple{
    make_field(make_like_field(Kind::Job)),
    make_field(make_list(make_name_field("runs-on", Kind::Label, "The labels that it asks for")), &Job::labels, custom_diff),
    make_field({"workflow", Type::Name, "The workflow job, as `FILE/ID`, whose labels and `parallel` it takes"}, &Job::workflow, custom_diff),
    make_field({"group", Type::Name, "The runner group that it asks for"}, &Job::group),
    make_field({"repository", Type::Name, "The repository that it runs in, as `OWNER/NAME` (default: unknown)"}, &Job::repository),
    make_field({"cpus", Type::AnyCount, "The CPUs that it needs"}, &ResourceRequirements::cpus, {.diff_format = "{0} CPU{1}"}),
    make_field({"memory", Type::Size, "The usable memory that it needs"}, &ResourceRequirements::memory, {.diff_format = "{0}"}),
    make_field({"gpus", Type::Fraction, "The GPUs that it needs"}, &ResourceRequirements::gpus, {.diff_format = "{0} GPU{1}"}),
    make_field({"gpu-memory", Type::GpuSize, "The memory that it needs in each GPU"}, &ResourceRequirements::gpu_memory, {.diff_format = "{0} a GPU"}),
    make_field(make_patterns_field("accelerator", Kind::Accelerator, "The models that it can use"), &ResourceRequirements::accelerators, {.json_key = "accelerators", .diff_format = "{0}"}),
    make_field(make_choice_field("arch", arch_names, "The architecture that it needs"), &ResourceRequirements::arch, {.diff_format = "{0}"}),
    make_field(make_choice_field("os", os_names, "The operating system that it needs"), &ResourceRequirements::os, {.diff_format = "{0}"}),
    make_field({"vendor", Type::Name, "The maker of the accelerators that it can use, such as `nvidia`"}, &ResourceRequirements::vendor),
    make_field({"disk", Type::Size, "The disk space that it needs"}, &ResourceRequirements::disk, {.diff_format = "{0} disk"}),
    make_field({"devices", Type::Devices, "Other Kubernetes resources that it needs, as in `{ vpc.amazonaws.com/efa = 16 }`"}, &ResourceRequirements::devices),
    make_field(make_uninherited({"hosts", Type::PositiveCount, "The machines that it spans; only a `slots` pool can give more than one"}), &ResourceRequirements::hosts, {.diff_format = "{0} host{1}"}),
    make_field({"parallel", Type::PositiveCount, "How many copies run at once (default: 1)"}, &Job::parallel, custom_diff, &Job::get_parallel),
    make_field(make_survive_field(), &Job::survive, survive_output)};

template <> inline constexpr auto field_table<Peak> = std::tuple{
    make_field(make_required(make_patterns_field("jobs", Kind::Job, "The jobs that run together")), nullptr, custom_diff, &Peak::jobs),
    make_field(make_survive_field(), &Peak::survive, survive_output)};

template <> inline constexpr auto field_table<Repository> = std::tuple{
    make_field(make_list({"refs", Type::Pattern, "The branches to audit (default: the one that is checked out)"}), &Repository::refs, custom_diff)};

template <> inline constexpr auto field_table<Assumption> = std::tuple{
    make_field(make_required(make_list({"values", Type::Label, "Every value that it can have"})), &Assumption::values, custom_diff),
    make_field(make_list({"workflows", Type::Pattern, "Where this holds, as `FILE` or `FILE/ID`, with or without `OWNER/NAME/` before it (default: everywhere)"}), &Assumption::workflows, custom_diff),
    make_field(make_until_field())};

template <> inline constexpr auto field_table<Assertion> = std::tuple{
    make_field(make_patterns_field("pools", Kind::Pool, "The pools that it applies to (default: all)"), &Assertion::pools, custom_diff),
    make_field(make_required({"require", Type::Condition, "What must be true of each `pool`"})),
    make_field({"message", Type::Text, "What to report for a pool that breaks the rule"}, &Assertion::message, custom_diff),
    make_field(make_until_field())};

template <> inline constexpr auto field_table<Allow> = std::tuple{
    make_field(make_required(make_list({"subjects", Type::Pattern, "What the diagnostics are about"})), &Allow::subjects, custom_diff),
    make_field(make_list({"repositories", Type::Pattern, "The repositories in which it holds, as `OWNER/NAME` (default: all)"}), &Allow::repositories, custom_diff),
    make_field(make_required({"reason", Type::Text, "Why they are acceptable"}), &Allow::reason, custom_diff),
    make_field(make_until_field())};
// clang-format on

}  // namespace fleetc
