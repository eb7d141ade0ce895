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
  bool namesVersions;

  bool isLevel() const { return name.starts_with("x86-64"); }
  // Before LLVM 22 features are numbered in sequence, and the last run into the levels' numbers.
  bool hasOwnBit() const {
    return RVTTI_SINCE(22) || isLevel() || bit < X86::FEATURE_X86_64_BASELINE;
  }
};

const X86Entry x86Entries[] = {
#if RVTTI_SINCE(22)
#define X86_FEATURE_COMPAT(ENUM, NAME, PRIORITY, BIT) {NAME, BIT, PRIORITY != 0},
#define X86_MICROARCH_LEVEL(ENUM, NAME, PRIORITY, BIT) {NAME, BIT, PRIORITY != 0},
#else
#define X86_FEATURE_COMPAT(ENUM, NAME, PRIORITY) {NAME, X86::FEATURE_##ENUM, PRIORITY != 0},
#define X86_MICROARCH_LEVEL(ENUM, NAME, BIT) {NAME, BIT, false},
#endif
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
#if RVTTI_SINCE(21)
static_assert(64 * RISCVISAInfo::FeatureBitSize <= RvttiCpuFeatureLimit);
#endif
static_assert(unsigned(AArch64::FEAT_MAX) <= RvttiCpuFeatureLimit);

void imply(RvttiCpuFeature &feature, unsigned bit) {
  if (bit < RvttiCpuFeatureLimit)
    feature.implied[bit / 64] |= uint64_t(1) << bit % 64;
}

} // namespace

size_t rvtti_x86_cpu_features(RvttiCpuFeature *features) {
  size_t count = 0;
  for (const X86Entry &entry : x86Entries) {
    if (!entry.hasOwnBit())
      continue;
    SmallVector<StringRef> members;
    StringMap<bool> implied;
    if (entry.isLevel())
      X86::getFeaturesForCPU(entry.name, members);
    else
      X86::updateImpliedFeatures(entry.name, true, implied);
    features[count] = {rvtti::wrap(entry.name), entry.bit, {}, entry.namesVersions};
    for (const X86Entry &other : x86Entries)
      if (other.hasOwnBit() && (implied.lookup(other.name) || is_contained(members, other.name)))
        imply(features[count], other.bit);
    ++count;
  }
  return count;
}

size_t rvtti_aarch64_cpu_features(RvttiCpuFeature *features) {
  size_t count = 0;
#if RVTTI_SINCE(21)
  for (const AArch64::FMVInfo &info : AArch64::getFMVInfo()) {
    std::optional<AArch64::CPUFeatures> own = info.FeatureBit;
    if (!own || !info.ID)
      continue;
    StringRef name = AArch64::getExtensionByID(*info.ID).PosTargetFeature.drop_front();
    features[count] = {rvtti::wrap(name), unsigned(*own), {}, true};
#if RVTTI_SINCE(22)
    APInt mask = AArch64::getCpuSupportsMask(info.Name);
#else
    APInt mask(64, AArch64::getCpuSupportsMask(info.Name));
#endif
    for (unsigned bit = 0; bit < mask.getBitWidth(); ++bit)
      if (mask[bit])
        imply(features[count], bit);
    ++count;
  }
#else
  // Only a bit that is named after an extension stands for just that extension.
  auto enables = [](AArch64::FMVInfo info, StringRef name) {
    return is_contained(info.getImpliedFeatures(), ("+" + name).str());
  };
  for (const AArch64::FMVInfo &info : AArch64::getFMVInfo()) {
    if (!enables(info, info.Name))
      continue;
    features[count] = {rvtti::wrap(info.Name), unsigned(info.Bit), {}, true};
    for (const AArch64::FMVInfo &other : AArch64::getFMVInfo())
      if (enables(other, other.Name) && enables(info, other.Name))
        imply(features[count], other.Bit);
    ++count;
  }
#endif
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
