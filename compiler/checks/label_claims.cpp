#include <fmt/format.h>

#include <algorithm>
#include <unordered_set>

#include "compiler/checks/labels.h"
#include "compiler/checks/shared_messages.h"
#include "stdlib/library.h"
#include "support/numbers.h"
#include "support/text.h"

namespace fleetc {
namespace {

using Parts = std::vector<std::string_view>;

// Splits a name at every character that is neither a letter nor a digit.
Parts split_label(std::string_view name) {
  Parts parts;
  parts.reserve(8);
  std::size_t start = 0;
  for (std::size_t index = 0; index <= name.size(); ++index) {
    if (index < name.size() && (is_letter(name[index]) || is_digit(name[index]))) continue;
    if (index > start) parts.push_back(name.substr(start, index - start));
    start = index + 1;
  }
  return parts;
}

// Parses the count in a `part` such as `4gpu`, `8gpus` or `4tpu`.
std::optional<Count> parse_gpu_claim(std::string_view part) {
  const std::optional<Count> count = take_number<Count>(part);
  if (part != "gpu" && part != "gpus" && part != "tpu" && part != "tpus") return std::nullopt;
  return count;
}

std::optional<Arch> parse_arch_claim(std::string_view part) {
  return part == "amd64" ? Arch::X64 : part == "aarch64" ? Arch::Arm64 : parse_arch(part);
}

// Parses a compiler target such as `gfx942`, `gfx94x` or `sm90a`, and returns the prefix that an accelerator's `target`
// must have. CUDA code runs on all GPUs of its major version, so the minor version is not compared.
std::optional<std::string> parse_target_claim(std::string_view part) {
  if (part.starts_with("gfx") && part.size() > 3 && is_digit(part[3])) {
    const std::size_t end = part.find_first_not_of("0123456789abcdef", 3);
    if (end == std::string_view::npos || part.substr(end) == "x") return std::string(part.substr(0, end));
  }
  if (!part.starts_with("sm")) return std::nullopt;
  part.remove_prefix(2);
  constexpr Count oldest_version = 50;
  const Count version = take_number<Count>(part).value_or(0);
  if (version < oldest_version || (!part.empty() && part != "a" && part != "f")) return std::nullopt;
  return fmt::format("sm_{}", version / 10);
}

// Returns the GPU vendor that `part` implies, or an empty string. `amd` may name the CPU, so it implies none.
std::string_view parse_vendor_claim(std::string_view part) {
  return part == "cuda" || part == "nvidia" ? "nvidia" : part == "rocm" ? "amd" : "";
}

// Returns whether `claim` matches the model `name`: `b200` matches `gb200`, and `a10` matches `a10g` but not `a100`.
bool matches_model_name(std::string_view name, std::string_view claim) {
  const auto is_in_part = [name](std::size_t index) {
    return index < name.size() && (is_letter(name[index]) || is_digit(name[index]));
  };
  for (std::size_t index = 0; index + claim.size() <= name.size(); ++index) {
    const std::size_t end = index + claim.size();
    const bool starts_part = index < 2 || !is_in_part(index - 1) || !is_in_part(index - 2);
    if (starts_part && equals_ignoring_case(name.substr(index, claim.size()), claim) &&
        (end == name.size() || !is_digit(name[end])))
      return true;
  }
  return false;
}

// The properties that a label's name implies. Of several in one category (`h100-or-a100`), one must be true.
struct Claims {
  Parts gpu_counts;
  Parts models;
  Parts archs;
  Parts systems;
  Parts targets;
  Parts vendors;

  bool empty() const {
    return gpu_counts.empty() && models.empty() && archs.empty() && systems.empty() && targets.empty() &&
           vendors.empty();
  }
};

bool are_all_false(const Parts& parts, auto predicate) {
  return !parts.empty() && std::ranges::none_of(parts, predicate);
}

// Returns the first claim that `model` contradicts, or an empty string. A pool without accelerators may compile for any
// target, so these claims are compared only with a known model.
std::string_view find_accelerator_contradiction(const Claims& claims, const Accelerator& model) {
  const bool is_tpu = model.device == "google.com/tpu";
  const bool is_gpu = model.device.contains("gpu");
  if ((is_tpu || is_gpu) && are_all_false(claims.gpu_counts, [&](auto part) { return part.contains("tpu") == is_tpu; }))
    return claims.gpu_counts.front();
  if ((model.target.starts_with("gfx") || model.target.starts_with("sm_")) &&
      are_all_false(claims.targets, [&](auto part) { return model.target.starts_with(*parse_target_claim(part)); }))
    return claims.targets.front();
  if (!model.vendor.empty() && are_all_false(claims.vendors, [&](auto part) {
        return equals_ignoring_case(parse_vendor_claim(part), model.vendor);
      }))
    return claims.vendors.front();
  return {};
}

class ClaimChecker {
 public:
  ClaimChecker(const Fleet& fleet, Context& context) : fleet_(fleet), context_(context) {
    for (const auto& names : {list_library_names(LibrarySection::Accelerators), collect_names(fleet.accelerators)}) {
      for (const std::string_view name : names) {
        // A model is a code such as `a100`, and not a word such as `tpu` or a size such as `80gb`.
        const std::string_view model = name.substr(0, name.find('-'));
        if (is_letter(model.empty() ? ' ' : model.front()) && std::ranges::any_of(model, is_digit))
          models_.insert(fold_case(model));
      }
    }
  }

