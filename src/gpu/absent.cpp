// The GPU back end of a build without CUDA.
#include "gpu/backend.hpp"
#include "support/error.hpp"

namespace rngcount::gpu {
namespace {

constexpr const char* reason = "this build has no CUDA support (" RNGCOUNT_WHY_NO_CUDA ")";

}  // namespace

std::string built_with() { return {}; }
bool may_be_present() { return false; }

const Survey& survey() {
  static const Survey none{{}, reason};
  return none;
}

const Compiler& compiler() {
  static const Compiler none{{}, reason};
  return none;
}

std::string trouble_with_compiler() { return reason; }
void warm_up_compiler() {}
std::string trouble_with(const Device& /*device*/) { return reason; }
bool needs_compiler(const Job& /*job*/) { return false; }
void expect(const Job& /*job*/, const Device& /*device*/) {}
void await_compilations() {}
std::unique_ptr<Backend> open(const Device& /*device*/) { throw Failure("{}", reason); }

}  // namespace rngcount::gpu
