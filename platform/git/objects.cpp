#include "platform/git/objects.h"

#include "support/text.h"

namespace fleetc {

std::optional<GitObject> GitObjects::read_object(std::string_view name, const Path& file, std::size_t max_bytes) try {
  if (name.find_first_of(std::string_view("\n\0", 2)) != std::string_view::npos) return std::nullopt;
  if (!git_) git_.emplace(repository_, std::initializer_list<const char*>{"cat-file", "--batch"});
  git_->write_input(std::string(name) + "\n");

  // The response is "ID TYPE SIZE", or `name` followed by "missing" or "ambiguous".
  const std::string header = git_->read_line();
  if (header.empty() || !is_digit(header.back())) return std::nullopt;
  const std::size_t size = std::stoull(header.substr(header.rfind(' ') + 1));
  check_file_size(file, size, max_bytes);
  GitObject object{header.substr(0, header.find(' ')), git_->read_bytes(size)};
  git_->read_line();
  return object;
} catch (...) {
  // The unread part of this response must not be parsed as the next one.
  stop_process();
  throw;
}

}  // namespace fleetc
