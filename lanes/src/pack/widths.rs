//! The lane width of a pack: no wider than its users ask for or its values need, and no narrower
//! than its operation needs to be right.

use super::Packer;
use crate::graph::{Fold, Kind, Node};
use crate::range::{Range, lane_for};

pub struct Widths {
    pub result: u32,
    /// How many low bits of the operands it takes.
    pub operand: u32,
}

impl Packer<'_> {
    /// The widths for `nodes` as operations like `lead`, whose operands lie in `operands`.
    pub(super) fn widths(
        &self,
        nodes: &[Node],
        lead: Node,
        operands: &[Range],
        multiplies: bool,
    ) -> Option<Widths> {
        let is_scalar = nodes.len() == 1;
        let demand = nodes.iter().map(|node| self.demand[node.index()]).max()?;
        let result = nodes.iter().map(|&node| self.graph.range(node)).reduce(Range::union)?;
        let born = nodes.iter().map(|&node| self.facts[node].born).max()?.max(result.width());
        let natural = demand.min(if is_scalar { born.max(32) } else { born });
        let joint = operands.iter().copied().reduce(Range::union)?;
        let product = if is_scalar { 8 } else { self.isa.narrowest_product };
        let width = match self.graph[lead].kind {
            Kind::Machine { from, to, .. } => {
                return Some(Widths { result: to.bits(), operand: from.bits() });
            }
            Kind::Wrap { bits, .. } => demand.min(bits),
            Kind::Mul => natural.max(product),
            Kind::Sum { .. } if multiplies => natural.max(product),
            Kind::Sum { .. } | Kind::Select | Kind::Fold(Fold::And | Fold::Or | Fold::Xor) => {
                natural
            }
            Kind::Shl => natural.max(lane_for(operands[1].hi + 1)),
            Kind::Shr => natural.max(operands[0].width()).max(lane_for(operands[1].hi + 1)),
            Kind::Abs => natural.max(joint.width_as(true)),
            Kind::Clamp => {
                let (narrow, source) = (natural.max(result.width()), operands[0].width_as(true));
                if !is_scalar && narrow < operands[0].width() && source <= 32 && self.isa.saturates
                {
                    return Some(Widths { result: narrow, operand: source });
                }
                natural.max(joint.width())
            }
            Kind::Div | Kind::Rem => {
                let quotient = operands[0].abs();
                let overflows = operands[1].lo < 0 && operands[0].width_as(true) < 64;
                let all = if overflows { joint.union(quotient) } else { joint };
                natural.max(all.width()).max(16)
            }
            _ => natural.max(joint.width()),
        };
        (width <= 64).then_some(Widths { result: width, operand: width })
    }
}
