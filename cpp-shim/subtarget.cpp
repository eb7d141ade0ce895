#include "api/subtarget.h"
#include "support.h"

#include <llvm/ADT/Sequence.h>
#include <llvm/CodeGen/TargetOpcodes.h>
#include <llvm/MC/MCInst.h>
#include <llvm/MC/MCInstrInfo.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/TargetRegistry.h>

using namespace llvm;

struct RvttiSubtarget {
  const MCSubtargetInfo &cpu;
  const MCInstrInfo &instructions;
};

namespace {

// After the generic opcodes come the pseudo-instructions and then the real ones, sorted by name.
std::optional<unsigned> findOpcode(const MCInstrInfo &instructions, StringRef name) {
  auto opcodes = seq<unsigned>(TargetOpcode::GENERIC_OP_END + 1, instructions.getNumOpcodes());
  auto found = partition_point(opcodes, [&](unsigned opcode) {
    return instructions.get(opcode).isPseudo() || instructions.getName(opcode) < name;
  });
  if (found == opcodes.end() || instructions.getName(*found) != name)
    return std::nullopt;
  return *found;
}

// Distinct registers, so that no model takes it for an idiom that does no work.
MCInst ordinaryInstruction(const MCInstrDesc &description) {
  MCInst instruction;
  instruction.setOpcode(description.getOpcode());
  for (auto [index, operand] : enumerate(description.operands()))
    instruction.addOperand(operand.RegClass >= 0 ? MCOperand::createReg(index + 1)
                                                 : MCOperand::createImm(1));
  return instruction;
}

// A scheduling class starts with a name only where LLVM was built with its dump methods, as
// Debian's is and rustc's is not. So the host's table may not have the layout of our headers.
class ClassTable {
  static constexpr size_t FieldBytes = 7 * sizeof(uint16_t);
  const char *table;
  size_t nameBytes = 0;

public:
  explicit ClassTable(const MCSchedModel &model)
      : table(reinterpret_cast<const char *>(model.SchedClassTable)) {
    // The first class is the invalid one, so the fields start where that mark is.
    const uint16_t mark[] = {MCSchedClassDesc::InvalidNumMicroOps, 0};
    while (nameBytes < sizeof(char *) && memcmp(table + nameBytes, mark, sizeof mark) != 0)
      nameBytes += sizeof(uint32_t);
  }

  // Only the host's own functions may read this.
  const MCSchedClassDesc &hosts(unsigned index) const {
    size_t size = alignTo(nameBytes + FieldBytes, std::max(nameBytes, sizeof(uint16_t)));
    return *reinterpret_cast<const MCSchedClassDesc *>(table + index * size);
  }

  MCSchedClassDesc ours(unsigned index) const {
    MCSchedClassDesc copy{};
    size_t start = offsetof(MCSchedClassDesc, WriteProcResIdx) - sizeof(uint16_t);
    memcpy(reinterpret_cast<char *>(&copy) + start,
           reinterpret_cast<const char *>(&hosts(index)) + nameBytes, FieldBytes);
    return copy;
  }
};

} // namespace

const RvttiSubtarget *rvtti_subtarget(RvttiText tripleText, RvttiText cpuText, RvttiText features) {
#if RVTTI_SINCE(22)
  Triple triple(rvtti::unwrap(tripleText));
#else
  std::string triple(rvtti::unwrap(tripleText));
#endif
  StringRef cpu = rvtti::unwrap(cpuText);
  std::string error;
  const Target *target = TargetRegistry::lookupTarget(triple, error);
  if (!target)
    return nullptr;
  // Asked first, because LLVM prints a warning for a CPU that it does not know.
  std::unique_ptr<MCSubtargetInfo> generic(target->createMCSubtargetInfo(triple, "", ""));
  if (!generic || (!cpu.empty() && !generic->isCPUStringValid(cpu)))
    return nullptr;
  return new RvttiSubtarget{*target->createMCSubtargetInfo(triple, cpu, rvtti::unwrap(features)),
                            *target->createMCInstrInfo()};
}

bool rvtti_subtarget_has(const RvttiSubtarget *subtarget, RvttiText feature) {
  return any_of(subtarget->cpu.getAllProcessorFeatures(), [&](const SubtargetFeatureKV &known) {
    return subtarget->cpu.hasFeature(known.Value) && rvtti::unwrap(feature) == known.Key;
  });
}

bool rvtti_subtarget_usage(const RvttiSubtarget *subtarget, RvttiText name, RvttiUsage *usage) {
  const auto &[cpu, instructions] = *subtarget;
  const MCSchedModel &model = cpu.getSchedModel();
  std::optional<unsigned> opcode = findOpcode(instructions, rvtti::unwrap(name));
  if (!opcode || !model.hasInstrSchedModel() ||
      model.getNumProcResourceKinds() > RvttiMostResources)
    return false;

  MCInst instruction = ordinaryInstruction(instructions.get(*opcode));
  unsigned index = instructions.get(*opcode).getSchedClass();
  ClassTable classes(model);
  while (classes.ours(index).isVariant())
    index =
        cpu.resolveVariantSchedClass(index, &instruction, &instructions, model.getProcessorID());
  MCSchedClassDesc entry = classes.ours(index);
  if (!entry.isValid())
    return false;

  *usage = {unsigned(MCSchedModel::computeInstrLatency(cpu, classes.hosts(index))), {}};
  usage->pressure[0] = double(entry.NumMicroOps) / model.IssueWidth;
  for (const auto &use :
       make_range(cpu.getWriteProcResBegin(&entry), cpu.getWriteProcResEnd(&entry)))
    usage->pressure[use.ProcResourceIdx] += double(use.ReleaseAtCycle - use.AcquireAtCycle) /
                                            model.getProcResource(use.ProcResourceIdx)->NumUnits;
  return true;
}
