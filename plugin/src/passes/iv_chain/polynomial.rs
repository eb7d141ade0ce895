//! Addresses as a root pointer plus a polynomial, so that `(i + 1) * s` and `i * s` differ by `s`.
//!
//! Coefficients wrap at 64 bits, as addresses do. Narrower arithmetic is followed only where a flag
//! says that it does not wrap; if it did, the address would be poison.

use rvtti_ffi::ir::{Builder, Module, Opcode, Value};
use std::collections::{BTreeMap, HashMap};

/// A larger polynomial is taken as one unknown.
const MOST_TERMS: usize = 8;
const HIGHEST_DEGREE: usize = 3;
/// How many definitions deep an address is followed.
const DEEPEST: u32 = 24;

/// How an integer becomes 64 bits wide.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Widening {
    None,
    Signed,
    Unsigned,
}

/// The number of an unknown in its [`Tracer`].
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Unknown(usize);

/// A coefficient, never zero, for each sorted product of unknowns.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Polynomial(BTreeMap<Vec<Unknown>, i64>);

impl Polynomial {
    fn constant(value: i64) -> Self {
        Self::sum([(Vec::new(), value)])
    }

    fn sum(terms: impl IntoIterator<Item = (Vec<Unknown>, i64)>) -> Self {
        let mut sum = BTreeMap::<_, i64>::new();
        for (product, coefficient) in terms {
            let total = sum.entry(product).or_default();
            *total = total.wrapping_add(coefficient);
        }
        sum.retain(|_, coefficient| *coefficient != 0);
        Self(sum)
    }

    /// `self + factor * other`.
    pub fn plus(&self, factor: i64, other: &Self) -> Self {
        let scaled = other.0.iter().map(|(product, c)| (product.clone(), c.wrapping_mul(factor)));
        Self::sum(self.0.clone().into_iter().chain(scaled))
    }

    fn times(&self, other: &Self) -> Self {
        Self::sum(self.0.iter().flat_map(|(left, a)| {
            other.0.iter().map(move |(right, b)| {
                let mut product = [left.as_slice(), right].concat();
                product.sort();
                (product, a.wrapping_mul(*b))
            })
        }))
    }

    /// Removes the constant term, and returns it.
    pub fn take_constant(&mut self) -> i64 {
        self.0.remove(&Vec::new()).unwrap_or(0)
    }

    /// A factor, and a polynomial that all multiples of this one share. Zero has the factor 0.
    pub fn factorize(&self) -> Option<(i64, Self)> {
        let divisor = self.0.values().try_fold(0, |all, c| Some(gcd(all, c.checked_abs()?)))?;
        let factor = divisor * self.0.values().next().map_or(0, |first| first.signum());
        Some((factor, Self::sum(self.0.iter().map(|(product, c)| (product.clone(), c / factor)))))
    }

    /// How many instructions compute it.
    pub fn cost(&self) -> usize {
        let term = |(product, &c): (&Vec<_>, &i64)| product.len() + usize::from(c != 1);
        self.0.iter().map(term).sum::<usize>().saturating_sub(1)
    }

    fn is_small(&self) -> bool {
        self.0.len() <= MOST_TERMS && self.0.keys().all(|product| product.len() <= HIGHEST_DEGREE)
    }
}

/// The greatest common divisor of two numbers that are not negative.
pub fn gcd(a: i64, b: i64) -> i64 {
    if b == 0 { a } else { gcd(b, a % b) }
}

/// Turns one function's addresses into polynomials, and polynomials back into code.
pub struct Tracer<'ir> {
    module: Module<'ir>,
    unknowns: Vec<(Value<'ir>, Widening)>,
    integers: HashMap<(Value<'ir>, Widening), Polynomial>,
    addresses: HashMap<Value<'ir>, (Value<'ir>, Polynomial)>,
}

impl<'ir> Tracer<'ir> {
    pub fn new(module: Module<'ir>) -> Self {
        Self { module, unknowns: Vec::new(), integers: HashMap::new(), addresses: HashMap::new() }
    }

    /// The root of `pointer`, and its distance from there in bytes.
    pub fn address(&mut self, pointer: Value<'ir>) -> (Value<'ir>, Polynomial) {
        self.address_within(pointer, DEEPEST)
    }

