// The instructions that branch, call and stop, and those that one thread cannot model.
#include <fmt/format.h>

#include "ptx/frame.hpp"
#include "support/ascii.hpp"
#include "support/printable.hpp"
#include "support/symbols.hpp"

namespace rngcount::ptx {
namespace {

constexpr int deepest_call = 256;

// How deep a function is inlined into itself. One that calls itself in several places multiplies
// at each level, and so gets fewer.
int recursion_limit(const Function& function, int deepest_recursion) {
  constexpr i64 most_copies = 256;
  const auto places = std::ranges::count_if(function.body, [&](const Instruction& each) {
    return each.opcode() == "call" &&
           std::ranges::count(each.operands, function.name, &Operand::name) != 0;
  });
  int levels = 1;
  for (i64 copies = places; copies <= most_copies && levels < deepest_recursion; copies *= places)
    ++levels;
  return levels;
}

void refuse_cooperation(const Frame& at) {
  const std::string_view opcode = at.instruction->opcode();
  const auto refuse = [&](std::string_view kind, std::string_view remedy) {
    at.refuse(fmt::format("{} ({})", kind, printable(at.instruction->spelling())), remedy);
  };
  constexpr std::string_view alone = "ask about what one thread computes before it";
  if (is_one_of(opcode, names("atom", "red"))) refuse("an atomic operation", alone);
  if (is_one_of(opcode, names("shfl", "vote", "match", "redux", "activemask", "elect", "mma",
                              "wmma", "wgmma", "ldmatrix")) ||
      at.instruction->has("warp"))
    refuse("a warp operation", alone);
  if (is_one_of(opcode, names("bar", "barrier", "mbarrier", "membar", "fence")))
    refuse("a barrier", alone);
  if (at.instruction->has("shared"))
    refuse("shared memory", "keep the data in a local array or a --table");
}

class Inliner {
 public:
  explicit Inliner(Frame& frame)
      : at_(frame), builder_(frame.builder), after_(builder_.new_block()) {}

  void run() {
    const std::vector<Instruction>& body = at_.function.body;
    for (std::size_t k = 0; k < body.size(); ++k) {
      at_.start(k);
      if (body[k].is_labelled) builder_.jump(block_at(k), block_at(k));
      if (std::string& place = builder_.routine.blocks[builder_.block].place; place.empty())
        place = at_.place();
      if (!body[k].guard) {
        translate_instruction();
        continue;
      }
      const u32 skipped = builder_.new_block();
      builder_.branch(!at_.read(*body[k].guard, truth), skipped, builder_.new_block());
      translate_instruction();
      builder_.jump(skipped, skipped);
    }
    builder_.jump(after_, after_);
  }

 private:
  u32 block_at(std::size_t position) {
    if (position == at_.function.body.size()) return after_;
    const auto [known, is_new] = blocks_.try_emplace(position);
    if (is_new) known->second = builder_.new_block();
    return known->second;
  }

  u32 block_of(const Operand& label) {
    if (label.kind != Operand::Kind::label) at_.refuse_unknown();
    return block_at(label.number);
  }

  void leave(u32 target) { builder_.jump(target, builder_.new_block()); }

  void fail(std::string_view what) {
    builder_.check(builder_.constant(true), fmt::format("{} {}", at_.place(), what));
    leave(Builder::last_block);
  }

  void translate_instruction() {
    refuse_cooperation(at_);
    constexpr std::array kinds{translate_mark,       translate_packed,     translate_move,
                               translate_comparison, translate_conversion, translate_real,
                               translate_integer,    translate_bit_field};
    if (!translate_flow() && std::ranges::none_of(kinds, [&](auto kind) { return kind(at_); }))
      at_.refuse_unknown();
    at_.finish();
  }

