#include "compiler/checks/capacity/assignment.h"

#include <algorithm>
#include <limits>

namespace fleetc {
namespace {

// The number of edge traversals that cost one unit of work.
constexpr std::size_t edges_per_step = 4;

}  // namespace

void Assignment::reserve_edges(std::size_t edge_count) {
  budget_.consume_work(edge_count * sizeof(Edge) / cost::bytes_per_unit);
  edges_.reserve(edge_count);
}

std::uint32_t Assignment::add_class(Count capacity) {
  classes_.push_back({capacity});
  return static_cast<std::uint32_t>(classes_.size() - 1);
}

void Assignment::add_job(Count copies, std::span<const std::uint32_t> classes) {
  const auto job = static_cast<std::uint32_t>(jobs_.size());
  const auto first_edge = static_cast<std::uint32_t>(edges_.size());
  for (const std::uint32_t runners : classes) edges_.push_back({job, runners});
  listed_.resize(edges_.size());
  jobs_.push_back({copies, copies, first_edge, static_cast<std::uint32_t>(edges_.size())});
  pending_.push_back(job);
  unassigned_count_ = add_checked(unassigned_count_, copies);
}

// A negative `copies` unassigns.
void Assignment::assign_copies(Edge& edge, Count copies) {
  const auto index = static_cast<std::uint32_t>(&edge - edges_.data());
  if (copies == 0) return;
  changed_.push_back(edge.runners);
  if (copies > 0 && !listed_[index]) {
    listed_[index] = true;
    classes_[edge.runners].edges.push_back(index);
  }
  edge.copies += copies;
  classes_[edge.runners].used += copies;
  jobs_[edge.job].unassigned -= copies;
  unassigned_count_ -= copies;
}

void Assignment::set_capacity(std::uint32_t runners, Count capacity) {
  ClassState& state = classes_[runners];
  state.capacity = capacity;
  while (state.used > capacity) {
    Edge& edge = edges_[state.edges.back()];
    if (edge.copies > 0 && jobs_[edge.job].unassigned == 0) pending_.push_back(edge.job);
    if (edge.copies > 0) jobs_[edge.job].last_evicted = state.edges.back() - jobs_[edge.job].first_edge;
    assign_copies(edge, -std::min(edge.copies, state.used - capacity));
    if (edge.copies > 0) break;
    listed_[state.edges.back()] = false;
    state.edges.pop_back();
  }
}

// Searches for spare runners outwards from the class that last evicted `job`. When outages are evaluated in sequence,
// the class of the previous outage is empty and nearby, so a job with many classes need not scan them all.
void Assignment::assign_directly(std::uint32_t job) {
  const std::span<Edge> edges = get_edges(job);
  const auto assign_spare = [&](Edge& edge) {
    budget_.consume_work(cost::step);
    assign_copies(edge, std::min(jobs_[job].unassigned, classes_[edge.runners].capacity - classes_[edge.runners].used));
  };
  std::size_t before = jobs_[job].last_evicted;
  for (std::size_t after = before; jobs_[job].unassigned > 0 && (before > 0 || after < edges.size());) {
    if (after < edges.size()) assign_spare(edges[after++]);
    if (before > 0) assign_spare(edges[--before]);
  }
}

bool Assignment::assign_all() {
  for (const std::uint32_t job : pending_) assign_directly(job);
  // The region first covers just enough spare runners, then four times as many, and finally all of them.
  for (const Count margin : {Count{1}, Count{4}, Count{0}}) {
    std::erase_if(pending_, [this](std::uint32_t job) { return jobs_[job].unassigned == 0; });
    if (unassigned_count_ == 0) break;
    const Region region = explore_region(
        pending_, margin == 0 ? std::numeric_limits<Count>::max() : multiply_checked(unassigned_count_, margin));
    if (region.spare > 0) augment_flow(region);
    clear_region(region);
    if (region.complete) break;
  }
  std::erase_if(pending_, [this](std::uint32_t job) { return jobs_[job].unassigned == 0; });
  return unassigned_count_ == 0;
}

Assignment::Region Assignment::explore_region(std::span<const std::uint32_t> from, Count spare_target) {
  Region region;
  std::uint32_t next_vertex = flow_sink + 1;
  const auto visit_job = [&](std::uint32_t job) {
    if (jobs_[job].vertex != 0) return;
    jobs_[job].vertex = next_vertex++;
    region.jobs.push_back(job);
  };
  for (const std::uint32_t job : from) visit_job(job);
  for (std::size_t next = 0; next < region.jobs.size(); ++next) {
    if (region.spare >= spare_target) {
      region.complete = false;
      for (const std::uint32_t unexplored : std::span(region.jobs).subspan(next)) jobs_[unexplored].vertex = 0;
      region.jobs.resize(next);
      break;
    }
    budget_.consume_work(cost::step + get_edges(region.jobs[next]).size() / edges_per_step);
    for (const Edge& edge : get_edges(region.jobs[next])) {
      ClassState& runners = classes_[edge.runners];
      if (runners.vertex != 0) continue;
      runners.vertex = next_vertex++;
      region.classes.push_back(edge.runners);
      region.spare += std::min({runners.capacity - runners.used, unassigned_count_, spare_target - region.spare});
      for (const std::uint32_t other : runners.edges) {
        if (edges_[other].copies > 0) visit_job(edges_[other].job);
      }
    }
  }
  return region;
}

void Assignment::augment_flow(const Region& region) {
  std::vector<FlowEdge> arcs;
  std::vector<std::pair<Edge*, Count>> moves;  // For the first arcs: the edge, and the sign of a flow on it.
  std::uint32_t vertex_count = flow_sink + 1;
  for (const std::uint32_t job : region.jobs) {
    vertex_count = std::max(vertex_count, jobs_[job].vertex + 1);
    for (Edge& edge : get_edges(job)) {
      const ClassState& runners = classes_[edge.runners];
      if (runners.capacity == 0) continue;
      arcs.push_back({jobs_[job].vertex, runners.vertex, unassigned_count_});
      moves.emplace_back(&edge, 1);
      if (edge.copies == 0) continue;
      arcs.push_back({runners.vertex, jobs_[job].vertex, edge.copies});
      moves.emplace_back(&edge, -1);
    }
    budget_.consume_work(get_edges(job).size() * cost::match + cost::match);
  }
  for (const std::uint32_t job : region.jobs) {
    if (jobs_[job].unassigned > 0) arcs.push_back({flow_source, jobs_[job].vertex, jobs_[job].unassigned});
  }
  for (const std::uint32_t index : region.classes) {
    const ClassState& runners = classes_[index];
    vertex_count = std::max(vertex_count, runners.vertex + 1);
    if (runners.used < runners.capacity)
      arcs.push_back({runners.vertex, flow_sink, std::min(runners.capacity - runners.used, unassigned_count_)});
  }
  maximize_flow(arcs, vertex_count);
  for (std::size_t i = 0; i < moves.size(); ++i) assign_copies(*moves[i].first, moves[i].second * arcs[i].flow);
}

void Assignment::clear_region(const Region& region) {
  for (const std::uint32_t job : region.jobs) jobs_[job].vertex = 0;
  for (const std::uint32_t runners : region.classes) classes_[runners].vertex = 0;
}

}  // namespace fleetc
