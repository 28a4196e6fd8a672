#include "fleetc/codes.h"

#include <array>

#include "support/name_index.h"

namespace fleetc {
namespace {

constexpr auto catalogue = std::to_array<CodeInfo>({
    {Code::Syntax, "syntax", Severity::Error, stage::unwaivable},
    {Code::UnknownName, "unknown-name", Severity::Error, stage::unwaivable},
    {Code::BadValue, "bad-value", Severity::Error, stage::unwaivable},
    {Code::MissingField, "missing-field", Severity::Error, stage::unwaivable},
    {Code::Duplicate, "duplicate", Severity::Error, stage::unwaivable},
    {Code::Cycle, "cycle", Severity::Error, stage::unwaivable},
    {Code::Limit, "limit", Severity::Error, stage::unwaivable},
    {Code::Unreadable, "unreadable", Severity::Error, stage::unwaivable},
    {Code::LabelInvalid, "label-invalid", Severity::Error, stage::fleet},
    {Code::LabelCase, "label-case", Severity::Warning, stage::fleet | stage::workflows | stage::audits},
    {Code::LabelReserved, "label-reserved", Severity::Warning, stage::fleet},
    {Code::LabelMisleading, "label-misleading", Severity::Warning, stage::fleet},
    {Code::LabelOutside, "label-outside", Severity::Error, stage::fleet},
    {Code::LabelDrained, "label-drained", Severity::Warning, stage::fleet},
    {Code::NodePadding, "node-padding", Severity::Warning, stage::fleet},
    {Code::SliceInvalid, "slice-invalid", Severity::Error, stage::fleet},
    {Code::HostsExceeded, "hosts-exceeded", Severity::Error, stage::fleet},
    {Code::SiteMismatch, "site-mismatch", Severity::Error, stage::fleet},
    {Code::QuotaExceeded, "quota-exceeded", Severity::Error, stage::fleet},
    {Code::MachineUnavailable, "machine-unavailable", Severity::Warning, stage::fleet},
    {Code::ReservationExpiring, "reservation-expiring", Severity::Warning, stage::fleet},
    {Code::AssertionFailed, "assertion-failed", Severity::Error, stage::fleet},
    {Code::LabelUnknown, "label-unknown", Severity::Error, stage::fleet | stage::workflows | stage::audits},
    {Code::LabelReplaced, "label-replaced", Severity::Warning, stage::fleet | stage::workflows | stage::audits},
    {Code::LabelRetiring, "label-retiring", Severity::Warning, stage::fleet | stage::workflows},
    {Code::LabelUnlisted, "label-unlisted", Severity::Warning, stage::workflows},
    {Code::GroupUnknown, "group-unknown", Severity::Error, stage::fleet | stage::workflows},
    {Code::JobNotLinux, "job-not-linux", Severity::Error, stage::workflows},
    {Code::JobContainer, "job-container", Severity::Error, stage::workflows},
    {Code::JobMixed, "job-mixed", Severity::Warning, stage::fleet | stage::workflows | stage::audits},
    {Code::FleetEmpty, "fleet-empty", Severity::Warning, stage::unwaivable},
    {Code::JobUnroutable, "job-unroutable", Severity::Error, stage::fleet | stage::workflows | stage::audits},
    {Code::JobTooLarge, "job-too-large", Severity::Error, stage::fleet | stage::workflows | stage::audits},
    {Code::JobWasteful, "job-wasteful", Severity::Warning, stage::fleet | stage::workflows},
    {Code::JobShort, "job-short", Severity::Error, stage::fleet},
    {Code::PeakShort, "peak-short", Severity::Error, stage::fleet},
    {Code::SinglePoint, "single-point", Severity::Error, stage::fleet},
    {Code::Overdue, "overdue", Severity::Warning, stage::fleet},
    {Code::NotChecked, "not-checked", Severity::Note, stage::fleet | stage::workflows | stage::audits | stage::runners},
    {Code::AllowUnused, "allow-unused", Severity::Warning, stage::unwaivable},
    {Code::AssumeUnused, "assume-unused", Severity::Warning, stage::workflows},
    {Code::OutputStale, "output-stale", Severity::Error, stage::unwaivable},
    {Code::OutputMissing, "output-missing", Severity::Warning, stage::unwaivable},
    {Code::OutputHandwritten, "output-handwritten", Severity::Error, stage::unwaivable},
    {Code::OutputUnmarked, "output-unmarked", Severity::Note, stage::unwaivable},
    {Code::OutputLeftover, "output-leftover", Severity::Warning, stage::unwaivable},
    {Code::PathOutside, "path-outside", Severity::Error, stage::unwaivable},
    {Code::HardwareConflict, "hardware-conflict", Severity::Error, stage::unwaivable},
    {Code::HardwareUnknown, "hardware-unknown", Severity::Warning, stage::fleet},
    {Code::TorchxUnsupported, "torchx-unsupported", Severity::Error, stage::unwaivable},
    {Code::PoolUnwritable, "pool-unwritable", Severity::Error, stage::unwaivable},
    {Code::HardwareMissing, "hardware-missing", Severity::Error, stage::audits},
    {Code::LauncherMissing, "launcher-missing", Severity::Error, stage::audits},
    {Code::LauncherUnused, "launcher-unused", Severity::Note, stage::audits},
    {Code::ClusterMissing, "cluster-missing", Severity::Warning, stage::audits},
    {Code::ClusterConflict, "cluster-conflict", Severity::Error, stage::audits},
    {Code::ClusterInvalid, "cluster-invalid", Severity::Error, stage::unwaivable},
    {Code::LabelUnused, "label-unused", Severity::Note, stage::fleet | stage::workflows | stage::audits},
    {Code::WorkflowInvalid, "workflow-invalid", Severity::Error, stage::workflows},
    {Code::ConfigInvalid, "config-invalid", Severity::Error, stage::audits},
    {Code::RunnerUnregistered, "runner-unregistered", Severity::Error, stage::runners},
    {Code::RunnerUndeclared, "runner-undeclared", Severity::Warning, stage::runners},
    {Code::RunnerLabels, "runner-labels", Severity::Error, stage::runners},
    {Code::RunnerOffline, "runner-offline", Severity::Warning, stage::runners},
    {Code::RunnerNotDrained, "runner-not-drained", Severity::Warning, stage::runners},
    {Code::SettingIgnored, "setting-ignored", Severity::Error, stage::fleet},
    {Code::PodInvalid, "pod-invalid", Severity::Error, stage::fleet},
    {Code::MachineUnknown, "machine-unknown", Severity::Warning, stage::fleet},
    {Code::HistoryUnserved, "history-unserved", Severity::Warning, stage::history},
});

constexpr bool is_in_code_order() {
  for (std::size_t i = 0; i < catalogue.size(); ++i) {
    if (static_cast<std::size_t>(catalogue[i].code) != i) return false;
  }
  return true;
}
static_assert(is_in_code_order());

}  // namespace

std::span<const CodeInfo> get_all_codes() { return catalogue; }

const CodeInfo& info(Code code) { return catalogue.at(static_cast<std::size_t>(code)); }

std::optional<Code> find_code(std::string_view name) {
  for (const CodeInfo& entry : catalogue) {
    if (entry.name == name) return entry.code;
  }
  return std::nullopt;
}

std::optional<std::string> suggest_code(std::string_view name) {
  std::array<std::string_view, catalogue.size()> names;
  for (std::size_t i = 0; i < names.size(); ++i) names.at(i) = catalogue.at(i).name;
  return suggest_name(name, names);
}

std::string_view to_string(Severity severity) {
  constexpr std::array<std::string_view, 3> names = {"error", "warning", "note"};
  return names.at(static_cast<std::size_t>(severity));
}

}  // namespace fleetc