  void check_label(LabelId id) {
    const Label& label = fleet_.labels[id];
    if (is_default_label(label.name)) return;
    std::string folded = fold_case(label.name);
    // `sm_90` is one part.
    if (const std::size_t index = folded.find("sm_"); index != std::string::npos) folded.erase(index + 2, 1);
    const Claims claims = parse_claims(split_label(folded));
    if (claims.empty()) return;
    context_.budget.consume_work(label.carriers.size() * (cost::match + folded.size() / cost::bytes_per_unit),
                                 label.location.span);
    for (const ClassId runners : label.carriers) {
      const Pool& pool = fleet_.get_pool(runners);
      context_.budget.consume_work(pool.variants.size() * folded.size(), label.location.span);
      for (const Pool& variant : pool.get_variants()) {
        auto [claim, fact] = find_contradiction(claims, variant);
        if (claim.empty()) continue;
        if (!pool.variants.empty()) fact += " on " + quote_code(fleet_.machines[variant.machine->value].name);
        context_.diagnostics
            .add_diagnostic(
                Code::LabelMisleading, get_label_location(fleet_, pool, id), label.name,
                fmt::format("{} says `{}`, but pool {} {}", quote_code(label.name), claim, quote_code(pool.name), fact))
            .set_help(format_waiver_help("correct the label or the hardware", Code::LabelMisleading, label.name));
        return;
      }
    }
  }

 private:
  Claims parse_claims(const Parts& parts) const {
    Claims claims;
    bool is_lower_bound = false;
    for (std::size_t i = 0; i < parts.size(); ++i) {
      const std::string_view part = parts[i];
      if (i > 0 && (parts[i - 1] == "no" || parts[i - 1] == "not" || parts[i - 1] == "non")) continue;
      if (parse_gpu_claim(part)) claims.gpu_counts.push_back(part);
      if (is_letter(part.front()) && models_.contains(std::string(part))) claims.models.push_back(part);
      if (parse_arch_claim(part)) claims.archs.push_back(part);
      if (parse_os(part)) claims.systems.push_back(part);
      // `sm80-plus` and `sm80-or-later` are lower bounds.
      is_lower_bound |= part == "plus" || part == "later" || part == "newer";
      if (parse_target_claim(part)) claims.targets.push_back(part);
      if (!parse_vendor_claim(part).empty()) claims.vendors.push_back(part);
    }
    if (is_lower_bound) claims.targets.clear();
    return claims;
  }

  // A claim such as `p4` may name the family of the machine's instance type instead of its GPU.
  bool matches_pool_model(std::string_view claim, const Pool& pool) const {
    if (pool.hardware.accelerator ? matches_model_name(fleet_.accelerators[*pool.hardware.accelerator].name, claim)
                                  : pool.hardware.gpus != 0)
      return true;
    if (!pool.machine) return false;
    const Machine& machine = fleet_.machines[pool.machine->value];
    return machine.from_library && matches_model_name(machine.instance_type, claim);
  }

  std::pair<std::string_view, std::string> find_contradiction(const Claims& claims, const Pool& pool) const {
    const Hardware& hardware = pool.hardware;
    if (hardware.gpus && are_all_false(claims.gpu_counts,
                                       [&](auto part) { return Fraction(*parse_gpu_claim(part)) == *hardware.gpus; })) {
      return {claims.gpu_counts.front(), "has " + format_gpus(*hardware.gpus)};
    }
    if ((pool.machine || hardware.accelerator) &&
        are_all_false(claims.models, [&](auto part) { return matches_pool_model(part, pool); })) {
      return {claims.models.front(),
              "has " + (hardware.accelerator ? fleet_.accelerators[*hardware.accelerator].name : "no GPU")};
    }
    if (hardware.accelerator) {
      const Accelerator& model = fleet_.accelerators[*hardware.accelerator];
      if (const std::string_view claim = find_accelerator_contradiction(claims, model); !claim.empty())
        return {claim, "has " + model.name + (model.target.empty() ? "" : fmt::format(" ({})", model.target))};
    }
    if (hardware.arch &&
        are_all_false(claims.archs, [&](auto part) { return can_refer_to(*parse_arch_claim(part), *hardware.arch); })) {
      return {claims.archs.front(), fmt::format("is {}", to_string(*hardware.arch))};
    }
    if (pool.os && are_all_false(claims.systems, [&](auto part) { return parse_os(part) == pool.os; })) {
      return {claims.systems.front(), fmt::format("runs {}", to_string(*pool.os))};
    }
    return {};
  }

  const Fleet& fleet_;
  Context& context_;
  std::unordered_set<std::string> models_;
};

}  // namespace

void check_label_claims(const Fleet& fleet, Context& context) {
  ClaimChecker checker(fleet, context);
  for (const LabelId id : fleet.labels.get_ids()) checker.check_label(id);
}

}  // namespace fleetc
