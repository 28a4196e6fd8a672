// Declares a fleet in C++, then prints its diagnostics, its fleet source and its outputs.
#include <fleetc/fleetc.h>

#include <format>
#include <iostream>

int main() try {
  fleetc::FleetBuilder builder;
  for (const int gpus : {1, 2, 4, 8}) {
    builder.add_pool(std::format("h100-{}gpu", gpus))
        .set("machine", "aws.p5.48xlarge")
        .set("slice", std::format("{}/8", gpus))
        .set("max", 16 / gpus)
        .set("tags", {{"team", "ml"}});
  }
  builder.add_override("h100-8gpu").set("max", 6).append("labels", {"release"});
  builder.add_assert("owned").set("require", fleetc::FleetExpression{"pool.tags.team != null"});
  builder.add_job("train").set("runs-on", "release").set("gpus", 8).set("parallel", 4);
  builder.add_emit("torchx").set("path", "resources.py").set("scheduler", "kubernetes");

  fleetc::Compilation compilation = builder.compile();
  const std::vector<fleetc::Output> outputs = fleetc::render_outputs(compilation);
  for (const fleetc::Diagnostic& diagnostic : compilation.diagnostics) {
    const fleetc::SourceFile& file = compilation.sources[diagnostic.span.file];
    std::cerr << file.get_path() << ':' << file.position(diagnostic.span.begin).line << ": " << diagnostic.message
              << '\n';
  }
  if (!compilation.ok()) return 1;

  std::cout << builder.to_text();
  for (const fleetc::Output& output : outputs) std::cout << output.path.filename().string() << ":\n" << output.bytes;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
