#include "api/scratch.h"
#include "host.h"
#include "support.h"
#include "tti.h"

#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/LLVMRemarkStreamer.h>
#include <llvm/IR/Module.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Transforms/Utils/ValueMapper.h>

using namespace llvm;

namespace {

class Copier {
public:
  explicit Copier(RvttiPart part)
      : part(part), first(unwrap<Instruction>(part.first)), original(*first->getFunction()) {
    for (LLVMBasicBlockRef block : ArrayRef(part.blocks, part.block_count)) {
      blocks.insert(unwrap(block));
      auto start =
          unwrap(block) == first->getParent() ? first->getIterator() : unwrap(block)->begin();
      for (Instruction &instruction : make_range(start, unwrap(block)->end())) {
        if (&instruction == unwrap(part.end))
          break;
        inside.insert(&instruction);
      }
    }
    for (Instruction *instruction : inside)
      collectOperands(instruction);
  }

  Function *copy() {
    Function *function = declare();
    LLVMContext &context = function->getContext();
    auto addBlock = [&] { return BasicBlock::Create(context, "", function); };
    BasicBlock *entry = addBlock(), *exit = addBlock(), *sideExit = addBlock();
    for (BasicBlock *block : blocks)
      copies[block] = addBlock();
    SmallVector<Instruction *> made;
    auto clone = [&](Instruction *instruction, BasicBlock *into) {
      Instruction *copy = made.emplace_back(instruction->clone());
      copy->insertInto(into, into->end());
      copy->setDebugLoc({});
      copy->setMetadata(LLVMContext::MD_DIAssignID, nullptr);
      copies[instruction] = copy;
      return copy;
    };
    for (Instruction *instruction : ahead)
      clone(instruction, entry);
    for (Instruction *instruction : inside) {
      Instruction *copy = clone(instruction, cast<BasicBlock>(copies[instruction->getParent()]));
      if (auto *phi = dyn_cast<PHINode>(copy))
        enterFrom(phi, instruction->getParent() == first->getParent() ? entry : nullptr);
      for (unsigned index = 0; copy->isTerminator() && index < copy->getNumSuccessors(); ++index)
        if (BasicBlock *next = copy->getSuccessor(index); !blocks.contains(next))
          copy->setSuccessor(index, next == unwrap(part.exit) ? exit : sideExit);
    }
    for (Instruction *instruction : made)
      RemapInstruction(instruction, copies, RF_IgnoreMissingLocals | RF_NoModuleLevelChanges);
    BranchInst::Create(cast<BasicBlock>(copies[first->getParent()]), entry);
    if (part.end)
      BranchInst::Create(exit,
                         cast<BasicBlock>(copies[unwrap<Instruction>(part.end)->getParent()]));
    IRBuilder<> builder(exit);
    builder.SetInsertPoint(builder.CreateRetVoid());
    ReturnInst::Create(context, sideExit);
    DominatorTree dominators(*function);
    for (LLVMValueRef result : ArrayRef(part.results, part.result_count))
      if (Value *copy = copies[unwrap(result)]; dominators.dominates(copy, exit->getTerminator()))
        builder.CreateStore(copy, function->getArg(parameters.size()), true);
    return function;
  }

private:
  // Addresses and local objects are copied too, so that alias analysis knows as much as before.
  void collectOperands(Instruction *user, unsigned depth = 4) {
    for (Value *operand : user->operands()) {
      auto *instruction = dyn_cast<Instruction>(operand);
      if (!(instruction || isa<Argument>(operand)) || inside.contains(instruction))
        continue;
      bool isLocal = is_contained(ArrayRef(part.locals, part.local_count), wrap(operand));
      if (isLocal || (isa<GetElementPtrInst>(operand) && depth > 0)) {
        collectOperands(instruction, depth - 1);
        ahead.insert(instruction);
      } else {
        parameters.insert(operand);
      }
    }
  }

