// The definitions in `.github/runs-on.yml`.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "compiler/plugin/reader.h"
#include "importers/runs_on/settings.h"

namespace fleetc::runs_on {

struct Platform {
  std::optional<Os> os;
  std::optional<Arch> arch;
};

struct Config {
  template <class T>
  using ByName = std::map<std::string, T, std::less<>>;

  ByName<Located<Settings>> runners;
  ByName<Platform> images;
  ByName<std::string> pools;            // The runner name of each warm pool.
  std::string extends;                  // The repository whose config this one inherits, if any.
  bool may_have_unknown_names = false;  // Some names contain template placeholders.
};

// If several files define the same name, the last definition wins.
Config read_config(const ReadRequest& request, Context& context);

}  // namespace fleetc::runs_on
