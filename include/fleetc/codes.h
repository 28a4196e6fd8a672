// The catalogue of diagnostic codes. Each has a section in docs/diagnostics.md and a case in tests/cases.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace fleetc {

enum class Severity : std::uint8_t { Error, Warning, Note };

enum class Code : std::uint8_t {
  Syntax,
  UnknownName,
  BadValue,
  MissingField,
  Duplicate,
  Cycle,
  Limit,
  Unreadable,
  LabelInvalid,
  LabelCase,
  LabelReserved,
  LabelMisleading,
  LabelOutside,
  LabelDrained,
  NodePadding,
  SliceInvalid,
  HostsExceeded,
  SiteMismatch,
  QuotaExceeded,
  MachineUnavailable,
  ReservationExpiring,
  AssertionFailed,
  LabelUnknown,
  LabelReplaced,
  LabelRetiring,
  LabelUnlisted,
  GroupUnknown,
  JobNotLinux,
  JobContainer,
  JobMixed,
  FleetEmpty,
  JobUnroutable,
  JobTooLarge,
  JobWasteful,
  JobShort,
  PeakShort,
  SinglePoint,
  Overdue,
  NotChecked,
  AllowUnused,
  AssumeUnused,
  OutputStale,
  OutputMissing,
  OutputHandwritten,
  OutputUnmarked,
  OutputLeftover,
  PathOutside,
  HardwareConflict,
  HardwareUnknown,
  TorchxUnsupported,
  PoolUnwritable,
  HardwareMissing,
  LauncherMissing,
  LauncherUnused,
  ClusterMissing,
  ClusterConflict,
  ClusterInvalid,
  LabelUnused,
  WorkflowInvalid,
  ConfigInvalid,
  RunnerUnregistered,
  RunnerUndeclared,
  RunnerLabels,
  RunnerOffline,
  RunnerNotDrained,
  SettingIgnored,
  PodInvalid,
  MachineUnknown,
  HistoryUnserved,
};

// The parts of a run whose diagnostics an `allow` can waive, as a bit set.
using Stages = unsigned;
namespace stage {
inline constexpr Stages unwaivable = 0;
inline constexpr Stages fleet = 1;
inline constexpr Stages workflows = 2;
inline constexpr Stages audits = 4;  // The audits that formats define.
inline constexpr Stages runners = 8;
inline constexpr Stages history = 16;
}  // namespace stage

struct CodeInfo {
  Code code;
  std::string_view name;
  Severity severity;  // The default; a diagnostic may have a lower one.
  Stages raised_by;
};

std::span<const CodeInfo> get_all_codes();
const CodeInfo& info(Code code);
std::optional<Code> find_code(std::string_view name);
std::optional<std::string> suggest_code(std::string_view name);
std::string_view to_string(Severity severity);

}  // namespace fleetc
