/* codegen/llvm/api.h: LLVM's C API, loaded on first use so that a short program never pays for it.
 * LLVMBuildRet() is called as llvm.BuildRet(). */
#pragma once

#include <llvm-c/Analysis.h>
#include <llvm-c/Core.h>
#include <llvm-c/DebugInfo.h>
#include <llvm-c/Support.h>
#include <llvm-c/TargetMachine.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <stdbool.h>

/* clang-format off */
#define LLVM_FUNCTIONS(X) \
    X(AddAttributeAtIndex) X(AddCallSiteAttribute) X(AddCase) X(AddFunction) X(AddGlobal) X(AddIncoming) \
    X(AppendBasicBlockInContext) X(ArrayType2) X(BasicBlockAsValue) X(BuildAggregateRet) X(BuildAlloca) \
    X(BuildArrayAlloca) X(BuildAtomicCmpXchg) X(BuildAtomicRMW) X(BuildBinOp) X(BuildBr) X(BuildCall2) X(BuildCast) \
    X(BuildCondBr) X(BuildExtractValue) X(BuildFCmp) X(BuildFNeg) X(BuildFence) X(BuildGEP2) X(BuildICmp) \
    X(BuildIntCast2) X(BuildInvoke2) X(BuildLandingPad) X(BuildLoad2) X(BuildMemCpy) X(BuildMemSet) X(BuildNeg) \
    X(BuildPhi) X(BuildRet) X(BuildRetVoid) X(BuildStore) X(BuildSwitch) X(BuildUnreachable) X(ConstInt) X(ConstNull) \
    X(ConstReal) X(ContextCreate) X(ContextDispose) X(ContextSetDiagnosticHandler) X(ContextSetDiscardValueNames) \
    X(CountIncoming) X(CreateBuilderInContext) X(CreateEnumAttribute) X(CreatePassBuilderOptions) \
    X(CreateStringAttribute) X(CreateTargetDataLayout) X(CreateTargetMachine) X(DisposeBuilder) X(DisposeMemoryBuffer) \
    X(DisposeMessage) X(DoubleTypeInContext) X(FloatTypeInContext) X(FunctionType) X(GetBufferStart) \
    X(GetBufferSize) \
    X(GetCalledValue) X(GetInlineAsm) X(InitializeX86AsmParser) \
    X(GetDiagInfoDescription) X(GetDiagInfoSeverity) X(GetEnumAttributeKindForName) X(GetErrorMessage) \
    X(GetFirstBasicBlock) X(GetFirstInstruction) X(GetFirstUse) X(GetHostCPUFeatures) X(GetHostCPUName) \
    X(GetIncomingBlock) X(GetIncomingValue) X(GetInsertBlock) X(GetInstructionParent) X(GetIntrinsicDeclaration) \
    X(GetLastInstruction) X(GetMDKindIDInContext) X(GetNamedFunction) X(GetNextBasicBlock) X(GetNextInstruction) \
    X(GetNextUse) X(GetNumArgOperands) X(GetOperand) X(GetParam) X(GetPreviousInstruction) X(GetTargetFromTriple) \
    X(GetUser) X(GlobalGetValueType) X(InitializeX86AsmPrinter) X(InitializeX86Target) X(InitializeX86TargetInfo) \
    X(InitializeX86TargetMC) X(InstallFatalErrorHandler) X(InstructionEraseFromParent) X(IntTypeInContext) \
    X(IsAAllocaInst) X(IsACallInst) X(IsAGetElementPtrInst) X(IsAGlobalValue) X(IsAPHINode) X(LookupIntrinsicID) \
    X(MDNodeInContext2) X(MDStringInContext2) X(MetadataAsValue) X(ModuleCreateWithNameInContext) \
    X(ParseCommandLineOptions) X(PointerTypeInContext) X(PositionBuilderAtEnd) X(PositionBuilderBefore) \
    X(PrintValueToString) X(RunPasses) X(SetAlignment) X(SetCleanup) X(SetMetadata) X(SetModuleDataLayout) \
    X(SetOrdering) X(SetTailCall) X(SetTarget) X(SetVisibility) X(SetVolatile) X(StructTypeInContext) \
    X(TargetMachineEmitToMemoryBuffer) X(TypeOf) X(ValueAsMetadata) X(VerifyModule) X(VoidTypeInContext) \
    X(BuildInsertElement) X(BuildNot) X(BuildSelect) X(BuildShuffleVector) X(ConstVector) X(GetPoison) X(VectorType) \
    X(GetCondition) X(GetICmpPredicate) X(GetInstructionOpcode) X(GetIsDisjoint) X(GetMDNodeNumOperands) \
    X(GetMDNodeOperands) X(GetMetadata) X(GetNumOperands) X(GetNumSuccessors) X(GetSuccessor) X(GetValueName2) \
    X(GetVolatile) X(InsertIntoBuilder) X(InstructionClone) X(IsABinaryOperator) X(IsABranchInst) X(IsAInlineAsm) \
    X(IsAInstruction) X(IsAIntrinsicInst) X(SetCondition) X(SetOperand) X(ValueAsBasicBlock) \
    X(ConstIntGetZExtValue) X(IsAConstantInt) X(ReplaceAllUsesWith) X(TemporaryMDNode) \
    X(MetadataReplaceAllUsesWith) X(GlobalSetMetadata)
/* clang-format on */

#define LLVM_AS_MEMBER(name) __typeof__(LLVM##name) *name; /* NOLINT(bugprone-macro-parentheses) */
typedef struct {
    LLVM_FUNCTIONS(LLVM_AS_MEMBER)
} LlvmApi;
#undef LLVM_AS_MEMBER

extern LlvmApi llvm;

/* Fills `llvm`. Called once. */
bool llvm_load(void);

/* Has a failed allocation within LLVM, on this thread, call `handler`. That must not return. */
typedef void LlvmFailure(const char *message);
void llvm_catch_exhaustion(LlvmFailure *handler_or_null);

/* Takes LLVM, and the larger libraries that it brings along, out of the resident set. */
void llvm_release_pages(void);

/* A function of the C or maths library that LLVM's code may call, or NULL. LLVM need not be loaded. */
const void *llvm_library_function(const char *name);
