//! Loads that may go past the end of an object, but not past a page that the source reads.
//!
//! They are inline assembly, because in IR a load past an object's end is undefined.

use super::machine::Machine;
use rvtti_ffi::ir::{Builder, Opcode, Type, Value};
use rvtti_lanes::target::Family;

#[derive(Clone, Copy)]
pub struct ReadAhead {
    /// The size of the aligned pieces of memory that can be read whole if one byte can.
    pub page: i64,
    family: Family,
    has_avx: bool,
}

impl ReadAhead {
    /// `None` on a target that is not known to have pages, or whose assembler reads other text.
    pub fn new(machine: &Machine) -> Option<Self> {
        let (family, triple) = (machine.family, machine.function.module().triple());
        let has_pages =
            ["linux", "bsd", "windows", "apple"].iter().any(|name| triple.contains(name));
        let can_assemble =
            family != Family::Other && !machine.context.assembles_other_dialect(machine.function);
        (has_pages && can_assemble).then(|| Self {
            // An allocator can switch on Arm's memory tags without the compiler's knowledge.
            page: if family == Family::AArch64 { 16 } else { 4096 },
            family,
            has_avx: family == Family::X86 && machine.has_feature("avx"),
        })
    }

    /// The assembly and constraints for a load.
    fn text(self, bytes: usize) -> Option<(String, &'static str)> {
        if self.family == Family::AArch64 {
            let register = [(8, 'd'), (16, 'q')].into_iter().find(|entry| entry.0 == bytes)?.1;
            return Some((format!("ldr ${{0:{register}}}, $1"), "=w,*m"));
        }
        let mnemonic = match bytes {
            1 => return Some(("movb $1, $0".into(), "=q,*m")),
            2 | 4 => return Some(("mov $1, $0".into(), "=r,*m")),
            8 => "movq",
            16 | 32 | 64 => "movups",
            _ => return None,
        };
        let prefix = if self.has_avx { "v" } else { "" };
        Some((format!("{prefix}{mnemonic} $1, $0"), "=x,*m"))
    }

    /// Whether it can load so many bytes into a vector register.
    pub fn can_load(self, bytes: usize) -> bool {
        bytes >= 8 && self.text(bytes).is_some()
    }

    /// Loads a `ty` of `bytes` bytes, a size that it [`Self::can_load`] or, on x86, any smaller power of two.
    pub fn load<'ir>(
        self,
        builder: &Builder<'ir>,
        ty: Type<'ir>,
        bytes: usize,
        pointer: Value<'ir>,
    ) -> Value<'ir> {
        let (text, constraints) = self.text(bytes).expect("the size was checked");
        let types = ty.context();
        let whole = match bytes {
            ..8 => types.int(8 * bytes as u32),
            8 => types.double(),
            _ => types.int(64).vector(bytes as u32 / 8),
        };
        builder.cast(
            Opcode::LLVMBitCast,
            builder.assembly_load(whole, pointer, &text, constraints),
            ty,
        )
    }
}
