// Times the library on one fleet, in process. Prints the median compile and render times in milliseconds, and the
// output size in bytes.
#include <fleetc/fleetc.h>
#include <fmt/format.h>

#include <algorithm>
#include <chrono>

int main(int argc, char** argv) try {
  using Clock = std::chrono::steady_clock;
  using Milliseconds = std::chrono::duration<double, std::milli>;
  if (argc != 2) throw std::runtime_error("usage: library_bench FILE");
  std::vector<double> compile_times;
  std::vector<double> render_times;
  std::size_t bytes = 0;
  for (const auto deadline = Clock::now() + std::chrono::milliseconds(300);
       compile_times.size() < 3 || Clock::now() < deadline;) {
    const auto start = Clock::now();
    fleetc::Compilation compilation = fleetc::compile_file(argv[1]);
    const auto compiled = Clock::now();
    const std::vector<fleetc::Output> outputs = fleetc::render_outputs(compilation);
    render_times.push_back(Milliseconds(Clock::now() - compiled).count());
    compile_times.push_back(Milliseconds(compiled - start).count());
    bytes = 0;
    for (const fleetc::Output& output : outputs) bytes += output.bytes.size();
  }
  std::ranges::sort(compile_times);
  std::ranges::sort(render_times);
  fmt::print("{} {} {}\n", compile_times[compile_times.size() / 2], render_times[render_times.size() / 2], bytes);
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 2;
}
