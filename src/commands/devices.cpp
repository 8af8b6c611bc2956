
#include "commands/commands.hpp"
#include "cpu/backend.hpp"
#include "gpu/backend.hpp"
#include "report/writer.hpp"

namespace rngcount {
namespace {

std::string description_of(const gpu::Device& device) {
  return fmt::format("sm_{}, {} SMs, {} GiB, {} kernels, torch grid {}", device.architecture,
                     device.multiprocessors, device.memory >> 30,
                     device.fast_fp64 ? "FP64" : "integer",
                     full_grid(device.multiprocessors, device.threads_per_multiprocessor).text());
}

}  // namespace

Exit devices(Session& session) {
  const std::vector<std::string> fields{"kind", "device", "usable", "name", "detail"};
  Writer writer(session.request.output, "devices", fields, "name", fields);
  const auto write = [&](std::string_view kind, Cell device, bool usable, Cell what,
                         const std::string& detail) {
    writer.write(Record{}
                     .add("kind", kind)
                     .add("device", std::move(device))
                     .add("usable", usable)
                     .add("name", std::move(what))
                     .add("detail", detail));
  };

  const gpu::Survey& survey = gpu::survey();
  if (survey.devices.empty()) write("gpu", {}, false, {}, survey.problem);
  for (const gpu::Device& device : survey.devices) {
    const std::string trouble = gpu::trouble_with(device);
    write("gpu", device.ordinal, trouble.empty(), device.name,
          trouble.empty() ? description_of(device) : trouble);
  }
  write("cpu", {}, true, cpu::targets().front(),
        fmt::format("{} threads, math from {}", session.machine.threads(), cpu::math_library()));
  const std::string& version = gpu::compiler().version;
  const std::string trouble = gpu::trouble_with_compiler();
  write("compiler", {}, trouble.empty(), version.empty() ? Cell() : Cell("NVRTC " + version),
        trouble.empty() ? "compiles expressions for a GPU" : trouble);
  writer.finish();
  return Exit::done;
}

}  // namespace rngcount
