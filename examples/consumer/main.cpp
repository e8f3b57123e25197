// Compiles a kernel in a worker process. It needs no GPU.

#include <iostream>
#include <whittle/whittle.hpp>

int main() {
  whittle::Request request;
  request.source = "template <class T> __global__ void scale(T* data, T factor) { data[threadIdx.x] *= factor; }";
  request.kernels = {"scale<float>"};
  request.arch = "sm_90";
  try {
    const whittle::Image image = whittle::Compiler().compile_async(request).get();
    std::cout << image.symbol("scale<float>") << " from the " << to_string(image.report().site) << '\n';
  } catch (const whittle::Error& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
