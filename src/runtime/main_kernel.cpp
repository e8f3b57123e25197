#include "runtime/main_kernel.hpp"

#include "support/text.hpp"

namespace whittle::runtime {

const std::string& only_kernel(const Image& image) {
  if (image.kernels().size() == 1) return image.kernels()[0].name;
  std::vector<std::string> names;
  for (const KernelInfo& kernel : image.kernels()) names.push_back(kernel.name);
  throw Error(ErrorKind::usage,
              names.empty()
                  ? "the source has no kernel; for a template, name an instantiation with --kernel 'name<float>'"
                  : "choose one kernel with --kernel: " + join(names, ", "));
}

Image loadable(const Compiler& compiler, const Request& request, Image image) {
  const std::string options = join(request.options, " ");
  if (!contains(options, "-rdc=true") && !contains(options, "-relocatable-device-code=true")) return image;
  const bool launches_kernels = contains(image.code(), "cudaCDP");
  return compiler.link({.images = {std::move(image)}, .device_runtime = launches_kernels});
}

}  // namespace whittle::runtime
