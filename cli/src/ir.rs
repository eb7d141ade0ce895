//! Writes cases as LLVM IR: alone for the cost printer, or in a loop for the code generator.
//!
//! In a loop, empty inline assembly hides each copy's operands and keeps its result, so the copies
//! are independent and the loop holds little but the operation.

use crate::case::Case;
use rvtti_model::catalog::{self, Syntax};
use rvtti_model::shuffle::LANE_BITS;
use rvtti_model::{Element, InstructionSet, Operand, Shape};

fn joined(items: impl IntoIterator<Item = String>) -> String {
    items.into_iter().collect::<Vec<_>>().join(", ")
}

fn splat(shape: Shape, value: impl ToString) -> String {
    let value = value.to_string();
    if shape.lanes == 1 { value } else { format!("splat ({} {value})", shape.element) }
}

fn shufflevector(shape: Shape, first: &str, second: &str, mask: &[i32]) -> String {
    let entry = |&index: &i32| if index < 0 { "i32 poison".into() } else { format!("i32 {index}") };
    let entries = joined(mask.iter().map(entry));
    format!("shufflevector {shape} {first}, {shape} {second}, <{} x i32> <{entries}>", mask.len())
}

impl Case {
    fn result(&self) -> Shape {
        let (name, shape) = (self.operation.name, self.operation.shape);
        let is_scalar = self.syntax == Syntax::Reduction || name.starts_with("extractelement");
        let element = self.operation.to.unwrap_or(shape.element);
        Shape::new(element, if is_scalar { 1 } else { shape.lanes })
    }

    /// The types of the operands that change from copy to copy.
    fn inputs(&self) -> Vec<Shape> {
        let shape = self.operation.shape;
        let count = match self.syntax {
            Syntax::Instruction(count) | Syntax::Intrinsic(count) => count,
            Syntax::Rotate | Syntax::Shuffle => 2,
            Syntax::Lane if self.result() == shape => {
                return vec![shape, Shape { lanes: 1, ..shape }];
            }
            _ => 1,
        };
        vec![shape; count - usize::from(self.operation.operand != Operand::Variable)]
    }

    /// The last operand, if it is not an input. `%uniform` is set up by [`Case::preamble`].
    fn fixed_operand(&self) -> Option<String> {
        let shape = self.operation.shape;
        let is_amount = ["sh", "rotate"].iter().any(|part| self.operation.name.contains(part));
        let value = |step: u32| match self.variant + step {
            step if is_amount => 1 + (2 + step) % (shape.element.bits() - 1),
            // Odd or twice an odd number, so never a power of two. The first, 94, is too
            // irregular for the back end to multiply by with shifts.
            step => (3 + (22 + step) % 30 * 2) * (2 - step % 2),
        };
        let lane = |index| format!("{} {}", shape.element, value(index * 7));
        match self.operation.operand {
            Operand::Variable => None,
            Operand::Uniform => Some("%uniform".into()),
            Operand::Constant => Some(format!("<{}>", joined((0..shape.lanes).map(lane)))),
            Operand::Splat => Some(splat(shape, value(0))),
            Operand::PowerOfTwo => Some(splat(shape, 4 << ((1 + self.variant) % 5))),
        }
    }

    fn preamble(&self) -> String {
        let shape = self.operation.shape;
        if self.operation.operand != Operand::Uniform {
            return String::new();
        }
        let spread = shufflevector(shape, "%first", "poison", &vec![0; shape.lanes as usize]);
        let element = shape.element;
        format!(
            "  %amount = call {element} asm sideeffect \"\", \"=r,0\"({element} 3)
  %first = insertelement {shape} poison, {element} %amount, i32 0
  %uniform = {spread}\n"
        )
    }

    /// The instruction, on these inputs.
    fn instruction(&self, inputs: &[String]) -> String {
        let (name, shape, result) = (self.operation.name, self.operation.shape, self.result());
        let values: Vec<_> = inputs.iter().cloned().chain(self.fixed_operand()).collect();
        let typed = joined(values.iter().map(|value| format!("{shape} {value}")));
        let first = format!("{shape} {}", values[0]);
        let lane = catalog::lane_of(self.operation).unwrap_or(0);
        match self.syntax {
            Syntax::Instruction(_) => format!("{name} {shape} {}", joined(values)),
            Syntax::Intrinsic(_) => format!("call {shape} @llvm.{name}({typed})"),
            Syntax::Flagged => format!("call {shape} @llvm.{name}({typed}, i1 false)"),
            Syntax::Rotate => {
                format!(
                    "call {shape} @llvm.{}({first}, {typed})",
                    name.trim_start_matches("rotate.")
                )
            }
            Syntax::Cast => format!("{name} {first} to {result}"),
            Syntax::Reduction => {
                let flags = if shape.element.is_int() { "" } else { "reassoc nnan nsz" };
                let start = match name {
                    "reduce.fadd" => format!("{result} -0.0, "),
                    "reduce.fmul" => format!("{result} 1.0, "),
                    _ => String::new(),
                };
                format!("call {flags} {result} @llvm.vector.{name}({start}{first})")
            }
            Syntax::Lane if result != shape => format!("extractelement {first}, i32 {lane}"),
            Syntax::Lane => {
                format!("insertelement {first}, {} {}, i32 {lane}", shape.element, values[1])
            }
            Syntax::Shuffle => shufflevector(shape, &values[0], &values[1], &self.mask),
        }
    }