  bool translate_flow() {
    at_.has("uni");
    if (at_.is("bra")) {
      leave(block_of(at_.operand(0)));
    } else if (at_.is("brx") && at_.has("idx")) {
      const Term index = at_.read(0, {});
      for (u32 k = 0; const Operand& target : at_.operand(1).items)
        builder_.branch(equal(index, k++), block_of(target), builder_.new_block());
      fail("branches to no case of its switch");
    } else if (at_.is("ret") ||
               (at_.is("exit") && at_.caller == nullptr && builder_.routine.results.empty())) {
      leave(after_);
    } else if (at_.is("trap") || at_.is("brkpt") || at_.is("exit")) {
      fail(at_.is("exit") ? "ends the thread" : "traps");
    } else if (at_.is("call")) {
      call();
    } else if (at_.is("rngcount") && at_.has("unanswered")) {
      builder_.check(builder_.constant(true),
                     "the question returns before its last expression; write its answer there");
    } else if (at_.is("rngcount") && at_.has("end")) {
      leave(Builder::last_block);
    } else {
      return false;
    }
    return true;
  }

  void call() {
    const std::size_t first = at_.operand(0).kind == Operand::Kind::list ? 1 : 0;
    const Operand& target = at_.operand(first);
    if (target.kind != Operand::Kind::name)
      at_.refuse("a call through a pointer or of a virtual function", "call the function itself");
    if (target.name == "__assertfail")
      return fail("fails its assert; mend that, or give --nvcc-flags -DNDEBUG");
    // What it would print has no bearing on the answer.
    if (target.name == "vprintf") return;
    const auto found = builder_.module.functions.find(target.name);
    if (found == builder_.module.functions.end() || !found->second.has_body) {
      at_.refuse(
          fmt::format("a call of {}, whose code is not here", printable(demangled(target.name))),
          "--include the file that defines it, or do without it");
    }
    const Function& callee = found->second;
    int depth = 0, recursion = 0;
    for (const Frame* frame = &at_; frame != nullptr; frame = frame->caller, ++depth)
      recursion += &frame->function == &callee ? 1 : 0;
    if (depth == deepest_call ||
        (recursion != 0 &&
         recursion == recursion_limit(callee, builder_.bindings.deepest_recursion))) {
      return fail(fmt::format("{} {} deep; write the recursion as a loop", nests_too_deep,
                              depth == deepest_call ? depth : recursion));
    }

    std::vector<Operand> shared = first == 1 ? at_.operand(0).items : std::vector<Operand>{};
    if (at_.instruction->operands.size() > first + 1)
      std::ranges::copy(at_.operand(first + 1).items, std::back_inserter(shared));
    if (shared.size() != callee.results + callee.parameters) at_.refuse_unknown();
    Frame inner(builder_, callee, &at_);
    for (std::size_t k = 0; k < shared.size(); ++k) {
      if (shared[k].kind != Operand::Kind::variable || callee.variables[k].space != "param")
        at_.refuse_unknown();
      inner.bind(k, at_.address(shared[k].number));
    }
    Inliner(inner).run();
  }

  Frame& at_;
  Builder& builder_;
  const u32 after_;
  std::map<std::size_t, u32> blocks_;
};

}  // namespace

Routine translate(const Module& module, const Function& function, const Bindings& bindings) {
  Builder builder(module, bindings);
  Frame frame(builder, function, nullptr);
  const std::size_t shared = function.results + function.parameters;
  for (std::size_t k = 0; k < shared; ++k) {
    const std::string name =
        k < function.results ? "the result" : fmt::format("argument {}", k - function.results + 1);
    frame.bind(k, builder.new_object({name, std::string(8, '\0'), true}));
  }
  for (const auto& table : bindings.tables) {
    std::string bytes = bytes_of(*table);
    const u64 size = bytes.size() / table->entries.size();
    builder.tables.push_back(builder.new_object({table->name, std::move(bytes), false, size}));
  }
  for (u32 k = 0; function.is_kernel && k < shared; ++k) {
    const u64 pointer = builder.new_object({"a parameter", std::string(8, '\0'), true});
    frame.bind(k, pointer);
    builder.places.emplace_back();
    builder.add({.kind = Statement::Kind::store,
                 .a = builder.constant(pointer).id,
                 .b = builder.constant(address_of(k)).id,
                 .bytes = 8});
  }
  Inliner(frame).run();
  builder.jump(Builder::last_block, Builder::last_block);
  order_blocks(builder.routine, Builder::last_block);
  resolve_memory(builder);
  return std::move(builder.routine);
}

}  // namespace rngcount::ptx
