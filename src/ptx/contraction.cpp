// Where ptxas fuses, as read from the machine code that CUDA 13 makes for sm_90. A product without
// a rounding suffix fuses if all its uses, perhaps through moves and changes of sign, are sums
// without one, and they are in its own block. A product of kernel arguments fuses in any block. A
// sum of two products takes the one with fewer uses, and else the left one.
#include <algorithm>

#include "ptx/frame.hpp"

namespace rngcount::ptx {
namespace {

bool is_open(const Instruction& instruction) {
  const std::vector<ScalarType> types = instruction.types();
  return types.size() == 1 && types[0].is_float() && instruction.operands.size() == 3 &&
         !instruction.has("rn") && !instruction.has("rz") && !instruction.has("rm") &&
         !instruction.has("rp");
}

bool is_product(const Instruction& instruction) {
  const bool divides = instruction.opcode() == "div" && instruction.has("approx") &&
                       instruction.has("ftz") && instruction.has("f32");
  return (instruction.opcode() == "mul" || divides) && is_open(instruction) &&
         !instruction.has("sat") && !instruction.has("approx") == !divides &&
         !instruction.has("full");
}

class Contractor {
 public:
  explicit Contractor(const Function& function)
      : body_(function.body), registers_(function.variables.size()) {
    std::size_t block = 0;
    for (std::size_t k = 0; k < body_.size(); ++k) {
      const Instruction& each = body_[k];
      block += each.is_labelled ? 1 : 0;
      blocks_.push_back(block);
      block += each.opcode() == "bra" || each.opcode() == "call" ? 1 : 0;
      for (std::size_t side = 0; side < each.operands.size(); ++side)
        note(each.operands[side], {k, static_cast<int>(side)});
    }
  }

  std::map<std::size_t, Contraction> run() {
    std::map<std::size_t, std::vector<std::pair<std::size_t, Contraction>>> sums_of;
    for (std::size_t k = 0; k < body_.size(); ++k) {
      if (is_product(body_[k]) && !collect_sums(k, k, false, sums_of[k])) sums_of.erase(k);
    }
    std::map<std::size_t, Contraction> chosen;
    const auto rank = [&](const Contraction& each) {
      return std::pair(sums_of[each.product].size(), each.operand);
    };
    for (const auto& [product, sums] : sums_of) {
      for (const auto& [sum, offer] : sums) {
        const auto [known, is_new] = chosen.try_emplace(sum, offer);
        if (rank(offer) < rank(known->second)) known->second = offer;
      }
    }
    // A product that one of its sums passes over has to be rounded, and then serves them all.
    for (const auto& entry : sums_of) {
      const auto takes = [&](const auto& use) {
        const auto found = chosen.find(use.first);
        return found != chosen.end() && found->second.product == entry.first &&
               found->second.operand == use.second.operand;
      };
      if (!std::ranges::all_of(entry.second, takes))
        std::erase_if(chosen, [&](const auto& sum) { return sum.second.product == entry.first; });
    }
    return chosen;
  }

 private:
  struct Use {
    std::size_t instruction;
    int operand;
  };
  struct Mentions {
    std::vector<std::size_t> definitions;
    std::vector<Use> uses;
  };

  void note(const Operand& operand, Use at, bool is_inside = false) {
    for (const Operand& item : operand.items) note(item, at, true);
    if (operand.kind != Operand::Kind::variable) return;
    if (at.operand == 0) registers_[operand.number].definitions.push_back(at.instruction);
    if (at.operand != 0)
      registers_[operand.number].uses.push_back({at.instruction, is_inside ? 0 : at.operand});
  }

  const Instruction* only_definition(const Operand& operand) const {
    if (operand.kind != Operand::Kind::variable ||
        registers_[operand.number].definitions.size() != 1)
      return nullptr;
    const Instruction& definition = body_[registers_[operand.number].definitions[0]];
    return definition.guard ? nullptr : &definition;
  }

  bool is_argument(const Operand& operand) const {
    const Instruction* const definition = only_definition(operand);
    return operand.kind != Operand::Kind::variable ||
           (definition != nullptr && definition->has("parameter"));
  }

  // Lists the sums that use what instruction `source` makes of the product, if nothing else does.
  bool collect_sums(std::size_t product, std::size_t source, bool negated,
                    std::vector<std::pair<std::size_t, Contraction>>& sums) const {
    const Instruction& made = body_[product];
    const Operand& result = body_[source].operands[0];
    if (only_definition(result) == nullptr) return false;
    const bool moves_anywhere = is_argument(made.operands[1]) && is_argument(made.operands[2]);
    return std::ranges::all_of(registers_[result.number].uses, [&](Use use) {
      const Instruction& user = body_[use.instruction];
      if (use.operand == 0 || use.instruction <= source ||
          (blocks_[use.instruction] != blocks_[product] && !moves_anywhere))
        return false;
      if (user.opcode() == "mov" || (user.opcode() == "neg" && user.types() == made.types()))
        return collect_sums(product, use.instruction, negated != (user.opcode() == "neg"), sums);
      sums.emplace_back(use.instruction, Contraction{product, use.operand, negated});
      return (user.opcode() == "add" || user.opcode() == "sub") && is_open(user) &&
             user.types() == made.types() && user.has("ftz") == made.has("ftz");
    });
  }

  const std::vector<Instruction>& body_;
  std::vector<Mentions> registers_;
  std::vector<std::size_t> blocks_;
};

}  // namespace

std::map<std::size_t, Contraction> contractions(const Function& function) {
  return Contractor(function).run();
}

}  // namespace rngcount::ptx
