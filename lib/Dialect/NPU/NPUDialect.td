//===- NPUDialect.td - The npu dialect ------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_DIALECT_NPU_NPUDIALECT_TD
#define ETHOSU_LIB_DIALECT_NPU_NPUDIALECT_TD

include "Dialect/EthosU/EthosUAttrs.td"
include "mlir/IR/OpBase.td"

def NPU_Dialect : Dialect {
  let name = "npu";
  let cppNamespace = "::ethosu::npu";
  let summary = "Kernel operations, copies and waits, on placed buffers";
  let description = [{
    A program in this dialect is a command stream with the register writes
    gathered into the operations that read them. It has no SSA values: every
    operand is an address, and ops depend on one another through memory alone.

    Two things are open at first. Weights are a `#npu.weights` until
    `--npu-encode-weights` gives them bytes and addresses, and there are no waits
    until `--npu-synchronize` adds them.

    Each generation has one op for all its kernel operations, since the hardware
    has one set of registers for them: `npu.kernel` for the U55 and the U65, and
    `u85.kernel`. The target verifies them, by the rules that the simulator
    applies. Registers are not modelled: dropping repeated writes needs no
    decision.
  }];
  let dependentDialects = ["::ethosu::EthosUDialect"];
  let extraClassDeclaration = [{
    /// Encodings that have been computed; see `encode`.
    std::shared_ptr<struct WeightCache> weightCache;

    /// A back end's dialect extension calls these, so that its op and its
    /// attributes have this dialect's prefix.
    using Dialect::addOperations;
    template <typename... Attrs>
    void addSpelledAttributes() {
      addAttributes<Attrs...>();
      (parsers.try_emplace(Attrs::getMnemonic(), Attrs::parse), ...);
      (printers.try_emplace(mlir::TypeID::get<Attrs>(), print<Attrs>), ...);
    }

    mlir::Attribute parseAttribute(mlir::DialectAsmParser &parser,
                                   mlir::Type type) const override;
    void printAttribute(mlir::Attribute attr,
                        mlir::DialectAsmPrinter &printer) const override;

  private:
    void registerAttributes();

    template <typename Attr>
    static void print(mlir::Attribute attr, mlir::AsmPrinter &printer) {
      printer << Attr::getMnemonic();
      llvm::cast<Attr>(attr).print(printer);
    }

    llvm::StringMap<mlir::Attribute (*)(mlir::AsmParser &, mlir::Type)> parsers;
    llvm::DenseMap<mlir::TypeID, void (*)(mlir::Attribute, mlir::AsmPrinter &)>
        printers;
  }];
}

class NPU_Attr<string name, string attrMnemonic> : AttrDef<NPU_Dialect, name> {
  let mnemonic = attrMnemonic;
  let assemblyFormat = "`<` struct(params) `>`";
}

class NPU_EnumAttr<EnumInfo info, string name>
    : EnumAttr<NPU_Dialect, info, name> {
  let cppNamespace = "::ethosu::npu";
}

class NPU_Op<string mnemonic, list<Trait> traits = []>
    : Op<NPU_Dialect, mnemonic, traits>;

class NPU_CommandOp<string mnemonic, list<Trait> traits = []>
    : NPU_Op<mnemonic, !listconcat(traits, [HasParent<"ProgramOp">])>;

#endif // ETHOSU_LIB_DIALECT_NPU_NPUDIALECT_TD
