#include "compiler/output/output_comparison.h"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_set>

#include "compiler/output/content_diff.h"
#include "compiler/output/emit.h"
#include "compiler/output/fleet_comments.h"
#include "compiler/output/merge_conflict.h"
#include "compiler/plugin/format.h"
#include "compiler/plugin/generated_header.h"
#include "support/algorithms.h"
#include "support/text.h"

namespace fleetc {
namespace {

// Ignores line ends and a byte order mark.
bool are_lines_equal(std::string_view a, std::string_view b) {
  if (a == b) return true;
  a = strip_byte_order_mark(a);
  b = strip_byte_order_mark(b);
  while (!a.empty() && !b.empty()) {
    if (take_line(a) != take_line(b)) return false;
  }
  return a.empty() && b.empty();
}

// For a text that does not parse, in which the header cannot be located by the syntax.
std::optional<std::string> search_header_source(std::string_view text) {
  const std::size_t start = text.find(header_prefix);
  if (start == std::string_view::npos) return std::nullopt;
  text.remove_prefix(start + header_prefix.size());
  const std::string_view line = take_line(text);
  if (!line.contains(header_suffix)) return std::nullopt;
  return std::string(line.substr(0, line.rfind(header_suffix)));
}

OutputVersion parse_version(const Output& output, std::string_view bytes) {
  if (trim_whitespace(strip_byte_order_mark(bytes)).empty()) return {};
  Context context;
  const FileId file = context.sources.add_file(output.path.string(), std::string(bytes));
  std::optional<OutputContent> content;
  context.run_within_limits({file, 0, 0}, [&] { content = output.emitter->read_content(output, file, context); });
  if (content) return {std::move(*content), std::nullopt};
  std::string error = "the whole file, which cannot be read";
  if (!context.diagnostics.empty()) {
    const Diagnostic& diagnostic = *context.diagnostics.begin();
    error += fmt::format(" at line {}: {}", context.sources[file].position(diagnostic.span.begin).line,
                         escape_unprintable(diagnostic.message));
  }
  return {{search_header_source(bytes), {}}, std::move(error)};
}

// Returns one version, or one for each side of a merge conflict. Lines of the other side become empty lines, so that
// line numbers match `text`.
std::vector<OutputVersion> parse_versions(const Output& output, std::string_view text) {
  if (!has_merge_conflict(text)) return {parse_version(output, text)};
  return transform_to_vector(split_merge_conflict(text, true),
                             [&](const std::string& side) { return parse_version(output, side); });
}

// The entry file that `header_source` names, if it exists and is no file of this fleet.
std::optional<Path> find_other_fleet(const std::string& header_source, const Emit& emit,
                                     const Compilation& compilation) try {
  const FileSystem& files = compilation.project.get_files();
  const Path entry = files.get_real_path(get_output_directory(emit) / header_source);
  const auto is_entry = [&](FileId file) { return compilation.sources[file].get_path() == entry.native(); };
  const bool is_own =
      entry == compilation.project.get_entry() || std::ranges::any_of(compilation.fleet_files, is_entry);
  return !is_own && files.get_kind(entry) == FileKind::File ? std::optional(entry) : std::nullopt;
} catch (const FileError&) {
  return std::nullopt;
}

std::unordered_set<std::string> collect_item_keys(const ItemList& items) {
  std::unordered_set<std::string> keys;
  for (const ContentItem* item : items) keys.insert(make_item_key(*item));
  return keys;
}

// Classifies the differences between one version of the file and the new output.
class ChangeClassifier {
 public:
  ChangeClassifier(const Compilation& compilation, const OutputContent& new_content, Replacement& result)
      : compilation_(compilation), new_content_(new_content), result_(result) {}

