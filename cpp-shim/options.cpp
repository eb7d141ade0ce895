#include "api/options.h"
#include "support.h"

#include <llvm/ADT/StringMap.h>
#include <llvm/Support/CommandLine.h>

using namespace llvm;

namespace {

// Made on demand, because a static option crashes a host of another major while the file loads,
// and never freed, because the host's parser keeps pointers to them.
StringMap<cl::opt<std::string> *> &options() {
  static auto *all = new StringMap<cl::opt<std::string> *>;
  return *all;
}

} // namespace

void rvtti_add_option(RvttiText name, RvttiText help) {
  options()[rvtti::unwrap(name)] =
      new cl::opt<std::string>(rvtti::unwrap(name), cl::desc(rvtti::unwrap(help)));
}

RvttiText rvtti_option_value(RvttiText name) {
  auto *option = options().lookup(rvtti::unwrap(name));
  return rvtti::wrap(option ? StringRef(option->getValue()) : StringRef());
}
