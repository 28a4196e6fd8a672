#include "lsp/locator.h"

#include <algorithm>
#include <limits>

namespace fleetc::lsp {

std::uint32_t Locator::get_offset(FileId id, const Json& position) {
  const auto read_integer = [&position](const char* name) {
    const Json& value = position.at(name);
    if (!value.is_number_unsigned()) {
      throw RpcError(RpcCode::InvalidParams, "`position.line` and `position.character` must be non-negative integers");
    }
    return static_cast<std::uint32_t>(
        std::min<std::uint64_t>(value.get<std::uint64_t>(), std::numeric_limits<std::int32_t>::max()));
  };
  return get_file(id).positions.get_offset({read_integer("line"), read_integer("character")});
}

Json Locator::make_range(Span span) {
  const auto make_position = [&](std::uint32_t offset) {
    const EditorPosition position = get_file(span.file).positions.get_position(offset);
    return Json{{"line", position.line}, {"character", position.character}};
  };
  return {{"start", make_position(span.begin)}, {"end", make_position(span.end)}};
}

const Locator::File& Locator::get_file(FileId id) {
  if (const auto found = files_.find(id); found != files_.end()) return found->second;
  const SourceFile& source = fleet_.compilation.sources[id];
  const Path path = source.get_path();
  const TextDocument* document = workspace_.find_document_at(path);
  std::string uri = path.is_absolute() ? path_to_uri(path) : "";
  if (document != nullptr) uri = document->uri;
  return files_.emplace(id, File{std::move(uri), PositionMap(source, document != nullptr)}).first->second;
}

}  // namespace fleetc::lsp
