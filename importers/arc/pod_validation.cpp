#include "importers/arc/pod_validation.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "importers/arc/chart.h"
#include "importers/arc/pod.h"
#include "support/text.h"

namespace fleetc::arc {
namespace {

// The chart's default image has neither an entrypoint nor a Docker daemon.
bool has_default_image(const ConfigValue& container) {
  const std::string_view image = container["image"].text;
  return image.substr(0, image.find_first_of(":@")) == "ghcr.io/actions/actions-runner";
}

bool is_empty_collection(const ConfigValue& value) {
  return !value.is_unknown() && !value.unknown_entry && value.children.empty();
}

// No message quotes a value other than a `name`, because any other value may be a credential.
class PodValidator {
 public:
  PodValidator(const ConfigValue& values, Completeness completeness, std::string_view subject, Context& context)
      : values_(values),
        spec_(values.get_at_path("template.spec")),
        mode_(values.get_at_path("containerMode.type")),
        completeness_(completeness),
        subject_(subject),
        context_(context) {}

  void validate_spec() {
    check_volumes();
    std::set<std::string_view> names;
    if (mode_.text == "dind") names = {"dind", "init-dind-externals"};
    const std::set<std::string_view> chart_names = names;
    for (const std::string_view list : {"containers", "initContainers"}) {
      for (const ConfigValue& container : spec_[list].get_items()) {
        const ConfigValue& name = container["name"];
        // In `dind` mode the chart drops this entry.
        const bool may_be_dropped =
            list == "containers" && name.text == "dind" && (mode_.text == "dind" || mode_.is_unknown());
        if (!container.is_map() || may_be_dropped) continue;
        if (name.is_scalar() && !names.insert(name.text).second)
          report_duplicate("container", name, chart_names.contains(name.text));
        check_container(container);
      }
    }
    check_quantity_types(spec_["resources"]);
    for (const ConfigValue& label : spec_["nodeSelector"].get_entries())
      require_string(label, "a `nodeSelector` value");
    for (const ConfigValue& toleration : spec_["tolerations"].get_items())
      require_string(toleration["value"], "the `value` of a toleration");
  }

 private:
  Diagnostic& report_invalid(Span span, std::string message, std::string help) {
    return context_.diagnostics.add_diagnostic(Code::PodInvalid, span, subject_, std::move(message))
        .set_help(std::move(help));
  }

  // Reports a missing setting that `--set` could supply.
  void report_omission(Span span, std::string message, std::string help) {
    if (completeness_ == Completeness::Partial) return;
    report_invalid(span, std::move(message), std::move(help)).severity =
        completeness_ == Completeness::Complete ? Severity::Error : Severity::Warning;
  }

  void report_duplicate(std::string_view noun, const ConfigValue& name, bool is_from_chart) {
    report_invalid(
        name.span,
        fmt::format("Kubernetes refuses a second {} named {}{}", noun, quote_code(name.text),
                    is_from_chart ? ", and the chart adds one" : ""),
        is_from_chart ? "remove it, or remove the setting for which the chart adds it" : "rename one of them");
  }

  void require_string(const ConfigValue& value, std::string_view description) {
    if (value.get_number() || value.get_bool() || value.is_list() || value.is_map())
      report_invalid(value.span, fmt::format("Kubernetes refuses {} that is not a string", description),
                     "put it in quotes");
  }

  // The schema of `AutoscalingRunnerSet` accepts only an integer or a string. Helm renders `2.0` as `2`.
  void check_quantity_types(const ConfigValue& resources) {
    for (const std::string_view part : {"requests", "limits"}) {
      for (const ConfigValue& quantity : resources[part].get_entries()) {
        const double number = quantity.get_number().value_or(0);
        if (number == std::floor(number)) continue;
        report_invalid(
            quantity.span,
            fmt::format("Kubernetes refuses an unquoted fraction as {} in a scale set", quote_code(quantity.key)),
            "put it in quotes");
      }
    }
  }

  // Also collects the names of the volumes, including those that the chart adds.
  void check_volumes() {
    const ConfigValue& volumes = spec_["volumes"];
    const ConfigValue& tls_path = values_.get_at_path("githubServerTLS.runnerMountPath");
    std::set<std::string_view> chart_names;
    if (mode_.text == "dind") chart_names = {"dind-sock", "dind-externals"};
    if (tls_path.has_text() && !tls_path.is_unset()) chart_names.insert("github-server-tls-cert");
    volume_names_ = chart_names;
    knows_all_volumes_ = completeness_ != Completeness::Partial && !volumes.is_unknown() && !volumes.unknown_entry;
    for (const ConfigValue& volume : volumes.get_items()) {
      const ConfigValue& name = volume["name"];
      knows_all_volumes_ = knows_all_volumes_ && !name.is_unknown();
      if (name.is_scalar() && !volume_names_.insert(name.text).second)
        report_duplicate("volume", name, chart_names.contains(name.text));
    }
    if (mode_.text == "kubernetes" && knows_all_volumes_ && !volume_names_.contains("work") &&
        is_empty_collection(values_.get_at_path("containerMode.kubernetesModeWorkVolumeClaim"))) {
      report_omission(mode_.span,
                      "`kubernetes` mode has no `kubernetesModeWorkVolumeClaim`, so Kubernetes refuses the pod",
                      "add that claim or a volume named `work`, or use `kubernetes-novolume`");
    }
    if (mode_.text == "dind" || mode_.text == "kubernetes") volume_names_.insert("work");
    if (mode_.is_unknown()) volume_names_.insert({"work", "dind-sock", "dind-externals"});
    if (tls_path.is_unknown()) volume_names_.insert("github-server-tls-cert");
  }

