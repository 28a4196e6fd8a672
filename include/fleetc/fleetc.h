// The compiler as a library:
//
//   fleetc::Compilation compilation = fleetc::compile_text("pool gpu { max = 4 }\nemit json { path = fleet.json }");
//   std::vector<fleetc::Output> outputs = fleetc::render_outputs(compilation);
//   if (!compilation.ok()) { ... compilation.diagnostics ... }
#pragma once

#include "fleetc/builder.h"
#include "fleetc/capacity.h"
#include "fleetc/compile.h"
#include "fleetc/outputs.h"
#include "fleetc/routing.h"
