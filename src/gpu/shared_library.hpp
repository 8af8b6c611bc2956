// Libraries that are loaded on first use, so that the program starts fast and runs without them.
#pragma once

#include <dlfcn.h>

#include "support/error.hpp"

namespace rngcount::gpu {

template <class Function>
Function* find_symbol(void* library, const char* name) {
  void* const symbol = library == nullptr ? nullptr : dlsym(library, name);
  if (symbol == nullptr) throw Failure("cannot load {}; reinstall the library that has it", name);
  return reinterpret_cast<Function*>(symbol);
}

// A member that holds the function `name` of `library`, with the type that its header declares.
#define RNGCOUNT_IMPORT(library, name) \
  decltype(::name)* const name = find_symbol<decltype(::name)>(library, #name)

}  // namespace rngcount::gpu
