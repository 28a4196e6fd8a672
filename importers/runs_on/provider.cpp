#include "importers/runs_on/provider.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "support/name_index.h"
#include "support/text.h"

namespace fleetc::runs_on {
namespace {

constexpr std::string_view default_runner = "2cpu-linux-x64";
constexpr Platform default_platform{Os::Linux, Arch::X64};

std::vector<std::string> list_built_in_runners() {
  std::vector<std::string> names;
  for (const int cpus : {1, 2, 4, 8, 16, 32, 48, 64}) {
    for (const std::string_view suffix : {"-x64", "-arm64", ""})
      names.push_back(fmt::format("{}cpu-linux{}", cpus, suffix));
  }
  return names;
}

struct BuiltInRunner {
  Settings settings;
  Platform platform;
};

// RunsOn adds built-in runners from time to time, so any name of the form `Ncpu-OS-ARCH` may be one.
std::optional<BuiltInRunner> parse_built_in_runner(std::string_view name) {
  const std::vector<std::string_view> parts = split_text(name, '-');
  const std::string_view cpus = parts.front().substr(0, parts.front().find_first_not_of("0123456789"));
  if (parts.size() < 2 || parts.size() > 3 || cpus.empty() || parts.front().substr(cpus.size()) != "cpu")
    return std::nullopt;
  const Platform platform{parse_os(parts[1]), parts.size() == 2 ? Arch::X64 : parse_arch(parts[2])};
  if (!platform.os || !platform.arch) return std::nullopt;
  return BuiltInRunner{{.cpu = {std::string(cpus)}}, platform};
}

// Parses an image name such as `ubuntu24-full-x64`.
std::optional<Platform> parse_built_in_image(std::string_view name) {
  const std::optional<Arch> arch = parse_arch(name.substr(name.rfind('-') + 1));
  if (!arch || !(name.starts_with("ubuntu") || name.starts_with("windows"))) return std::nullopt;
  return Platform{name.starts_with("ubuntu") ? Os::Linux : Os::Windows, arch};
}

class QueryResolver {
 public:
  QueryResolver(const Config& config, const InstanceFinder& finder, const Query& query, bool is_own_repository,
                Budget& budget)
      : config_(config), finder_(finder), query_(query), is_own_repository_(is_own_repository), budget_(budget) {}

  ProviderResponse resolve_query() && {
    answer_.depends_on_placeholder = query_.may_have_unknown_keys;
    if (query_.fleet) {
      answer_.runner.name = "RunsOn's fleet " + quote_code(format_label(*query_.fleet));
      answer_.unknown_reason = answer_.runner.name + " is defined in Terraform, and no pool has its label";
      return std::move(answer_);
    }
    const std::optional<std::string> name = find_runner_name();
    const bool is_resolved = (!name || add_runner(*name)) && !query_.may_have_unknown_keys;
    settings_.merge_overrides(query_.settings);
    if (is_resolved && answer_.unknown_reason.empty()) resolve_machines();
    answer_.runner.name = name ? "RunsOn's runner " + quote_code(format_label(*name))
                               : "a RunsOn runner for " + quote_code(settings_.format_as_label());
    return std::move(answer_);
  }

 private:
  void reject_query(Code code, std::string subject, std::string message, std::string help) {
    answer_.rejection = {code, query_.label_index, std::move(subject), std::move(message), std::move(help)};
  }

  std::optional<std::string> find_runner_name() {
    if (query_.runner) {
      if (!query_.runner->empty()) return query_.runner;
      answer_.unknown_reason = "its `runner=` is empty";
    }
    if (query_.pool) {
      if (const auto pool = config_.pools.find(*query_.pool); pool != config_.pools.end()) return pool->second;
      answer_.unknown_reason = fmt::format("RunsOn's config has no pool {}", quote_code(format_label(*query_.pool)));
    }
    return query_.settings.format_as_label().empty() ? std::optional(std::string(default_runner)) : std::nullopt;
  }

