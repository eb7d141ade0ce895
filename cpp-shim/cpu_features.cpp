#include "api/cpu_features.h"
#include "support.h"

#include <llvm/ADT/APInt.h>
#include <llvm/TargetParser/AArch64TargetParser.h>
#include <llvm/TargetParser/RISCVISAInfo.h>
#include <llvm/TargetParser/X86TargetParser.h>

using namespace llvm;

namespace {

struct X86Entry {
  StringRef name;
  unsigned bit;
  unsigned priority;
  bool isLevel;
};

const X86Entry x86Entries[] = {
#define X86_FEATURE_COMPAT(ENUM, NAME, PRIORITY, BIT) {NAME, BIT, PRIORITY, false},
#define X86_MICROARCH_LEVEL(ENUM, NAME, PRIORITY, BIT) {NAME, BIT, PRIORITY, true},
#include <llvm/TargetParser/X86TargetParser.def>
};

struct RISCVExtensionBitmask {
  const char *name;
  unsigned group;
  unsigned position;

  unsigned bit() const { return 64 * group + position; }
};

#define GET_RISCVExtensionBitmaskTable_IMPL
#include <llvm/TargetParser/RISCVTargetParserDef.inc>

static_assert(std::size(x86Entries) <= RvttiCpuFeatureLimit);
static_assert(64 * RISCVISAInfo::FeatureBitSize <= RvttiCpuFeatureLimit);
static_assert(unsigned(AArch64::FEAT_MAX) <= RvttiCpuFeatureLimit);

void imply(RvttiCpuFeature &feature, unsigned bit) {
  if (bit < RvttiCpuFeatureLimit)
    feature.implied[bit / 64] |= uint64_t(1) << bit % 64;
}

} // namespace

size_t rvtti_x86_cpu_features(RvttiCpuFeature *features) {
  size_t count = 0;
  for (const X86Entry &entry : x86Entries) {
    SmallVector<StringRef> members;
    StringMap<bool> implied;
    if (entry.isLevel)
      X86::getFeaturesForCPU(entry.name, members);
    else
      X86::updateImpliedFeatures(entry.name, true, implied);
    features[count] = {rvtti::wrap(entry.name), entry.bit, {}, entry.priority != 0};
    for (const X86Entry &other : x86Entries)
      if (implied.lookup(other.name) || is_contained(members, other.name))
        imply(features[count], other.bit);
    ++count;
  }
  return count;
}

size_t rvtti_aarch64_cpu_features(RvttiCpuFeature *features) {
  size_t count = 0;
  for (const AArch64::FMVInfo &info : AArch64::getFMVInfo()) {
    if (!info.FeatureBit || !info.ID)
      continue;
    StringRef name = AArch64::getExtensionByID(*info.ID).PosTargetFeature.drop_front();
    features[count] = {rvtti::wrap(name), unsigned(*info.FeatureBit), {}, true};
    APInt mask = AArch64::getCpuSupportsMask(info.Name);
    for (unsigned bit = 0; bit < mask.getBitWidth(); ++bit)
      if (mask[bit])
        imply(features[count], bit);
    ++count;
  }
  return count;
}

size_t rvtti_riscv_cpu_features(RvttiCpuFeature *features) {
  size_t count = 0;
  for (const RISCVExtensionBitmask &entry : ExtensionBitmask) {
    features[count] = {rvtti::wrap(entry.name), entry.bit(), {}, true};
    // An extension that is not valid alone is taken to imply nothing.
    auto isa = expectedToOptional(RISCVISAInfo::parseFeatures(64, {std::string("+") + entry.name}));
    for (const RISCVExtensionBitmask &other : ExtensionBitmask)
      if (isa && (*isa)->hasExtension(other.name))
        imply(features[count], other.bit());
    ++count;
  }
  return count;
}
