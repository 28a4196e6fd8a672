#include "cli/checkout_arguments.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "platform/checkout_directories.h"
#include "support/text.h"

namespace fleetc {
namespace {

struct NamedCheckout {
  std::string repository;
  Path directory;
};

bool is_owner_and_name(std::string_view text) {
  const auto is_valid_part = [](std::string_view part) {
    return !part.empty() && std::ranges::all_of(part, [](char c) {
      return is_letter(c) || is_digit(c) || c == '-' || c == '_' || c == '.';
    });
  };
  const std::vector<std::string_view> parts = split_text(text, '/');
  return parts.size() == 2 && std::ranges::all_of(parts, is_valid_part) && !text.starts_with('.');
}

bool is_existing_directory(const Path& path) {
  std::error_code ignored_error;
  return std::filesystem::is_directory(path, ignored_error);
}

Path resolve_directory(const Path& path) {
  if (!is_existing_directory(path)) throw FileError("read the checkout", path, "there is no such directory");
  return std::filesystem::canonical(path);
}

std::vector<NamedCheckout> list_checkouts(const Path& parent) {
  std::vector<NamedCheckout> found;
  for (const std::string& owner : DiskFiles().list_directory(parent)) {
    for (const std::string& name : DiskFiles().list_directory(parent / owner)) {
      // A bare clone's directory is usually called `NAME.git`.
      const std::string repository = owner + "/" + name.substr(0, name.size() - (name.ends_with(".git") ? 4 : 0));
      if (is_owner_and_name(repository) && is_existing_directory(parent / owner / name))
        found.push_back({repository, resolve_directory(parent / owner / name)});
    }
  }
  return found;
}

NamedCheckout parse_checkout(const std::string& argument) {
  const std::size_t equals = argument.find('=');
  if (equals == std::string::npos || equals + 1 == argument.size() || !is_owner_and_name(argument.substr(0, equals))) {
    throw UsageError("--checkout takes OWNER/NAME=PATH, not " + quote_code(argument));
  }
  return {argument.substr(0, equals), resolve_directory(argument.substr(equals + 1))};
}

// Adds to `chosen`, keyed by lower-case repository name, the `checkouts` that it lacks. Throws UsageError on a
// conflict.
std::map<std::string, NamedCheckout> index_by_repository(const std::vector<NamedCheckout>& checkouts,
                                                         std::map<std::string, NamedCheckout> chosen = {}) {
  std::map<std::string, NamedCheckout> others;
  for (const NamedCheckout& each : checkouts) {
    if (chosen.contains(fold_case(each.repository))) continue;
    const NamedCheckout& first = others.emplace(fold_case(each.repository), each).first->second;
    if (first.directory == each.directory) continue;
    throw UsageError(fmt::format("{} has two checkouts, {} and {}; choose one with a single `--checkout`",
                                 quote_code(each.repository), first.directory.string(), each.directory.string()));
  }
  chosen.merge(others);
  return chosen;
}

}  // namespace

void CheckoutArguments::add_arguments(std::vector<Argument>& arguments) {
  arguments.push_back({"--checkout", &checkout_specs,
                       "A clone or a plain directory of another repository; may be repeated", "OWNER/NAME=PATH"});
  arguments.push_back(
      {"--checkouts", &parent_directories, "A directory that holds such checkouts as OWNER/NAME", "DIR"});
  arguments.push_back({"--repository", &repository, "The name of the fleet's own repository", "OWNER/NAME"});
}

void CheckoutArguments::apply_to_options(CompileOptions& options, const Path& entry, ProgressLine& progress) const {
  if (!repository.empty() && !is_owner_and_name(repository)) {
    throw UsageError("--repository takes OWNER/NAME, not " + quote_code(repository));
  }
  std::vector<NamedCheckout> explicit_checkouts;
  explicit_checkouts.reserve(checkout_specs.size());
  for (const std::string& argument : checkout_specs) explicit_checkouts.push_back(parse_checkout(argument));
  std::vector<NamedCheckout> discovered_checkouts;
  for (const std::string& parent : parent_directories)
    std::ranges::move(list_checkouts(resolve_directory(parent)), std::back_inserter(discovered_checkouts));

  const Path root = Project(std::make_shared<DiskFiles>(), entry).get_root();
  const auto checkouts = std::make_shared<CheckoutDirectories>(
      parent_directories.empty() ? Path() : resolve_directory(parent_directories.front()), progress);
  options.repository = repository;
  for (const auto& [key, each] : index_by_repository(discovered_checkouts, index_by_repository(explicit_checkouts))) {
    checkouts->add_checkout(each.repository, each.directory);
    if (options.repository.empty() && each.directory == root) options.repository = each.repository;
  }
  if (!options.repository.empty()) checkouts->set_own_repository(options.repository, root);
  options.checkouts = checkouts;
}

Compilation CheckoutArguments::compile_fleet(const Path& entry, CompileOptions options) const {
  ProgressLine progress;
  apply_to_options(options, entry, progress);
  return compile_file(entry, std::move(options));
}

}  // namespace fleetc