  void check_container(const ConfigValue& container) {
    const ConfigValue& name = container["name"];
    const Span span = name.value_or(container).span;
    if (container["image"].is_unset()) {
      report_omission(span, "this container has no `image`, so Kubernetes refuses the pod",
                      "add one; a `containers` list replaces the chart's, with its `image` and `command`");
    } else if (name.text == runner_container && has_default_image(container) && container["command"].is_unset() &&
               container["args"].is_unset()) {
      report_omission(span, "this container has no `command` and its image has no entrypoint, so no runner starts",
                      "add `command: [/home/runner/run.sh]`");
    }
    // `set_pod_hardware` checks the resources of the runner.
    if (name.text != runner_container) check_resources(container["resources"], context_);
    check_quantity_types(container["resources"]);
    for (const ConfigValue& variable : container["env"].get_items())
      require_string(variable["value"], "an `env` value");
    for (const std::string_view list : {"command", "args"}) {
      for (const ConfigValue& item : container[list].get_items()) require_string(item, "a command argument");
    }
    for (const ConfigValue& mount : container["volumeMounts"].get_items()) {
      const ConfigValue& volume = mount["name"];
      if (!knows_all_volumes_ || !volume.is_scalar() || volume_names_.contains(volume.text)) continue;
      report_invalid(volume.span,
                     fmt::format("the pod has no volume {}, so Kubernetes refuses this mount", quote_code(volume.text)),
                     "add it to `volumes`, or give the values file that has it as `base`");
    }
  }

  const ConfigValue& values_;
  const ConfigValue& spec_;
  const ConfigValue& mode_;
  Completeness completeness_;
  std::string_view subject_;
  Context& context_;
  std::set<std::string_view> volume_names_;
  bool knows_all_volumes_ = false;
};

// Without a container mode, a sidecar, a host's socket, a variable, a script or another image may still supply Docker.
bool may_supply_docker(const ConfigValue& spec, const ConfigValue& runner) {
  const auto may_have_key = [&](std::string_view list, std::string_view key) {
    return spec[list].is_unknown() || spec[list].unknown_entry ||
           std::ranges::any_of(spec[list].get_items(), [&](const ConfigValue& item) { return !item[key].is_absent(); });
  };
  if (may_have_key("initContainers", "restartPolicy")) return true;
  if (spec["containers"].is_absent()) return false;
  const std::span<const ConfigValue> command = runner["command"].get_items();
  return spec["containers"].children.size() != 1 || !has_default_image(runner) || command.size() != 1 ||
         command.front().text != "/home/runner/run.sh" || may_have_key("volumes", "hostPath") ||
         !is_empty_collection(runner["envFrom"]) || !runner["env"].find_named_item("DOCKER_HOST").is_absent() ||
         !runner["env"].find_named_item("ACTIONS_RUNNER_CONTAINER_HOOKS").is_absent();
}

}  // namespace

void validate_pod(const ConfigValue& values, Completeness completeness, const ImportedPool& pool, Context& context) {
  PodValidator(values, completeness, pool.name.value, context).validate_spec();
}

void set_container_support(const ConfigValue& values, Completeness completeness, ImportedPool& pool) {
  if (completeness == Completeness::Partial) return;
  const ConfigValue& spec = values.get_at_path("template.spec");
  const ConfigValue& runner = spec["containers"].find_named_item(runner_container);
  const ConfigValue& mode = values.get_at_path("containerMode.type");
  const ConfigValue& variable = runner["env"].find_named_item("ACTIONS_RUNNER_REQUIRE_JOB_CONTAINER");
  const std::string setting = fold_case(variable["value"].text);
  // The runner parses only these spellings as true. In the `kubernetes` modes the chart supplies an absent variable.
  if (setting == "true" || setting == "1" || setting == "$true") {
    pool.containers = {ContainerSupport::Required, variable["name"].span};
  } else if (variable.is_absent() && (mode.text == "kubernetes" || mode.text == "kubernetes-novolume")) {
    pool.containers = {ContainerSupport::Required, mode.span};
  } else if (mode.is_unset() && !may_supply_docker(spec, runner)) {
    pool.containers = {ContainerSupport::Unsupported, pool.name.location};
  }
}

}  // namespace fleetc::arc
