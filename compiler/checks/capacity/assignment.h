// An incremental assignment of job copies to runner classes. After the capacity of a class is reduced, only its evicted
// copies are reassigned, by a maximum flow on the nearby part of the graph.
#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "fleetc/limits.h"
#include "fleetc/quantities.h"

namespace fleetc {

// Jobs and classes are numbered from 0 in the order in which they are added.
class Assignment {
 public:
  explicit Assignment(Budget& budget) : budget_(budget) {}

  // Reserves `edge_count` job-to-class edges and charges them to the work budget. Call it before `add_job`.
  void reserve_edges(std::size_t edge_count);
  std::uint32_t add_class(Count capacity);
  void add_job(Count copies, std::span<const std::uint32_t> classes);

  Count get_capacity(std::uint32_t runners) const { return classes_[runners].capacity; }
  Count get_usage(std::uint32_t runners) const { return classes_[runners].used; }
  Count count_unassigned() const { return unassigned_count_; }
  // Evicts the copies that exceed `capacity`.
  void set_capacity(std::uint32_t runners, Count capacity);
  // Returns the classes whose usage may have changed since the last call, possibly with duplicates.
  std::vector<std::uint32_t> take_changed_classes() { return std::exchange(changed_, {}); }

  // Assigns as many copies as possible, and returns whether all are assigned. The usage of no class decreases.
  bool assign_all();

  // Jobs that together need more runners than all their matching classes have.
  struct Bottleneck {
    std::vector<std::uint32_t> jobs;
    std::vector<std::uint32_t> classes;
    Count needed = 0;
    Count available = 0;
  };
  // Call after `assign_all` has returned false. The result has as few jobs as a bounded search can find.
  Bottleneck find_bottleneck();

 private:
  struct Edge {
    std::uint32_t job;
    std::uint32_t runners;
    Count copies = 0;
  };
  struct JobState {
    Count copies;
    Count unassigned;
    std::uint32_t first_edge;
    std::uint32_t last_edge;
    std::uint32_t last_evicted = 0;  // The offset of the job's edge that most recently lost copies.
    std::uint32_t vertex = 0;        // In the region being explored; 0 outside it.
  };
  struct ClassState {
    Count capacity;
    Count used = 0;
    std::vector<std::uint32_t> edges = {};  // Every edge that has had copies assigned.
    std::uint32_t vertex = 0;
  };
  // The jobs and classes that unassigned copies can reach by displacing other copies.
  struct Region {
    std::vector<std::uint32_t> jobs;
    std::vector<std::uint32_t> classes;
    Count spare = 0;
    bool complete = true;
  };

  std::span<Edge> get_edges(std::uint32_t job) {
    return std::span(edges_).subspan(jobs_[job].first_edge, jobs_[job].last_edge - jobs_[job].first_edge);
  }
  void assign_copies(Edge& edge, Count copies);
  void assign_directly(std::uint32_t job);
  Region explore_region(std::span<const std::uint32_t> from, Count spare_target);
  void augment_flow(const Region& region);
  void clear_region(const Region& region);
  Bottleneck measure_bottleneck(std::vector<std::uint32_t> jobs);
  void minimize_bottleneck(std::vector<std::uint32_t>& jobs);
  void try_all_subsets(std::span<const std::uint32_t> jobs, Bottleneck& best);

  Budget& budget_;
  std::vector<Edge> edges_;
  std::vector<bool> listed_;  // Per edge: whether it is in `ClassState::edges`.
  std::vector<JobState> jobs_;
  std::vector<ClassState> classes_;
  std::vector<std::uint32_t> pending_;  // A superset of the jobs with unassigned copies.
  std::vector<std::uint32_t> changed_;
  Count unassigned_count_ = 0;
};

// Computes a maximum flow with Boost.Graph, whose headers only max_flow.cpp includes.

struct FlowEdge {
  std::uint32_t from = 0;
  std::uint32_t to = 0;
  Count capacity = 0;
  Count flow = 0;
};

inline constexpr std::uint32_t flow_source = 0;
inline constexpr std::uint32_t flow_sink = 1;

// Sets `flow` in each of `arcs`. The total capacity out of `flow_source` must fit in a Count.
void maximize_flow(std::span<FlowEdge> arcs, std::uint32_t vertex_count);

}  // namespace fleetc
