#include <fmt/format.h>

#include <algorithm>

#include "cli/report.h"
#include "compiler/frontend/library.h"
#include "report/reports.h"
#include "stdlib/library.h"
#include "support/name_index.h"
#include "support/text.h"

namespace fleetc {
namespace {

struct MachinesOptions {
  std::string pattern;
  std::string accelerator;
  std::string gpus;
  std::string arch;
};

// The `query` `a100` matches `a100-40gb` and `a100-80gb`, but `a10` does not.
bool matches_model(std::string_view query, std::string_view name) {
  return matches_pattern(query, name) || matches_pattern(query, name.substr(0, name.find('-')));
}

void check_machine_filters(const MachinesOptions& options) {
  if (options.gpus.find_first_not_of("0123456789/") != std::string::npos) {
    throw UsageError(
        fmt::format("--gpus takes a count or a fraction such as 8 or 1/2, not {}", quote_code(options.gpus)));
  }
  const std::string query = fold_case(options.accelerator);
  const std::vector<std::string_view> models = list_library_names(LibrarySection::Accelerators);
  if (query.empty() || std::ranges::any_of(models, [&](std::string_view name) { return matches_model(query, name); }))
    return;
  const std::optional<std::string> suggestion = suggest_name(query, models);
  throw UsageError(
      fmt::format("the library has no accelerator {}; {}", quote_code(options.accelerator),
                  suggestion ? fmt::format("did you mean `{}`?", *suggestion) : "it has " + format_names(models)));
}

ExitCode run_machines(const MachinesOptions& options) {
  check_machine_filters(options);
  const std::string pattern = has_wildcard(options.pattern) ? options.pattern : "*" + options.pattern + "*";
  const Fleet library = load_library_machines(pattern);
  std::vector<const Machine*> machines;
  for (const Machine& machine : library.machines) {
    const Hardware& hardware = machine.hardware;
    const Accelerator* model = hardware.accelerator ? &library.accelerators[*hardware.accelerator] : nullptr;
    if (!options.arch.empty() && to_string(*hardware.arch) != options.arch) continue;
    if (!options.gpus.empty() && to_string(*hardware.gpus) != options.gpus) continue;
    if (!options.accelerator.empty() &&
        (model == nullptr || !matches_model(fold_case(options.accelerator), model->name)))
      continue;
    machines.push_back(&machine);
  }
  if (machines.empty()) write_error("no machine in the library matches\n");
  write_document(build_machines_document(library, machines));
  return ExitCode::Ok;
}

}  // namespace

Command make_machines_command() {
  const auto options = std::make_shared<MachinesOptions>();
  return {"machines",
          "Search the built-in library of machine types",
          "  fleetc machines p5\n  fleetc machines 'gcp.n2-standard-*'\n  fleetc machines --accelerator h100 --gpus 8",
          {{"PATTERN", &options->pattern, "Part of a name, or a whole name with `*` and `?`; case is ignored"},
           {"--accelerator", &options->accelerator, "Only machines with this model", "NAME"},
           {"--gpus", &options->gpus, "Only machines with exactly this many accelerators", "COUNT"},
           {"--arch", &options->arch, "Only this architecture", "", {arch_names.begin(), arch_names.end()}}},
          [options] { return run_machines(*options); }};
}

}  // namespace fleetc
