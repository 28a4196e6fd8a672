#include "compiler/model/reservations.h"

namespace fleetc {

void apply_reservation_dates(Fleet& fleet, Date date) {
  for (Pool& pool : fleet.pools) {
    pool.is_outside_reservation =
        (pool.starts && date < pool.starts->value) || (pool.expires && date > pool.expires->value);
  }
  for (RunnerClass& runners : fleet.classes)
    runners.is_outside_reservation = fleet.pools[runners.pool].is_outside_reservation;
}

std::string describe_reservation(const Pool& pool) {
  return "reserved only" + (pool.starts ? " from " + to_string(pool.starts->value) : "") +
         (pool.expires ? " until " + to_string(pool.expires->value) : "");
}

}  // namespace fleetc
