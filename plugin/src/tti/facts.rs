//! A hook's arguments, free of LLVM's handles.

use rvtti_ffi::ir::{Type, TypeKind};
use rvtti_ffi::tti::{Argument, Question};
use rvtti_model::{Element, Shape};

/// The value of one of a hook's keys.
#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Fact<'a> {
    Absent,
    /// A number, or a flag as 0 or 1.
    Number(i64),
    Name(&'a str),
    Shape(Shape),
    List(&'a [i32]),
}

/// Arguments by key.
pub trait Facts {
    fn get(&self, key: &str) -> Fact<'_>;

    fn number(&self, key: &str) -> Option<i64> {
        if let Fact::Number(number) = self.get(key) { Some(number) } else { None }
    }

    fn flag(&self, key: &str) -> bool {
        self.number(key) == Some(1)
    }

    fn name(&self, key: &str) -> Option<&str> {
        if let Fact::Name(name) = self.get(key) { Some(name) } else { None }
    }

    fn shape(&self, key: &str) -> Option<Shape> {
        if let Fact::Shape(shape) = self.get(key) { Some(shape) } else { None }
    }

    fn list(&self, key: &str) -> Option<&[i32]> {
        if let Fact::List(list) = self.get(key) { Some(list) } else { None }
    }

    /// Whether the question is about a cost in cycles.
    fn is_throughput(&self) -> bool {
        self.name("kind") == Some("throughput")
    }
}

impl Facts for Question<'_> {
    fn get(&self, key: &str) -> Fact<'_> {
        match self.argument(key) {
            Argument::Absent => Fact::Absent,
            Argument::Number(number) => Fact::Number(number),
            Argument::Name(name) => Fact::Name(name),
            Argument::Type(ty) => Fact::Shape(shape_of(ty)),
            Argument::List(list) => Fact::List(list),
        }
    }
}

impl Facts for Vec<(&str, Fact<'_>)> {
    fn get(&self, key: &str) -> Fact<'_> {
        self.iter().find(|(name, _)| *name == key).map_or(Fact::Absent, |(_, fact)| *fact)
    }
}

/// A struct, such as the result of `sincos`, stands for its first field.
pub fn shape_of(ty: Type) -> Shape {
    let ty = ty.first_field().unwrap_or(ty);
    let scalable = ty.as_scalable_vector();
    let (scalar, lanes) = scalable.or_else(|| ty.as_vector()).unwrap_or((ty, 1));
    let element = match scalar.kind() {
        TypeKind::LLVMHalfTypeKind => Element::Half,
        TypeKind::LLVMBFloatTypeKind => Element::BFloat,
        TypeKind::LLVMFloatTypeKind => Element::Float,
        TypeKind::LLVMDoubleTypeKind => Element::Double,
        _ => (scalar.int_bits().map(Element::Int))
            .or_else(|| scalar.pointer_space().map(Element::Pointer))
            .unwrap_or(Element::Other),
    };
    Shape { element, lanes, scalable: scalable.is_some() }
}
