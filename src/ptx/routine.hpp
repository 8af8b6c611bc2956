// One sample's work as blocks of the graph's operators, with every call inlined. It is what PTX is
// read into, and what is then unrolled into one graph or written out as C++.
#pragma once

#include "graph/graph.hpp"
#include "graph/walk.hpp"

namespace rngcount::ptx {

// A register holds a boolean, or bits as a u32 or a u64. In an expression it is an Op::variable
// whose payload is its number. The first registers are the Slots. Each is 0 until it is assigned.
using Register = u32;
constexpr Register number_of(Slot slot) { return static_cast<Register>(slot); }

// A position in the stream is kept with this added, so that a state which was never set up, and so
// holds 0 or garbage, is told from the thread's own.
constexpr u64 stream_origin = u64{1} << 62;

struct Statement {
  enum class Kind : u8 {
    assign,  // target = a
    load,    // target = the `bytes` at offset a of `object`
    store,   // the `bytes` at offset a of `object` = b
    draw,    // target = the raw word at position a, and register `next` = a + 1; or else `fault`
    check,   // `fault` if a holds, with b as its index
    step,    // a loop begins a pass; `fault` if the sample has made too many
  };

  Kind kind = Kind::assign;
  Register target = 0;
  NodeId a = 0, b = 0;
  u32 object = 0, bytes = 0;
  u32 fault = 0;  // a position in Routine::faults
  Register next = 0;
  bool is_real = false;  // its instruction only moves bits, but names a real type or register

  bool has_target() const {
    return kind == Kind::assign || kind == Kind::load || kind == Kind::draw;
  }
  std::vector<NodeId> expressions() const {
    if (kind == Kind::step) return {};
    return has_target() ? std::vector{a} : std::vector{a, b};
  }
};

struct Block {
  std::vector<Statement> statements;
  std::optional<NodeId> condition;
  std::vector<u32> next;  // where it goes on: the first if the condition holds, and else the last

  // The head of a loop is followed by the loop's other blocks, up to but not including this one.
  // Only the edges from those to the head go backwards.
  u32 loop_end = 0;
  std::string place;  // in the source
};

// A table, a variable of the module, or a local array. Each has an address space of its own.
struct Object {
  std::string name;  // for messages
  std::string bytes;
  bool is_local = false;  // only these can be written to
  u64 element_size = 0;   // 0 if it is not known
};

struct Routine {
  Graph graph;  // its other leaves are Op::index, Op::thread and a library's Op::draw
  std::vector<Type> registers;
  std::vector<Block> blocks;  // The first is the entry, and the last is empty and ends the sample.
  std::vector<Object> objects;
  std::vector<Walk::FaultKind> faults;
  std::map<Slot, Type> results;  // the types of `where`, `key` and `value`, where it gives them
  std::map<std::string, u32> filled_variables;  // the object of each that a table fills, by symbol
  bool reads_grid = false;                      // it reads threadIdx or its kin

  u32 add_fault(std::string what, bool has_index = false);

  // Visits each node that an expression needs, once, after its operands.
  void for_each_node(NodeId root, const std::function<void(NodeId)>& visit) const;
  std::vector<Register> registers_in(NodeId root) const;
};

// A hash of all that the routine computes and reads.
u64 digest_of(const Routine& routine);

}  // namespace rngcount::ptx
