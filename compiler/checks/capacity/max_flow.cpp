#include <boost/graph/compressed_sparse_row_graph.hpp>
#include <boost/graph/push_relabel_max_flow.hpp>

#include <numeric>
#include <vector>

#include "compiler/checks/capacity/assignment.h"

namespace fleetc {

void maximize_flow(std::span<FlowEdge> arcs, std::uint32_t vertex_count) {
  using Graph = boost::compressed_sparse_row_graph<boost::directedS>;
  using Edge = Graph::edge_descriptor;

  // The graph requires edges sorted by source vertex, and push-relabel a zero-capacity reverse edge for each arc.
  std::vector<std::size_t> next_edge(vertex_count + 1);
  for (const FlowEdge& arc : arcs) {
    ++next_edge[arc.from + 1];
    ++next_edge[arc.to + 1];
  }
  std::partial_sum(next_edge.begin(), next_edge.end(), next_edge.begin());
  std::vector<std::pair<std::size_t, std::size_t>> endpoints(2 * arcs.size());
  std::vector<Count> capacities(endpoints.size());
  std::vector<Edge> reverse_edges(endpoints.size());
  std::vector<std::size_t> edge_of_arc;
  edge_of_arc.reserve(arcs.size());
  for (const FlowEdge& arc : arcs) {
    const std::size_t edge = edge_of_arc.emplace_back(next_edge[arc.from]++);
    const std::size_t reverse_edge = next_edge[arc.to]++;
    endpoints[edge] = {arc.from, arc.to};
    endpoints[reverse_edge] = {arc.to, arc.from};
    reverse_edges[edge] = Edge(arc.to, reverse_edge);
    reverse_edges[reverse_edge] = Edge(arc.from, edge);
    capacities[edge] = arc.capacity;
  }

  Graph graph(boost::edges_are_sorted, endpoints.begin(), endpoints.end(), std::size_t{vertex_count});
  std::vector<Count> residuals(endpoints.size());
  const auto make_edge_map = [&graph](auto& values) {
    return boost::make_iterator_property_map(values.begin(), boost::get(boost::edge_index, graph));
  };
  boost::push_relabel_max_flow(graph, flow_source, flow_sink, make_edge_map(capacities), make_edge_map(residuals),
                               make_edge_map(reverse_edges), boost::get(boost::vertex_index, graph));
  for (std::size_t i = 0; i < arcs.size(); ++i) arcs[i].flow = arcs[i].capacity - residuals[edge_of_arc[i]];
}

}  // namespace fleetc
