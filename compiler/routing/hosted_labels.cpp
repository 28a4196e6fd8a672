#include <array>
#include <chrono>

#include "compiler/model/times.h"
#include "compiler/routing/external_labels.h"
#include "support/text.h"

namespace fleetc {
namespace {

// The images and their dates are those that actions/runner-images had announced by this day.
constexpr Date hosted_table_date{2026, 8, 31};

constexpr auto hosted_table = std::to_array<HostedLabel>({
    {"ubuntu-latest", Os::Linux, Arch::X64},
    {"ubuntu-slim", Os::Linux, Arch::X64},
    {"ubuntu-26.04", Os::Linux, Arch::X64},
    {"ubuntu-26.04-arm", Os::Linux, Arch::Arm64},
    {"ubuntu-24.04", Os::Linux, Arch::X64},
    {"ubuntu-24.04-arm", Os::Linux, Arch::Arm64},
    {"ubuntu-22.04", Os::Linux, Arch::X64, Date{2027, 4, 17}, "ubuntu-24.04"},
    {"ubuntu-22.04-arm", Os::Linux, Arch::Arm64, Date{2027, 4, 17}, "ubuntu-24.04-arm"},
    {"ubuntu-20.04", Os::Linux, Arch::X64, Date{2025, 4, 15}, "ubuntu-24.04"},
    {"ubuntu-18.04", Os::Linux, Arch::X64, Date{2023, 4, 3}, "ubuntu-24.04"},
    {"ubuntu-16.04", Os::Linux, Arch::X64, Date{2021, 9, 20}, "ubuntu-24.04"},
    {"windows-latest", Os::Windows, Arch::X64},
    {"windows-2025", Os::Windows, Arch::X64},
    {"windows-2025-vs2026", Os::Windows, Arch::X64},
    {"windows-2022", Os::Windows, Arch::X64},
    {"windows-11-arm", Os::Windows, Arch::Arm64},
    {"windows-11-vs2026-arm", Os::Windows, Arch::Arm64},
    {"windows-2019", Os::Windows, Arch::X64, Date{2025, 6, 30}, "windows-2022"},
    {"windows-2016", Os::Windows, Arch::X64, Date{2022, 3, 15}, "windows-2022"},
    {"macos-latest", Os::Macos, Arch::Arm64},
    {"macos-latest-large", Os::Macos, Arch::X64},
    {"macos-latest-xlarge", Os::Macos, Arch::Arm64},
    {"macos-26", Os::Macos, Arch::Arm64},
    {"macos-26-intel", Os::Macos, Arch::X64},
    {"macos-26-large", Os::Macos, Arch::X64},
    {"macos-26-xlarge", Os::Macos, Arch::Arm64},
    {"macos-15", Os::Macos, Arch::Arm64},
    // Announced as "until August 2027", without a day.
    {"macos-15-intel", Os::Macos, Arch::X64, Date{2027, 8, 31}, "macos-26-intel"},
    {"macos-15-large", Os::Macos, Arch::X64},
    {"macos-15-xlarge", Os::Macos, Arch::Arm64},
    {"macos-14", Os::Macos, Arch::Arm64, Date{2026, 11, 2}, "macos-15"},
    {"macos-14-large", Os::Macos, Arch::X64, Date{2026, 11, 2}, "macos-15-large"},
    {"macos-14-xlarge", Os::Macos, Arch::Arm64, Date{2026, 11, 2}, "macos-15-xlarge"},
    {"macos-13", Os::Macos, Arch::X64, Date{2025, 12, 4}, "macos-15-intel"},
    {"macos-13-large", Os::Macos, Arch::X64, Date{2025, 12, 4}, "macos-14-large"},
    {"macos-13-xlarge", Os::Macos, Arch::Arm64, Date{2025, 12, 4}, "macos-14-xlarge"},
    {"macos-12", Os::Macos, Arch::X64, Date{2024, 12, 3}, "macos-15-intel"},
    {"macos-12-large", Os::Macos, Arch::X64, Date{2024, 12, 3}, "macos-15-large"},
    {"macos-11", Os::Macos, Arch::X64, Date{2024, 6, 28}, "macos-15-intel"},
    {"xcode-27", Os::Macos, Arch::Arm64},
    {"xcode-27-xlarge", Os::Macos, Arch::Arm64},
    {.name = "ubuntu-latest-4-cores", .is_larger = true},
    {.name = "ubuntu-latest-8-cores", .is_larger = true},
    {.name = "ubuntu-latest-16-cores", .is_larger = true},
    {.name = "windows-latest-8-cores", .os = Os::Windows, .is_larger = true},
});

}  // namespace

HostedStatus HostedLabel::get_status(std::optional<Date> today) const {
  if (last_day && *last_day < today.value_or(hosted_table_date)) return HostedStatus::Retired;
  return is_larger ? HostedStatus::Larger : HostedStatus::Standard;
}

bool HostedLabel::is_retiring(Date today) const {
  constexpr std::chrono::days notice(60);
  return last_day && to_sys_days(*last_day) - to_sys_days(today) <= notice;
}

std::string_view HostedLabel::find_stable_successor(std::optional<Date> today) const {
  const HostedLabel& next = *find_hosted_label(successor);
  return next.is_retiring(today.value_or(hosted_table_date)) ? next.find_stable_successor(today) : next.name;
}

std::span<const HostedLabel> get_hosted_labels() { return hosted_table; }

const HostedLabel* find_hosted_label(std::string_view label) {
  for (const HostedLabel& hosted : hosted_table) {
    if (equals_ignoring_case(hosted.name, label)) return &hosted;
  }
  return nullptr;
}

std::optional<HostedStatus> find_hosted_status(std::string_view label) {
  const HostedLabel* hosted = find_hosted_label(label);
  return hosted == nullptr ? std::nullopt : std::optional(hosted->get_status());
}

}  // namespace fleetc
