// Decides which runners match a demand, whether they meet its requirements, and which inputs are unknown.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "fleetc/fleet.h"

namespace fleetc {

class Capacity;
struct HostedLabel;

// In a requested label or group, this byte replaces text that is known only at run time. It never occurs in UTF-8. A
// label that consists only of this byte may expand to any number of labels.
inline constexpr char unknown_placeholder = '\xFF';

// Replaces the run's id, number or attempt. No fleet can list such a label; a provider creates it for the job.
inline constexpr char run_id_placeholder = '\xFE';
inline constexpr std::string_view placeholders = "\xFE\xFF";

inline bool has_placeholder(std::string_view label) {
  return label.find_first_of(placeholders) != std::string_view::npos;
}

// Returns `label` with `*` for each placeholder, for messages.
std::string format_label(std::string_view label);

// The properties that all runners share that GitHub or a provider may start for a demand.
struct NonFleetRunner {
  std::string name;  // For messages: "GitHub's `macos-15`".
  std::optional<Os> os = {};
  Hardware hardware = {};  // The minimum of each amount. `accelerator` is not set, as the fleet may lack that model.
  std::optional<Accelerator> accelerator = {};  // Its name is empty if the models differ.
};

// A provider's response to a demand that is addressed to it.
struct ProviderResponse {
  // The reason why the provider would start no runner.
  struct Rejection {
    Code code = Code::LabelUnknown;
    std::size_t label_index = 0;  // The index of the rejected label.
    std::string subject;          // Empty if the subject is the job.
    std::string message;
    std::string help;
    std::vector<Note> notes = {};
  };

  NonFleetRunner runner;
  std::optional<Rejection> rejection = {};
  std::string unknown_reason = {};  // Why it is unknown whether the provider would start a runner.
  bool depends_on_placeholder = false;
};

// The runners and services that provide one label, matched case-insensitively.
struct Offer {
  // What a label with placeholders may expand to, in addition to `spellings`.
  struct Expansion {
    bool on_any_runner = false;  // A default label or a name label.
    bool outside = false;        // A label of runners outside the fleet.
  };

  std::span<const LabelId> spellings;
  std::span<const ClassId> carriers;           // Of all spellings, including drained classes.
  std::span<const ClassId> possible_carriers;  // The classes whose labels are partly unknown.
  std::optional<NodeId> node;                  // The node whose name label this is.
  const External* external = nullptr;
  const HostedLabel* hosted = nullptr;  // The current or retired GitHub-hosted label with this name.
  std::optional<Os> os;                 // `os` and `arch` are set for a default label that names them.
  std::optional<Arch> arch;
  std::optional<Expansion> expansion;
  bool is_default = false;
  bool is_hosted = false;     // GitHub offers it to everyone today.
  bool is_parameter = false;  // A provider reads it as a setting of another label of the demand.

  bool is_offered() const {
    return !carriers.empty() || !possible_carriers.empty() || node || external != nullptr || is_default || is_hosted ||
           is_parameter || (expansion && (expansion->on_any_runner || expansion->outside));
  }
};

struct Match {
  ClassId runners;
  std::optional<NodeId> only_node;  // A name label narrows the class to this node.
  // The unknown value that the match depends on: a pool field such as `os`, or the demand's `repository`.
  std::string_view unknown;
  std::optional<QuotaId> exhausted_quota = {};  // The quota that allows the pool no runners.

  bool is_certain() const { return unknown.empty(); }
};

std::vector<ClassId> get_class_ids(std::span<const Match> matches);

// Whether runners outside the fleet also match: GitHub's, a provider's or those of an `external`.
enum class NonFleetMatch : std::uint8_t { None, Possible, Certain };

struct Route {
  std::vector<Offer> offers;  // One for each label of the demand.
  std::vector<Match> serving;
  std::vector<Match> out_of_service;
  NonFleetMatch non_fleet_match = NonFleetMatch::None;
  std::optional<NonFleetRunner> non_fleet_runner;  // The known properties of those runners.
  std::optional<ProviderResponse::Rejection> rejection;
  std::string provider_unknown_reason;
  bool has_unknown_group = false;
  bool depends_on_placeholder = false;
  // Repository patterns. Set if the demand names no repository and matches different runners in each of these.
  std::vector<std::string> ambiguous_repositories;

  bool has_unknown_label() const;
  bool has_certain_match() const;
};

// Runners that do not match a demand, and what they lack: labels, "group `x`" or "repository `a/b`".
struct NearMiss {
  std::vector<ClassId> runners;
  std::vector<std::string> missing;
};

// A requirement that a runner does not meet, or is not known to meet.
struct UnmetRequirement {
  SourceLocation location;
  std::string expected;  // "8 GPUs"
  std::string actual;    // "4 GPUs"; empty if the value is unknown.
  std::string unknown_property;
  std::string machine = {};  // The machine that it applies to, if the pool has several.
};

std::vector<UnmetRequirement> find_unmet_requirements(const Fleet& fleet, const Pool& pool,
                                                      const ResourceRequirements& requirements);
std::vector<UnmetRequirement> find_unmet_requirements(const NonFleetRunner& runner,
                                                      const ResourceRequirements& requirements);

// Whether `pool` accepts jobs of `repository`, an `OWNER/NAME` that is matched case-insensitively.
bool serves_repository(const Pool& pool, std::string_view repository);

// `fleet` and `budget` must outlive the router, which must outlive its offers and routes. Not thread-safe.
class Router {
 public:
  // GitHub's retirement dates are compared with `today`, which defaults to August 2026.
  Router(const Fleet& fleet, Budget& budget, std::optional<Date> today = std::nullopt);
  Router(const Router&) = delete;
  Router& operator=(const Router&) = delete;
  ~Router();

  const Fleet& get_fleet() const;
  std::optional<Date> get_today() const;
  const Capacity& get_capacity();

  Offer find_offer(std::string_view label, bool force_name_labels = false);
  // Routes are cached by labels, group and repository.
  const Route& route_demand(const Demand& demand);
  // Returns the non-matching runners that carry a custom label of `demand` (any label, if it has none), closest first.
  std::vector<NearMiss> find_near_misses(const Demand& demand, const Route& route);
  // Returns a match if `runners` may carry the label of `offer`. If that is uncertain, `Match::unknown` is set.
  std::optional<Match> match_offer(ClassId runners, const Offer& offer) const;
  std::optional<std::string> suggest_label(std::string_view input);
  // Returns null if no pool has this `name`.
  const Pool* find_pool(std::string_view name);

 private:
  class State;

  std::unique_ptr<State> state_;
};

}  // namespace fleetc
