#include <algorithm>
#include <array>

#include "importers/formats.h"
#include "importers/runs_on/provider.h"

namespace fleetc {
namespace {

class RunsOnReader final : public Reader {
 public:
  std::string_view get_display_name() const override { return "a RunsOn config"; }

  bool recognizes_file(const CandidateFile& sample) const override {
    const auto has_family = [](const YamlEntry& runner) { return runner.value.find("family") != nullptr; };
    return sample.path.filename() == "runs-on.yml" ||
           (!sample.documents.empty() &&
            std::ranges::any_of(sample.documents.front().find_entries("runners"), has_family));
  }

  std::span<const std::string_view> get_visible_keys() const override {
    static constexpr auto keys = std::to_array<std::string_view>(
        {"_extends", "arch", "cpu", "family", "image", "platform", "ram", "runner", "volume"});
    return keys;
  }

  void read_files(const ReadRequest& request, ImportedFleet& imported, Context& context) const override {
    imported.providers.push_back(runs_on::make_provider(runs_on::read_config(request, context)));
  }

  std::vector<std::string_view> get_default_paths() const override { return {".github/runs-on.yml"}; }

  bool serves_label(std::string_view label) const override {
    const Located<std::string> single_label{std::string(label), {}};
    return runs_on::parse_query({&single_label, 1}).has_value();
  }
};

}  // namespace

Format make_runs_on_format() {
  static const RunsOnReader reader;
  return {.name = "runs-on",
          .read =
              FormatDeclaration{
                  "Checks the labels of jobs as RunsOn queries; `paths` defaults to `.github/runs-on.yml`", {}},
          .reader = &reader};
}

}  // namespace fleetc