    fn address_within(&mut self, pointer: Value<'ir>, depth: u32) -> (Value<'ir>, Polynomial) {
        if let Some(known) = self.addresses.get(&pointer) {
            return known.clone();
        }
        let traced = self.trace_address(pointer, depth).filter(|(_, offset)| offset.is_small());
        let address = traced.unwrap_or((pointer, Polynomial::default()));
        self.addresses.insert(pointer, address.clone());
        address
    }

    fn trace_address(&mut self, gep: Value<'ir>, depth: u32) -> Option<(Value<'ir>, Polynomial)> {
        let (constant, indices) = gep.gep_terms(self.module)?;
        let (root, start) = self.address_within(gep.operand(0), depth.checked_sub(1)?);
        let mut offset = start.plus(1, &Polynomial::constant(constant));
        for (index, scale) in indices {
            (index.ty().int_bits()? == 64).then_some(())?;
            offset = offset.plus(scale, &self.integer(index, Widening::None, DEEPEST));
        }
        Some((root, offset))
    }

    fn integer(&mut self, value: Value<'ir>, widening: Widening, depth: u32) -> Polynomial {
        if let Some(known) = self.integers.get(&(value, widening)) {
            return known.clone();
        }
        let traced = self.trace_integer(value, widening, depth).filter(Polynomial::is_small);
        let polynomial = traced.unwrap_or_else(|| {
            self.unknowns.push((value, widening));
            Polynomial::sum([(vec![Unknown(self.unknowns.len() - 1)], 1)])
        });
        self.integers.insert((value, widening), polynomial.clone());
        polynomial
    }

    fn trace_integer(&mut self, at: Value<'ir>, how: Widening, depth: u32) -> Option<Polynomial> {
        use Opcode::*;
        let bits = at.ty().int_bits()?;
        if let Some(value) = at.as_int() {
            let spare = if how == Widening::Signed { 64 - bits } else { 0 };
            return Some(Polynomial::constant((value as i64) << spare >> spare));
        }
        let (opcode, depth) = (at.opcode()?, depth.checked_sub(1)?);
        let mut operand = |index, how| self.integer(at.operand(index), how, depth);
        let is_exact = || match how {
            Widening::None => true,
            Widening::Signed => at.has_nsw(),
            Widening::Unsigned => at.has_nuw(),
        };
        Some(match opcode {
            LLVMSExt if how != Widening::Unsigned => operand(0, Widening::Signed),
            LLVMZExt => operand(0, Widening::Unsigned),
            LLVMOr if at.is_disjoint() => operand(0, how).plus(1, &operand(1, how)),
            LLVMAdd if is_exact() => operand(0, how).plus(1, &operand(1, how)),
            LLVMSub if is_exact() => operand(0, how).plus(-1, &operand(1, how)),
            LLVMMul if is_exact() => operand(0, how).times(&operand(1, how)),
            LLVMShl if is_exact() => {
                let shift = at.operand(1).as_int().filter(|&shift| shift < u64::from(bits))?;
                Polynomial::default().plus(1 << shift, &operand(0, how))
            }
            _ => return None,
        })
    }

    /// The values that a polynomial is made of.
    pub fn inputs(&self, polynomial: &Polynomial) -> Vec<Value<'ir>> {
        polynomial.0.keys().flatten().map(|unknown| self.unknowns[unknown.0].0).collect()
    }

    /// Computes a polynomial that is not zero and has no constant term.
    pub fn emit(&self, builder: &Builder<'ir>, polynomial: &Polynomial) -> Value<'ir> {
        let index = self.module.context().int(64);
        let widen = |unknown: &Unknown| match self.unknowns[unknown.0] {
            (value, Widening::Signed) => builder.cast(Opcode::LLVMSExt, value, index),
            (value, _) => builder.cast(Opcode::LLVMZExt, value, index),
        };
        let terms = polynomial.0.iter().filter_map(|(product, &coefficient)| {
            let scale = (coefficient != 1).then(|| index.constant(coefficient as u64));
            let factors = product.iter().map(widen).chain(scale);
            factors.reduce(|left, right| builder.binary(Opcode::LLVMMul, left, right))
        });
        terms.reduce(|left, right| builder.binary(Opcode::LLVMAdd, left, right)).expect("a term")
    }
}
