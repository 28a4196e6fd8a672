// Tests an InferenceMAX repository's master configs, launch scripts and cluster labels against the fleet.
#pragma once

#include "compiler/plugin/format.h"

namespace fleetc {

FormatDeclaration make_config_audit_declaration();

}  // namespace fleetc
