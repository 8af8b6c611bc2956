// A graph as CUDA C++. Nothing of the user's text reaches the code: names and numbers are made
// anew.
#pragma once

#include <functional>
#include <string>

#include "graph/interval.hpp"

namespace rngcount {

// How the code spells a type. A boolean is a u32.
std::string_view cuda_type(Type type);

// One statement `T n<id> = ...;` for each node that `roots` need, for use in namespace
// rngcount after "graph/arithmetic.hpp". `leaf` gives the code of a leaf other than a constant.
// The bits of entry j of table k are read as `tables[k][j]`, and those of the j-th of the `passed`
// constants, which are sorted, as `constants[j]`.
std::string cuda_statements(const Graph& graph, std::span<const NodeId> roots,
                            const std::function<std::string(const Node&)>& leaf,
                            std::span<const NodeId> passed = {});

// The value of a node that is no input, from its operands. The host can compile it too. The values
// that nodes can have let it be faster.
using ValuesOf = std::function<const Interval&(NodeId)>;
std::string cuda_expression(const Graph& graph, NodeId id, const ValuesOf& values_of);

}  // namespace rngcount
