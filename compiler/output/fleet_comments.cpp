#include "compiler/output/fleet_comments.h"

#include <algorithm>

#include "compiler/plugin/yaml_ownership.h"
#include "grammar/syntax_text.h"
#include "support/text.h"

namespace fleetc {
namespace {

std::string_view strip_comment_prefix(std::string_view comment) {
  return trim_whitespace(comment.substr(std::min(comment.find_first_not_of("# \t"), comment.size())));
}

}  // namespace

FleetComments::FleetComments(const Fleet& fleet, const CompileContext& context, const OutputContent& new_content) {
  for (const ContentItem& item : new_content.items) {
    if (item.kind == ContentItem::Kind::Comment) texts_.insert(strip_comment_prefix(item.name));
  }
  for (const FileId file : context.fleet_files) {
    for (std::string_view rest = context.sources[file].get_text(); !rest.empty();) add_source_line(take_line(rest));
  }
  // These values may be unquoted or interpolated in the source.
  for (const Pool& pool : fleet.pools) texts_.insert(pool.description);
  for (const Label& label : fleet.labels) texts_.insert(label.description);
  for (const External& external : fleet.externals) texts_.insert(external.description);
  for (const NodeNote& note : fleet.node_notes) texts_.insert(note.description);
  for (const Drain& drain : fleet.drains) texts_.insert(drain.reason);
}

bool FleetComments::contains(std::string_view comment) const {
  return is_separator_comment(comment) || texts_.contains(comment) || texts_.contains(strip_comment_prefix(comment)) ||
         string_literals_.contains(write_string(comment));
}

void FleetComments::add_source_line(std::string_view line) {
  std::size_t literal_start = std::string_view::npos;
  for (std::size_t i = 0; i < line.size(); ++i) {
    const bool is_in_literal = literal_start != std::string_view::npos;
    if (line[i] == '\\') {
      ++i;
    } else if (line[i] == '"') {
      if (is_in_literal) string_literals_.insert(line.substr(literal_start, i + 1 - literal_start));
      literal_start = is_in_literal ? std::string_view::npos : i;
    } else if (line[i] == '#' && !is_in_literal) {
      texts_.insert(strip_comment_prefix(line.substr(i)));
      return;
    }
  }
}

}  // namespace fleetc
