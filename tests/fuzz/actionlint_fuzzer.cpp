// Splicing either fails, or writes exactly the fleet's labels, preserves other comments, and is idempotent.
#include <algorithm>
#include <cstdint>
#include <cstdlib>

#include "importers/actionlint/reader.h"
#include "tests/support/actionlint.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {  // NOLINT(*-identifier-naming)
  using namespace fleetc;
  const std::string before(data, data + size);
  const LabelList labels{{{"gpu", "eight GPUs"}, {"on", ""}, {"b\\[1]", "x\n- y"}, {"a=b", "#"}}};
  const std::optional<std::string> after = render_config_with_labels(before, labels);
  if (!after) return 0;
  if (render_config_with_labels(*after, labels) != after) std::abort();

  Context context;
  const auto old_config = read_actionlint_config(context.sources.add_file("before", before), context);
  const auto new_config = read_actionlint_config(context.sources.add_file("after", *after), context);
  if (!new_config || !new_config->header) std::abort();
  const auto has_label = [&](const YamlNode* item) {
    return std::ranges::contains(labels.entries, item->get_text(), &LabelList::Entry::pattern);
  };
  const auto has_item = [&](const LabelList::Entry& label) {
    return std::ranges::contains(new_config->patterns, label.pattern, &YamlNode::get_text);
  };
  if (!std::ranges::all_of(new_config->patterns, has_label) || !std::ranges::all_of(labels.entries, has_item)) {
    std::abort();
  }
  if (!old_config) return 0;  // The old text had a merge conflict.
  const std::vector<YamlComment> new_comments = new_config->document.scan_comments();
  for (const YamlComment& comment : old_config->document.scan_comments()) {
    const bool is_owned = std::ranges::contains(old_config->comments, comment.span, &YamlComment::span) ||
                          (old_config->header && old_config->header->span == comment.span);
    if (!is_owned && !std::ranges::contains(new_comments, comment.text, &YamlComment::text)) std::abort();
  }
  return 0;
}