  // `previous` is null if it is unknown which items of `old_content` are manual edits.
  void classify_changes(const OutputContent& old_content, const OutputContent* previous) {
    ContentDiff changes = diff_content(old_content, new_content_);
    const ContentDiff edits = previous != nullptr ? diff_content(*previous, old_content) : ContentDiff();
    result_.edit_count += edits.size();
    if (previous == nullptr) remove_duplicates(changes.removed);

    const std::unordered_set<const ContentItem*> edited_items(edits.added.begin(), edits.added.end());
    ItemList lost_items;
    ItemList dropped_items;
    for (const ContentItem* item : changes.removed) {
      const bool may_be_edit = previous == nullptr || edited_items.contains(item);
      const bool is_lost = item->is_protected || (may_be_edit && !is_in_fleet(*item));
      (is_lost ? lost_items : dropped_items).push_back(item);
    }
    result_.lost.append_range(describe_removed_items(lost_items, changes.added));
    result_.dropped.append_range(describe_removed_items(dropped_items, changes.added));
    classify_additions(changes, edits);
    for (const std::string& scope : changes.reordered_scopes) {
      const bool is_edit = std::ranges::binary_search(edits.reordered_scopes, scope);
      (is_edit ? result_.lost : result_.dropped).push_back(describe_order(scope));
    }
    // A takeover may add or move the fleet's comments, as when a node with a description has several labels.
    const auto is_comment = [](const ContentItem* item) { return item->kind == ContentItem::Kind::Comment; };
    result_.has_same_content = !result_.has_header && lost_items.empty() &&
                               std::ranges::all_of(changes.added, is_comment) &&
                               std::ranges::all_of(changes.removed, is_comment);
  }

 private:
  void classify_additions(const ContentDiff& changes, const ContentDiff& edits) {
    const std::unordered_set<std::string> changed_keys = collect_item_keys(changes.removed);
    const std::unordered_set<std::string> deleted_keys = collect_item_keys(edits.removed);
    ItemList restored_items;
    ItemList added_items;
    for (const ContentItem* item : changes.added) {
      const std::string key = make_item_key(*item);
      if (!changed_keys.contains(key)) (deleted_keys.contains(key) ? restored_items : added_items).push_back(item);
    }
    for (const std::string& line : describe_added_items(restored_items, "from"))
      result_.lost.push_back("the deletion of " + line);
    result_.added.append_range(describe_added_items(added_items, "to"));
  }

  // Erases the items that the new output still has, though fewer times.
  void remove_duplicates(ItemList& removed_items) const {
    if (removed_items.empty()) return;
    std::unordered_set<std::string> new_items;
    for (const ContentItem& item : new_content_.items) new_items.insert(make_item_key(item) + '\0' + item.value);
    std::erase_if(removed_items, [&](const ContentItem* item) {
      return new_items.contains(make_item_key(*item) + '\0' + item->value);
    });
  }

  bool is_in_fleet(const ContentItem& item) {
    if (item.kind == ContentItem::Kind::Comment) {
      if (!fleet_comments_) fleet_comments_.emplace(compilation_.fleet, compilation_, new_content_);
      return fleet_comments_->contains(item.name);
    }
    // A drained node is in the fleet but in no list. In a generated file, listing it is an edit.
    if (result_.has_header || !item.value.empty()) return false;
    const Fleet& fleet = compilation_.fleet;
    const std::optional<NodeId> node = fleet.nodes.find_node(item.name);
    return node && !fleet.classes[fleet.get_class_id(*node)].is_configured();
  }

