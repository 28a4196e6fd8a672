#include "compiler/frontend/resolver.h"
#include "emitters/formats.h"
#include "emitters/json/content.h"
#include "emitters/json/writer.h"

namespace fleetc {
namespace {

class JsonEmitter final : public Emitter {
 public:
  std::vector<Output> render_files(const Emit& emit, const Fleet& fleet, std::string_view header,
                                   CompileContext& context) const override {
    std::vector<Output> outputs;
    outputs.push_back({emit.path.value, write_fleet_json(fleet, context.build_config, emit, header, context.budget)});
    return outputs;
  }

  std::optional<OutputContent> read_content(const Output& /*output*/, FileId file, Context& context) const override {
    return read_json_content(file, context);
  }
};

void resolve_json_emit(const Record& record, Resolver& resolver) {
  resolver.add_emit(record, std::make_shared<JsonEmitter>());
}

}  // namespace

Format add_json_emitter(Format format) {
  format.emit = {{"Writes the resolved fleet for other tools", {}, resolve_json_emit}};
  return format;
}

}  // namespace fleetc
