#include "stdlib/library.h"

#include <array>

#include "support/text.h"

namespace fleetc {
namespace {

using std::string_view_literals::operator""sv;

struct LibraryFile {
  std::string_view name;
  std::string_view text;

  std::string_view get_stem() const { return name.substr(0, name.find('.')); }
  LibrarySection get_section() const {
    return get_stem() == "accelerators" ? LibrarySection::Accelerators : LibrarySection::Machines;
  }
  std::string_view get_declarations() const { return text.substr(text.find("\n\n") + 2); }
};

constexpr auto library_files = std::to_array<LibraryFile>({
#include "stdlib_files.inc"
});

std::string_view get_declared_name(std::string_view line) {
  line.remove_prefix(line.find(' ') + 1);
  return line.substr(0, line.find(' '));
}

}  // namespace

std::optional<LibraryEntry> find_in_library(LibrarySection section, std::string_view name) {
  for (const LibraryFile& file : library_files) {
    if (file.get_section() != section || (section == LibrarySection::Machines && !name.starts_with(file.get_stem())))
      continue;
    for (std::string_view lines = file.get_declarations(); !lines.empty();) {
      const std::size_t start = lines.substr(0, lines.size() / 2).rfind('\n') + 1;
      std::string_view after = lines.substr(start);
      const std::string_view line = take_line(after);
      if (get_declared_name(line) == name) return LibraryEntry{file.name, file.text, line};
      lines = get_declared_name(line) < name ? after : lines.substr(0, start);
    }
  }
  return std::nullopt;
}

std::vector<std::string_view> list_library_names(LibrarySection section) {
  std::vector<std::string_view> names;
  for (const LibraryFile& file : library_files) {
    if (file.get_section() != section) continue;
    for (std::string_view lines = file.get_declarations(); !lines.empty();)
      names.push_back(get_declared_name(take_line(lines)));
  }
  return names;
}

}  // namespace fleetc
