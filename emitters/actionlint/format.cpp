#include <fmt/format.h>

#include "compiler/checks/demand.h"
#include "compiler/frontend/resolver.h"
#include "emitters/actionlint/label_list.h"
#include "emitters/actionlint/writer.h"
#include "emitters/formats.h"
#include "support/text.h"

namespace fleetc {
namespace {

class ActionlintEmitter final : public Emitter {
 public:
  explicit ActionlintEmitter(std::vector<std::string> extra_patterns) : extra_patterns_(std::move(extra_patterns)) {}

  void plan_output(const Emit& emit, const Fleet& fleet, CompileContext& context) override {
    path_ = emit.path.value;
    labels_ = plan_label_list(fleet, emit, extra_patterns_, context);
  }

  void check_demands(const Emit& emit, const AuditedWorkflows& workflows, DemandChecker& demands,
                     CompileContext& context) const override {
    check_unlisted_labels(emit, labels_, workflows, demands.get_router(), context);
  }

  std::vector<Output> render_files(const Emit& emit, const Fleet& fleet, std::string_view header,
                                   CompileContext& context) const override {
    std::vector<Output> outputs;
    outputs.push_back({emit.path.value, render_actionlint(labels_, emit, fleet, header, context)});
    return outputs;
  }

  // Under `--out`, the settings are copied from the config at `path_`, so they replace those of `file` too.
  std::optional<OutputContent> read_content(const Output& output, FileId file, Context& context) const override {
    return read_actionlint_content(file, output.path != path_, context);
  }

  EmitSummary get_summary(const Fleet& /*fleet*/) const override {
    EmitSummary summary;
    for (const std::string& pattern : extra_patterns_) summary.settings.push_back("also " + pattern);
    return summary;
  }

 private:
  std::vector<std::string> extra_patterns_;
  Path path_;
  LabelList labels_;
};

// actionlint reads `actionlint.yaml` or `actionlint.yml`, but never both.
void check_other_extension(const Emit& emit, Resolver& resolver) {
  FrontEnd& front_end = resolver.get_front_end();
  const Path& path = emit.path.value;
  if (path.filename() != "actionlint.yaml" && path.filename() != "actionlint.yml") return;
  const Path alternate_path = Path(path).replace_extension(path.extension() == ".yml" ? ".yaml" : ".yml");
  const FileSystem& files = front_end.context.project.get_files();
  const FileKind kind = files.get_kind(alternate_path);
  const bool is_alias = kind == FileKind::Link && files.read_link(alternate_path) == path.filename();
  if (!resolver.is_output(alternate_path) && (kind == FileKind::Missing || is_alias)) return;
  const std::string display_path = front_end.context.project.format_path(path);
  front_end
      .report_diagnostic(Code::Duplicate, emit.path.location, display_path,
                         fmt::format("{} would coexist with `{}`, and actionlint reads only one of them",
                                     quote_code(display_path), alternate_path.filename().string()))
      .set_help(fmt::format("emit to {}, or delete that file",
                            quote_code(front_end.context.project.format_path(alternate_path))));
}

void resolve_actionlint_emit(const Record& record, Resolver& resolver) {
  const Emit* emit = resolver.add_emit(record, std::make_shared<ActionlintEmitter>(record.get_texts("also")));
  if (emit != nullptr) check_other_extension(*emit, resolver);
}

}  // namespace

Format add_actionlint_emitter(Format format) {
  format.emit = {{"Keeps the labels of an actionlint config",
                  {make_list({"also", Type::Glob, "Entries to list besides the labels. No check depends on them"})},
                  resolve_actionlint_emit}};
  return format;
}

}  // namespace fleetc