  // Applies the settings of the runner `name`. Returns false if it is neither defined nor built in.
  bool add_runner(const std::string& name) {
    const std::optional<BuiltInRunner> built_in = parse_built_in_runner(name);
    const auto defined = config_.runners.find(name);
    is_built_in_ = built_in.has_value();
    if (built_in) std::tie(settings_, platform_) = std::pair(built_in->settings, built_in->platform);
    if (defined != config_.runners.end()) {
      settings_.merge_overrides(defined->second.value);
      definition_ = defined->second.location.span;
    } else if (!built_in) {
      report_undefined_runner(name);
      return false;
    } else if (!std::ranges::contains(list_built_in_runners(), name)) {
      answer_.unknown_reason = fmt::format("it is unknown whether RunsOn has a built-in runner {}", quote_code(name));
    }
    return true;
  }

  void report_undefined_runner(const std::string& name) {
    const std::string display_name = format_label(name);
    const std::vector<std::string> built_in = list_built_in_runners();
    std::vector<std::string_view> known(built_in.begin(), built_in.end());
    for (const auto& [defined, settings] : config_.runners) known.push_back(defined);
    budget_.consume_work(known.size() * cost::value);
    if (has_placeholder(name) &&
        std::ranges::any_of(known, [&](auto each) { return matches_pattern(display_name, each); }))
      answer_.depends_on_placeholder = true;
    if (answer_.depends_on_placeholder) return;

    const std::string problem = "RunsOn's config defines no runner " + quote_code(display_name);
    const std::optional<std::string> suggestion = suggest_name(display_name, known);
    if (const std::string reason = explain_possible_match(); !reason.empty()) {
      answer_.unknown_reason = fmt::format(
          "{}{}, but {}", problem, suggestion ? fmt::format(" (is it {}?)", quote_code(*suggestion)) : "", reason);
      return;
    }
    reject_query(Code::LabelUnknown, display_name, problem + ", and none of that name is built in",
                 (suggestion ? fmt::format("did you mean {}? If not, ", quote_code(*suggestion)) : "") +
                     "define it under `runners` in `.github/runs-on.yml`");
  }

  std::string explain_possible_match() const {
    if (!is_own_repository_) return "the job's repository may have a config of its own";
    if (!config_.extends.empty()) return fmt::format("it extends that of {}", quote_code(config_.extends));
    if (config_.may_have_unknown_names) return "a template fills in a part of it";
    return query_.settings.family.empty() ? "" : "the job's own `family` may be enough";
  }

  void resolve_platform() {
    if (query_.has_ami) platform_ = {};
    if (query_.has_ami || settings_.image.empty()) return;
    const std::string& image = settings_.image.front();
    const auto defined = config_.images.find(image);
    const std::optional<Platform> platform =
        defined != config_.images.end() ? defined->second : parse_built_in_image(image);
    platform_ = platform.value_or(Platform());
    if (!platform && !has_placeholder(image))
      answer_.unknown_reason =
          fmt::format("RunsOn's config defines no image {}, and it may not be built in", quote_code(image));
  }

  void resolve_machines() {
    const Settings& requested = query_.settings;
    for (const auto& [key, values] : {std::pair("cpu", &requested.cpu), std::pair("ram", &requested.ram)}) {
      if (values->empty() || is_partly_unknown(*values) || parse_range(*values)) continue;
      reject_query(Code::JobUnroutable, "",
                   fmt::format("RunsOn takes numbers for `{}`, not {}", key, quote_code(values->back())),
                   fmt::format("write a number or a range, as in `{}=4+16`", key));
      return;
    }
    const auto has_unknown = [](const Settings& settings) {
      return std::ranges::any_of(std::array{&settings.cpu, &settings.ram, &settings.family, &settings.image},
                                 [](const SettingValues* values) { return is_partly_unknown(*values); });
    };
    answer_.depends_on_placeholder = has_unknown(requested);
    if (!has_unknown(requested) && has_unknown(settings_))
      answer_.unknown_reason = "a template fills in a part of its RunsOn runner";
    const Arch family_arch = platform_.arch.value_or(Arch::X64);
    // The config that this one extends may give a runner of the same name its image.
    if (!is_built_in_ && definition_.is_known() && !config_.extends.empty()) platform_ = {};
    resolve_platform();
    InstanceMatch instances = finder_.find_instances(settings_, platform_, budget_);
    answer_.runner = std::move(instances.runner);
    answer_.runner.hardware.disk = settings_.parse_disk_size();
    if (instances.has_no_match) report_no_machine(std::move(instances.unknown_families));
    if (settings_.family.empty()) check_default_families(family_arch);
  }

