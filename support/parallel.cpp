#include "support/parallel.h"

#include <algorithm>
#include <atomic>
#include <future>
#include <thread>
#include <vector>

namespace fleetc {

void for_each_in_parallel(std::size_t count, Context& context,
                          const std::function<void(std::size_t index, Diagnostics&, Budget&)>& task) {
  constexpr std::size_t max_threads = 8;
  const std::size_t threads = std::min({count, max_threads, std::size_t{std::thread::hardware_concurrency()}});
  std::vector<Diagnostics> diagnostics(count);
  std::atomic<std::size_t> next = 0;
  const auto run_worker = [&] {
    Budget budget = context.budget;
    for (std::size_t index = next++; index < count; index = next++) task(index, diagnostics[index], budget);
    return context.budget.get_remaining_work() - budget.get_remaining_work();
  };
  // This thread only waits. If it worked too, a new thread could queue behind it on its core for some milliseconds.
  const std::launch launch = threads > 1 ? std::launch::async : std::launch::deferred;
  std::vector<std::future<std::size_t>> workers;
  while (workers.size() < std::max<std::size_t>(threads, 1)) workers.push_back(std::async(launch, run_worker));
  std::size_t consumed_work = 0;
  for (std::future<std::size_t>& worker : workers) consumed_work += worker.get();
  for (Diagnostics& found : diagnostics) context.diagnostics.merge_from(std::move(found));
  context.budget.consume_work(consumed_work);
}

}  // namespace fleetc
