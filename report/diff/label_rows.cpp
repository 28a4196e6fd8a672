
#include <algorithm>

#include "report/diff/formatter.h"
#include "support/text.h"

namespace fleetc {
namespace {

// One label's counts, such as "4 -> 2", with `?` for an unknown value.
struct LabelRow {
  DiffLine::Sign sign = DiffLine::Sign::Other;
  std::string name;
  RichText runners;  // This and `gpus` are empty if neither side has a value.
  RichText gpus;
  RichText remark;
};

// The sizes of a label's pools, shown if they have no total.
struct PoolSizes {
  explicit PoolSizes(const LabelSupply& supply) {
    if (supply.runners.value_or(0) > 0) known.push_back(format_number(supply.runners));
    for (const std::optional<Count>& part : supply.pool_sizes) {
      if (part) known.push_back(format_number(part));
    }
    unknown = std::ranges::count(supply.pool_sizes, std::optional<Count>());
  }

  std::string format_known_sizes() const { return known.empty() ? "0" : format_list(known); }

  std::vector<std::string> known;
  Count unknown = 0;
};

void add_pool_remarks(const LabelSupply& before, const LabelSupply& after, std::vector<RichText>& remarks) {
  if (before.pool_sizes.size() <= 1 && after.pool_sizes.size() <= 1) return;
  const PoolSizes old_sizes(before);
  const PoolSizes new_sizes(after);
  const bool has_unknown = old_sizes.unknown + new_sizes.unknown > 0;
  if (has_unknown) {
    const bool is_one = old_sizes.unknown == 1 && new_sizes.unknown == 1;
    remarks.push_back(
        compose_text("{} {} with no known max",
                     format_difference(format_number(old_sizes.unknown), format_number(new_sizes.unknown)),
                     is_one ? "pool" : "pools"));
  }
  if (old_sizes.known.empty() && new_sizes.known.empty()) return;
  remarks.push_back((has_unknown ? "runners of the other pools: " : "by pool: ") +
                    format_difference(old_sizes.format_known_sizes(), new_sizes.format_known_sizes()));
}

RichText format_label_remark(const Change<LabelSupply>& label, const LabelSupply& before, const LabelSupply& after,
                             const DiffFormatter& formatter) {
  std::vector<RichText> remarks;
  if (!label.before || !label.after) {
    remarks.push_back(
        compose_text("{}{}", label.after ? "new" : "removed", before.external || after.external ? ", external" : ""));
  } else if (!formatter.report.before.resolved) {
    if (after.external) remarks.emplace_back("external");
  } else if (before.external != after.external) {
    remarks.emplace_back(after.external ? "now external" : "no longer external");
  }
  if (label.after && after.runners == 0 && !after.external) remarks.emplace_back("none in service");
  if (after.shares_quota) remarks.emplace_back("its pools share a quota");
  add_pool_remarks(before, after, remarks);
  return join_text(remarks, "; ");
}

// The name is not escaped yet, so that equal rows can be merged.
LabelRow make_label_row(const Change<LabelSupply>& label, const DiffFormatter& formatter) {
  const LabelSupply before = label.before.value_or(LabelSupply{0, 0});
  const LabelSupply after = label.after.value_or(LabelSupply{0, 0});
  LabelRow row{get_change_sign(label), label.name, {}, {}, format_label_remark(label, before, after, formatter)};
  const bool has_count = (label.before && before.runners) || (label.after && after.runners);
  // If neither side has a count, the remark is more informative than a `?`.
  const bool is_remark_sufficient = before.external || after.external ||
                                    (!before.runners && !after.runners && !row.remark.empty() && !after.shares_quota);
  if (has_count || !is_remark_sufficient)
    row.runners = format_difference(format_number(before.runners), format_number(after.runners));
  if (before.gpus.value_or(0) != 0 || after.gpus.value_or(0) != 0)
    row.gpus = format_difference(format_number(before.gpus), format_number(after.gpus));
  if (row.sign == DiffLine::Sign::Other && before.runners != after.runners) {
    if (after.runners == 0) row.sign = DiffLine::Sign::Loss;
    if (before.runners && after.runners)
      row.sign = after.runners > before.runners ? DiffLine::Sign::Gain : DiffLine::Sign::Loss;
  }
  return row;
}

RichText summarize_label(const LabelRow& row) {
  std::vector<RichText> parts;
  if (!row.runners.empty()) parts.push_back(row.runners + (row.runners == format_number(1) ? " runner" : " runners"));
  if (!row.gpus.empty()) parts.push_back(row.gpus + (row.gpus == format_number(1) ? " GPU" : " GPUs"));
  if (parts.empty()) return row.remark;
  return join_text(parts, ", ") + (row.remark.empty() ? "" : " (" + row.remark + ")");
}

}  // namespace

ChangeList build_label_list(const DiffFormatter& formatter) {
  std::vector<LabelRow> single;
  single.reserve(formatter.report.diff.labels.size());
  for (const Change<LabelSupply>& label : formatter.report.diff.labels)
    single.push_back(make_label_row(label, formatter));
  auto groups = formatter.group_by_key(
      single, [](const LabelRow& row) { return std::tuple(row.sign, row.runners, row.gpus, row.remark); });
  std::ranges::stable_partition(groups, [](const auto& group) { return group.front()->sign == DiffLine::Sign::Loss; });
  ChangeList list{
      .title = "Labels",
      .table = TableBlock{"", {{"Label"}, {"Runners", Align::Right, true}, {"GPUs", Align::Right}, {"Note"}}}};
  for (const auto& group : groups) {
    const LabelRow& row = *group.front();
    const RichText names = formatter.format_change_names(group);
    list.lines.push_back({row.sign, names + ": " + summarize_label(row)});
    list.table->rows.push_back(
        {{names}, {row.runners}, {row.gpus}, {row.remark, {}, row.sign == DiffLine::Sign::Loss}});
  }
  if (std::ranges::any_of(formatter.report.diff.labels, [](const auto& label) { return !label.after; }))
    list.reminder = "Open branches may still ask for a removed label. Their jobs would wait 24 hours and then fail.";
  return list;
}

}  // namespace fleetc
