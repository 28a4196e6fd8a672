// Compiles a fleet from a string, then prints its diagnostics, its pools and its outputs.
#include <fleetc/fleetc.h>

#include <iostream>

int main() try {
  fleetc::Compilation compilation = fleetc::compile_text(R"(
    pool h100 { machine = aws.p5.48xlarge, nodes = h100-aws_[0-2] }
    drain h100-aws_1 { reason = "new cables" }
    job train { runs-on = h100, gpus = 8, parallel = 2 }
    emit inferencemax { path = runners.yaml }
  )");
  const std::vector<fleetc::Output> outputs = fleetc::render_outputs(compilation);

  for (const fleetc::Diagnostic& diagnostic : compilation.diagnostics) {
    const fleetc::Position at = compilation.sources[diagnostic.span.file].position(diagnostic.span.begin);
    std::cerr << at.line << ':' << at.column << ' ' << info(diagnostic.code).name << ": " << diagnostic.message << '\n';
  }
  if (!compilation.ok()) return 1;

  for (const fleetc::Pool& pool : compilation.fleet.pools) {
    std::cout << pool.name << ": " << describe(compilation.fleet, pool) << '\n';
  }
  for (const fleetc::Output& output : outputs) std::cout << output.path.filename().string() << ":\n" << output.bytes;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
