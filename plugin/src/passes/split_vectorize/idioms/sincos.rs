//! Lets LLVM vectorize `sincos` with a library that only has vector sines and cosines. Where the
//! two calls stay scalar, the back end joins them again.

use super::super::Vectorizer;
use crate::bisect::allows_rewrite;
use itertools::Itertools;
use rvtti_ffi::ir::{Block, Builder, Value};

impl<'ir> Vectorizer<'_, 'ir> {
    pub(super) fn split_sincos(&mut self, block: Block<'ir>) {
        let calls = block.instructions().filter(|at| at.intrinsic() == Some("llvm.sincos"));
        for call in calls.collect_vec() {
            let (angle, names) = (call.operand(0), ["llvm.sin", "llvm.cos"]);
            let is_in_library = |name: &str| {
                let suffix = call.operands().last().and_then(|own| own.name().rsplit('.').next());
                let name = format!("{name}.{}", suffix.unwrap_or_default());
                self.context.has_vector_variant(self.function, &name)
            };
            let parts = call.users().map(|user| Some((user, user.extracted_field()?)));
            let joint =
                if angle.ty() == angle.ty().context().double() { "sincos" } else { "sincosf" };
            let is_wanted = names.into_iter().all(is_in_library)
                && !is_in_library("llvm.sincos")
                && !self.context.has_vector_variant(self.function, joint);
            let Some(parts) = parts
                .collect::<Option<Vec<(Value, _)>>>()
                .filter(|_| is_wanted && allows_rewrite(self.context, call))
            else {
                continue;
            };
            let builder = Builder::before(call);
            builder.locate_at(call);
            let results = names.map(|name| builder.call_intrinsic(name, angle.ty(), &[angle]));
            for (part, field) in parts {
                part.replace_uses_with(results[field]);
                part.erase();
            }
            call.erase();
            self.finish_rewrite();
        }
    }
}