  Function *declare() {
    SmallVector<Type *> types;
    for (Value *parameter : parameters)
      types.push_back(parameter->getType());
    types.push_back(PointerType::getUnqual(original.getContext()));
    auto *type = FunctionType::get(Type::getVoidTy(original.getContext()), types, false);
    Function *function =
        Function::Create(type, Function::InternalLinkage, "", original.getParent());
    for (StringRef key : {"target-cpu", "tune-cpu", "target-features", "prefer-vector-width",
                          "min-legal-vector-width"})
      if (original.hasFnAttribute(key))
        function->addFnAttr(original.getFnAttribute(key));
    if (original.hasFnAttribute(Attribute::VScaleRange))
      function->addFnAttr(original.getFnAttribute(Attribute::VScaleRange));
    function->addParamAttr(parameters.size(), Attribute::NoAlias);
    for (auto [index, parameter] : enumerate(parameters)) {
      copies[parameter] = function->getArg(index);
      auto *argument = dyn_cast<Argument>(parameter);
      if (isa<AllocaInst>(parameter) || (argument && argument->hasNoAliasAttr()))
        function->addParamAttr(index, Attribute::NoAlias);
    }
    return function;
  }

  // Drops the entries from outside the part, except one from `entry` if that is given.
  void enterFrom(PHINode *phi, BasicBlock *entry) {
    for (unsigned index = phi->getNumIncomingValues(); index-- > 0;)
      if (!blocks.contains(phi->getIncomingBlock(index))) {
        if (entry)
          phi->setIncomingBlock(index, std::exchange(entry, nullptr));
        else
          phi->removeIncomingValue(index, false);
      }
  }

  RvttiPart part;
  Instruction *first;
  Function &original;
  SetVector<BasicBlock *> blocks;
  SetVector<Instruction *> inside, ahead;
  SetVector<Value *> parameters;
  ValueToValueMapTy copies;
};

// Turns remarks off while it lives. To drop them is not enough: SLP can crash while it words one.
class Silence {
public:
  explicit Silence(LLVMContext &context)
      : context(context), handler(context.getDiagnosticHandler()),
        records(context.getLLVMRemarkStreamer()) {
    context.setDiagnosticHandler(std::make_unique<Deaf>());
    context.setLLVMRemarkStreamer(nullptr);
  }

  ~Silence() {
    // Some hosts leave it to the context to drop the remarks that nobody asked for.
    context.setDiagnosticHandler(std::move(handler), /*RespectFilters=*/true);
    if (records)
      context.setLLVMRemarkStreamer(
          std::make_unique<LLVMRemarkStreamer>(*context.getMainRemarkStreamer()));
  }

private:
  struct Deaf : DiagnosticHandler {
    bool handleDiagnostics(const DiagnosticInfo &) override { return true; }
    bool isAnalysisRemarkEnabled(StringRef) const override { return false; }
    bool isMissedOptRemarkEnabled(StringRef) const override { return false; }
    bool isPassedOptRemarkEnabled(StringRef) const override { return false; }
    bool isAnyRemarkEnabled() const override { return false; }
  };

  LLVMContext &context;
  std::unique_ptr<DiagnosticHandler> handler;
  bool records;
};

void optimize(Function &function, TargetMachine *machine, StringRef pipeline) {
  PassBuilder builder(machine);
  LoopAnalysisManager loops;
  FunctionAnalysisManager functions;
  CGSCCAnalysisManager components;
  ModuleAnalysisManager modules;
  builder.registerModuleAnalyses(modules);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, components, modules);
  rvtti::interposeTti(functions);
  FunctionPassManager passes;
  cantFail(builder.parsePassPipeline(passes, pipeline));
  passes.run(function, functions);
}

} // namespace

LLVMValueRef rvtti_make_scratch(RvttiAnalyses *analyses, RvttiPart part, RvttiText passes) {
  Function &original = *unwrap<Instruction>(part.first)->getFunction();
  Function *copy = Copier(part).copy();
  Silence silence(copy->getContext());
  optimize(*copy, rvtti::unwrap(analyses).getResult<rvtti::HostAnalysis>(original).machine,
           rvtti::unwrap(passes));
  return wrap(copy);
}

void rvtti_erase_scratch(RvttiAnalyses *analyses, LLVMValueRef function) {
  rvtti::unwrap(analyses).clear(*unwrap<Function>(function), "");
  unwrap<Function>(function)->eraseFromParent();
}
