// The list of formats. The manual and all messages name them in this order.
#include "api/formats.h"

#include <array>
#include <ranges>

#include "emitters/formats.h"
#include "importers/formats.h"

namespace fleetc {

const std::shared_ptr<const FormatRegistry>& get_builtin_formats() {
  static const std::array formats = {
      add_actionlint_emitter(make_actionlint_format()),
      add_inferencemax_emitter(make_inferencemax_format()),
      add_torchx_emitter({.name = "torchx"}),
      add_json_emitter({.name = "json"}),
      add_arc_emitter(make_arc_format()),
      make_runner_list_format(),
      make_scale_config_format(),
      make_osdc_format(),
      make_runs_on_format(),
  };
  static const auto registry = std::make_shared<const FormatRegistry>(
      formats | std::views::transform([](const Format& format) { return &format; }) | std::ranges::to<std::vector>());
  return registry;
}

std::shared_ptr<const FormatRegistry> make_registry(const CompileOptions& options) {
  if (options.more_formats.empty()) return get_builtin_formats();
  std::vector<const Format*> formats(std::from_range, get_builtin_formats()->get_formats());
  formats.append_range(options.more_formats);
  return std::make_shared<FormatRegistry>(std::move(formats));
}

}  // namespace fleetc
