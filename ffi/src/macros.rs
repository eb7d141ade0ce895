//! Shorthand for the handles and calls that make up this crate.

/// Declares a handle around a raw LLVM pointer.
macro_rules! handle {
    ($(#[$doc:meta])* $name:ident($raw:ty)) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
        #[repr(transparent)]
        pub struct $name<'ir>(pub(crate) $raw, std::marker::PhantomData<&'ir ()>);

        impl $name<'_> {
            #[allow(dead_code, reason = "some handles are only ever optional")]
            pub(crate) fn new(raw: $raw) -> Self {
                Self::non_null(raw).expect(concat!("LLVM gave no ", stringify!($name)))
            }

            pub(crate) fn non_null(raw: $raw) -> Option<Self> {
                (!raw.is_null()).then_some(Self(raw, std::marker::PhantomData))
            }
        }
    };
}

/// Makes one call into LLVM whose only requirement is live handles of the right class.
macro_rules! llvm {
    ($call:expr) => {{
        // SAFETY: HANDLE.
        unsafe { $call }
    }};
}
