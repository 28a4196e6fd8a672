#include "compiler/frontend/read_fleet.h"

#include "compiler/frontend/additions.h"
#include "compiler/frontend/assertions.h"
#include "compiler/frontend/loader.h"
#include "compiler/frontend/overrides.h"
#include "compiler/frontend/read_pools.h"
#include "compiler/frontend/resolver.h"
#include "compiler/model/drains.h"
#include "compiler/model/reservations.h"

namespace fleetc {

Fleet read_fleet(FileId entry, const TreeFactory& make_entry_tree, CompileContext& context) {
  FrontEnd front{context};
  Fleet fleet;
  Evaluator evaluator(front);
  Program program{.loaded = context.fleet_files, .make_entry_tree = make_entry_tree};
  load_program(entry, program, evaluator, front);

  Declarations declarations(evaluator, front);
  // Pools are named after every `read` has run, so the declarations from the first `read` onwards are deferred.
  std::vector<Record> deferred;
  const Evaluator::Sink add_declaration = [&](Syntax declaration, Trace iteration) {
    std::optional<Record> record = bind_declaration(declaration, iteration, evaluator, front);
    if (!record) return;
    if (deferred.empty() && record->kind->kind != Kind::Read) {
      declarations.add_record(std::move(*record));
    } else {
      deferred.push_back(std::move(*record));
    }
  };
  for (const Syntax statement : program.statements) evaluator.run_statement(statement, add_declaration);
  ImportedPoolMap imported_pools = declare_with_read_pools(deferred, declarations, front, fleet);
  apply_amends(declarations, imported_pools, front);
  declarations.apply_inheritance();
  apply_overrides(declarations, imported_pools, front);
  for (Record* pool : declarations.get_records(Kind::Pool)) merge_defaults(*pool, front);
  report_unknown_fields(imported_pools, front);

  Resolver resolver(declarations, front, fleet);
  resolver.resolve_hardware();
  resolver.resolve_supply();
  if (context.diagnostics.count_fatal_errors() == 0) apply_without(fleet, context.options.without, context);
  resolver.resolve_demand();
  check_assertions(resolver, evaluator);
  resolver.resolve_workflows();
  resolver.resolve_outputs();
  if (context.options.today) apply_reservation_dates(fleet, *context.options.today);
  return fleet;
}

}  // namespace fleetc
