# The layers, from the bottom up. A layer includes only the layers after its name, and the layers that those include.
# HEADERS are the files in include/fleetc that belong to the layer.
# tests/e2e/test_layout.py enforces this table, because all targets share one include path.
fleetc_add_layer(support HEADERS checkouts.h codes.h context.h diagnostics.h file_system.h id.h limits.h project.h
  quantities.h references.h source.h)
fleetc_add_layer(grammar support HEADERS hostlist.h)
fleetc_add_layer(stdlib support)
fleetc_add_layer(compiler/model grammar stdlib HEADERS build_config.h fleet.h nodes.h workflows.h)
fleetc_add_layer(compiler/capacity compiler/model HEADERS capacity.h)
fleetc_add_layer(compiler/routing compiler/capacity HEADERS routing.h)
fleetc_add_layer(compiler/plugin compiler/routing HEADERS compile_context.h field_descriptor.h field_spec.h
  field_tables.h)
fleetc_add_layer(compiler/frontend compiler/plugin)
fleetc_add_layer(compiler/checks compiler/plugin)
fleetc_add_layer(compiler/workflows compiler/checks)
fleetc_add_layer(compiler/output compiler/plugin HEADERS compilation.h outputs.h)
fleetc_add_layer(compiler/driver compiler/frontend compiler/workflows compiler/output)
fleetc_add_layer(compiler/analysis compiler/driver)
fleetc_add_layer(importers compiler/frontend compiler/checks)
fleetc_add_layer(emitters importers compiler/output)
fleetc_add_layer(api compiler/analysis emitters HEADERS builder.h compile.h fleetc.h)
# The layers up to here form the installed library.
set(library_layers ${layer_targets})
set(layer_targets)

fleetc_add_layer(report api)
fleetc_add_layer(platform api)
fleetc_add_layer(lsp report platform)
fleetc_add_layer(cli lsp)
set(program_layers ${layer_targets})