    /// A function whose instruction `%result` is the operation.
    pub fn alone(&self, name: &str) -> String {
        let shapes = self.inputs();
        let inputs: Vec<_> = (0..shapes.len()).map(|index| format!("%in{index}")).collect();
        let parameters =
            joined(shapes.iter().zip(&inputs).map(|(ty, name)| format!("{ty} {name}")));
        let (result, preamble, instruction) =
            (self.result(), self.preamble(), self.instruction(&inputs));
        format!(
            "define {result} @{name}({parameters}) {{\n{preamble}  %result = {instruction}\n  \
             ret {result} %result\n}}\n"
        )
    }

    /// A function that runs `copies` of the operation, as often as its argument says or for ever.
    pub fn in_loop(&self, name: &str, set: &InstructionSet, copies: u32, ends: bool) -> String {
        let mut body = Body { set, text: String::new(), values: 0 };
        let mut phis = String::new();
        let shapes = self.inputs();
        for copy in 0..copies {
            let input = |(input, &shape): (usize, &Shape)| {
                let (register, count) = body.registers(shape);
                let hide = |part| {
                    let [before, after] =
                        [copy, copy + 1].map(|at| format!("%in{input}.{part}.{at}"));
                    if copy == 0 {
                        let start = splat(register, start_value(shape.element, input));
                        phis += &format!(
                            "  {before} = phi {register} [{start}, %entry], [%in{input}.{part}.{copies}, %loop]\n"
                        );
                    }
                    let class = body.class(register);
                    body.text += &format!(
                        "  {after} = call {register} asm sideeffect \"\", \"={class},0\"({register} {before})\n"
                    );
                    after
                };
                let parts = (0..count).map(hide).collect();
                body.join(register, parts, shape)
            };
            let inputs: Vec<_> = shapes.iter().enumerate().map(input).collect();
            let result = body.emit(self.instruction(&inputs));
            body.keep(self.result(), &result);
        }
        let (preamble, body) = (self.preamble(), body.text);
        let (counter, latch) = if ends { (COUNTER, LATCH) } else { ("", "  br label %loop") };
        format!(
            "define void @{name}(i64 %count) nounwind {{\nentry:\n{preamble}  br label %loop\nloop:\n\
             {phis}{counter}{body}{latch}\n}}\n"
        )
    }
}

const COUNTER: &str = "  %left = phi i64 [%count, %entry], [%next, %loop]\n";
const LATCH: &str = "  %next = sub i64 %left, 1
  %again = icmp ne i64 %next, 0
  br i1 %again, label %loop, label %done
done:
  ret void";

/// Later operands are small, so that they are valid as divisors and as shift amounts.
fn start_value(element: Element, input: usize) -> String {
    match (element, input) {
        (Element::Int(bits), 0) => (0x5a3c_96e1_7b2d_4f87_u64 >> (64 - bits)).to_string(),
        (Element::Int(_), _) => "5".into(),
        _ => "1.75".into(),
    }
}

/// The body of a loop.
struct Body<'a> {
    set: &'a InstructionSet,
    text: String,
    values: u32,
}

impl Body<'_> {
    fn emit(&mut self, instruction: String) -> String {
        self.values += 1;
        self.text += &format!("  %v{} = {instruction}\n", self.values);
        format!("%v{}", self.values)
    }

    /// The type and the number of the registers that hold a value.
    fn registers(&self, shape: Shape) -> (Shape, u32) {
        if shape.lanes == 1 {
            return (shape, 1);
        }
        let narrowest =
            if self.set.narrowest_bits > 0 { self.set.narrowest_bits } else { LANE_BITS };
        let bits = shape.bits().next_power_of_two().clamp(narrowest, self.set.register_bits);
        (Shape::new(shape.element, bits / shape.element.bits()), shape.bits().div_ceil(bits))
    }

    /// The constraint for inline assembly.
    fn class(&self, register: Shape) -> char {
        if register.lanes == 1 && register.element.is_int() {
            'r'
        } else {
            self.set.vector_constraint
        }
    }

    /// Lanes `start..` of `value` as a vector of type `to`.
    fn slice(&mut self, from: Shape, value: &str, start: u32, to: Shape) -> String {
        if from == to {
            return value.into();
        }
        let entry = |at| if at < from.lanes { at as i32 } else { -1 };
        let mask: Vec<_> = (start..start + to.lanes).map(entry).collect();
        self.emit(shufflevector(from, value, "poison", &mask))
    }

    fn join(&mut self, mut part: Shape, mut parts: Vec<String>, whole: Shape) -> String {
        while parts.len() > 1 {
            let both: Vec<_> = (0..2 * part.lanes as i32).collect();
            let pair = |pair: &[String]| {
                self.emit(shufflevector(part, &pair[0], pair.get(1).map_or("poison", |s| s), &both))
            };
            parts = parts.chunks(2).map(pair).collect();
            part.lanes *= 2;
        }
        self.slice(part, &parts[0], 0, whole)
    }

    fn keep(&mut self, shape: Shape, value: &str) {
        let (register, count) = self.registers(shape);
        for index in 0..count {
            let part = self.slice(shape, value, index * register.lanes, register);
            let class = self.class(register);
            self.text +=
                &format!("  call void asm sideeffect \"\", \"{class}\"({register} {part})\n");
        }
    }
}