  // RunsOn does not publish the families that apply without `family`. They are of `family_arch`, and are assumed to
  // offer the sizes of the general-purpose and compute families.
  void check_default_families(Arch family_arch) {
    const auto has_match = [&](SettingValues families) {
      Settings probe = settings_;
      probe.family = std::move(families);
      return !finder_.find_instances(probe, platform_, budget_).has_no_match;
    };
    const bool has_other_arch = platform_.arch.value_or(family_arch) != family_arch;
    if (!has_other_arch && has_match({"m7", "c7"})) return;
    if (has_other_arch && is_built_in_) {
      reject_query(Code::JobUnroutable, "",
                   fmt::format("the image {} is {}, but the built-in runner keeps its {} families",
                               quote_code(settings_.image.front()), to_string(*platform_.arch), to_string(family_arch)),
                   "state a `family`, or choose a runner of the image's architecture");
    } else if (!has_match({"*"})) {
      report_no_machine({});
    } else if (answer_.unknown_reason.empty()) {
      answer_.unknown_reason = "it states no `family`, and RunsOn's default families may have no instance type for " +
                               quote_code(settings_.format_as_label());
    }
  }

  void report_no_machine(std::vector<std::string> unknown_families) {
    for (std::string& family : unknown_families) family = quote_code(family);
    if (!unknown_families.empty()) {
      answer_.unknown_reason = "the library has no EC2 instance type for " + format_list(unknown_families, "or");
      return;
    }
    reject_query(Code::JobUnroutable, "",
                 fmt::format("no EC2 instance type meets {}{}", quote_code(settings_.format_as_label()),
                             platform_.arch ? fmt::format(" on {}", to_string(*platform_.arch)) : ""),
                 settings_.image.empty() && platform_.arch == Arch::X64
                     ? "widen `family`, `cpu` or `ram`, or state an `image` if the types are arm64"
                     : "widen `family`, `cpu` or `ram`");
    if (definition_.is_known()) answer_.rejection->notes.push_back({"the runner is defined here", definition_});
  }

  const Config& config_;
  const InstanceFinder& finder_;
  const Query& query_;
  bool is_own_repository_;
  Budget& budget_;
  Settings settings_;
  Platform platform_ = default_platform;
  bool is_built_in_ = false;
  Span definition_;
  ProviderResponse answer_;
};

class QueryProvider final : public Provider {
 public:
  explicit QueryProvider(Config config) : config_(std::move(config)) {}

  std::optional<ProviderResponse> evaluate_demand(const Demand& demand, Budget& budget) const override {
    const std::optional<Query> query = parse_query(demand.labels);
    if (!query) return std::nullopt;
    if (auto rejection = find_misspelled_key(demand.labels))
      return ProviderResponse{.runner = {}, .rejection = std::move(rejection)};
    return QueryResolver(config_, finder_, *query, !demand.is_foreign, budget).resolve_query();
  }

  // `*` does not match `/`, so a single-label query needs one glob for each number of parts.
  std::vector<std::string> get_label_patterns() const override {
    constexpr std::size_t max_parts = 6;
    std::vector<std::string> patterns = {"runs-on", "*=*"};
    for (std::string glob = "runs-on*/*"; patterns.size() <= max_parts; glob += "/*") patterns.push_back(glob);
    return patterns;
  }

  std::map<std::string, std::string> get_definitions() const override {
    std::map<std::string, std::string> lines;
    lines["read runs-on"] = config_.extends.empty() ? "" : "extends " + config_.extends;
    for (const auto& [name, settings] : config_.runners) {
      const std::optional<Memory> disk = settings.value.parse_disk_size();
      lines["RunsOn runner " + name] =
          settings.value.format_as_label() + (disk ? fmt::format(" with {} disk", to_string(*disk)) : "");
    }
    for (const auto& [name, runner] : config_.pools) lines["RunsOn pool " + name] = "runner=" + format_label(runner);
    for (const auto& [name, platform] : config_.images) {
      lines["RunsOn image " + name] =
          fmt::format("{} {}", platform.os ? to_string(*platform.os) : "unknown OS",
                      platform.arch ? to_string(*platform.arch) : "of unknown architecture");
    }
    return lines;
  }

 private:
  Config config_;
  InstanceFinder finder_;
};

}  // namespace

std::shared_ptr<const Provider> make_provider(Config config) {
  return std::make_shared<QueryProvider>(std::move(config));
}

}  // namespace fleetc::runs_on