  const Compilation& compilation_;
  const OutputContent& new_content_;
  Replacement& result_;
  std::optional<FleetComments> fleet_comments_;
};

// The sides of a merge conflict share most of their items.
void remove_repeated_lines(std::vector<std::string>& lines) {
  std::unordered_set<std::string> seen;
  std::erase_if(lines, [&seen](const std::string& line) { return !seen.insert(line).second; });
}

}  // namespace

OutputComparison::OutputComparison(const Output& output, std::optional<std::string> old_bytes)
    : output_(&output), old_bytes_(std::move(old_bytes)) {
  if (!old_bytes_) return;
  old_versions_ = parse_versions(output, *old_bytes_);
  new_version_ = parse_version(output, output.bytes);
}

bool OutputComparison::is_up_to_date() const {
  if (old_versions_.size() != 1 || old_versions_[0].parse_error || new_version_.parse_error) return false;
  const OutputContent& old_content = old_versions_[0].content;
  return old_content.header_source == new_version_.content.header_source &&
         diff_content(old_content, new_version_.content).size() == 0;
}

Replacement OutputComparison::judge_replacement(const Compilation& compilation,
                                                std::optional<std::string_view> previous_bytes) const {
  Replacement result;
  if (!old_bytes_ || trim_whitespace(strip_byte_order_mark(*old_bytes_)).empty()) return result;
  result.has_header = output_->companion;
  for (const OutputVersion& version : old_versions_) {
    const std::optional<std::string>& source = version.content.header_source;
    result.has_header |= source.has_value();
    if (source && source != new_version_.content.header_source && !result.other_fleet)
      result.other_fleet = find_other_fleet(*source, compilation.build_config.emits[output_->emit], compilation);
  }
  if (result.other_fleet) {
    result.lost.push_back("the output of " +
                          quote_code(escape_unprintable(compilation.project.format_path(*result.other_fleet))));
  }
  if (!result.has_header || result.other_fleet) previous_bytes.reset();

  const bool is_unedited = previous_bytes && are_lines_equal(*previous_bytes, *old_bytes_);
  std::optional<OutputVersion> previous;
  if (previous_bytes && !is_unedited) previous = parse_version(*output_, *previous_bytes);
  const OutputContent* previous_content = previous && !previous->parse_error ? &previous->content : nullptr;
  result.has_previous = is_unedited || previous_content != nullptr;

  ChangeClassifier classifier(compilation, new_version_.content, result);
  for (const OutputVersion& version : old_versions_) {
    if (const auto& error = version.parse_error ? version.parse_error : new_version_.parse_error) {
      (is_unedited ? result.dropped : result.lost).push_back(*error);
      result.edit_count += is_unedited ? 0 : 1;
    } else {
      classifier.classify_changes(version.content, is_unedited ? &version.content : previous_content);
    }
  }
  if (old_versions_.size() > 1) {
    result.has_same_content = false;
    for (auto* lines : {&result.lost, &result.dropped, &result.added}) remove_repeated_lines(*lines);
  }
  return result;
}

std::vector<OutputComparison> compare_outputs(const std::vector<Output>& outputs, const FileSystem& files) {
  std::vector<OutputComparison> comparisons;
  for (const Output& output : outputs) {
    const FileKind kind = files.get_kind(output.path);
    if (kind == FileKind::Other) throw FileError("read", output.path, "not a readable file");
    std::optional<std::string> old_bytes;
    // An earlier output may be larger than a source is allowed to be.
    if (kind != FileKind::Missing)
      old_bytes = files.read_file(output.path, std::max(limits::bytes, output.bytes.size()));
    if (old_bytes && are_lines_equal(*old_bytes, output.bytes)) continue;
    OutputComparison comparison(output, std::move(old_bytes));
    if (!comparison.is_up_to_date()) comparisons.push_back(std::move(comparison));
  }
  return comparisons;
}

std::vector<ChangedOutput> changed_outputs(const std::vector<Output>& outputs, const FileSystem& files) {
  std::vector<ChangedOutput> changed;
  for (const OutputComparison& comparison : compare_outputs(outputs, files))
    changed.push_back({&comparison.get_output(), comparison.get_old_bytes()});
  return changed;
}

Replacement judge_replacement(const Output& output, std::string_view old_bytes, const Compilation& compilation,
                              std::optional<std::string_view> previous_bytes) {
  return OutputComparison(output, std::string(old_bytes)).judge_replacement(compilation, previous_bytes);
}

}  // namespace fleetc
