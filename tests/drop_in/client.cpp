// A program that knows nothing of Whittle. It compiles one kernel twice, with the NVRTC that it links or opens.

#include <dlfcn.h>
#include <nvrtc.h>

#include <cstdio>
#include <string>

#ifdef LINKS_NVRTC
#define NVRTC(name) name
#else
#define NVRTC(name) (reinterpret_cast<decltype(::name)*>(::dlsym(library, #name)))
#endif

int main(int argc, char** argv) {
  const bool was_loaded = ::dlsym(RTLD_DEFAULT, "nvrtcVersion") != nullptr;
  const bool finds_next = ::dlsym(RTLD_NEXT, "dlsym") == ::dlsym(RTLD_DEFAULT, "dlsym");
  std::printf("loaded at first: %d, RTLD_NEXT is this program's: %d\n", was_loaded ? 1 : 0, finds_next ? 1 : 0);
  [[maybe_unused]] void* const library = argc > 1 ? ::dlopen(argv[1], RTLD_NOW) : nullptr;
  for (int round = 0; round < 2; ++round) {
    const char* const name = "h.h";
    const char* const header = argc > 2 ? argv[2] : "inline __device__ int f() { return 4321; }";
    nvrtcProgram program = nullptr;
    NVRTC(nvrtcCreateProgram)(&program, "#include \"h.h\"\n__global__ void k(int* p) { *p = f(); }", "k.cu", 1, &header,
                              &name);
    if (NVRTC(nvrtcCompileProgram)(program, 0, nullptr) != NVRTC_SUCCESS) return 1;
    size_t size = 0;
    NVRTC(nvrtcGetPTXSize)(program, &size);
    std::string ptx(size, '\0');
    NVRTC(nvrtcGetPTX)(program, ptx.data());
    std::puts(ptx.c_str());
    NVRTC(nvrtcDestroyProgram)(&program);
  }
}
