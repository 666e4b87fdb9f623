//! One way to write the setters of every builder.

/// Setters that only store a value: `name(argument: Type) => field.inner = value;`
macro_rules! setters {
    ($(
        $(#[$attribute:meta])*
        $name:ident($($argument:ident: $type:ty)?) => $($field:ident $(($($none:tt)?))?).+ = $value:expr;
    )*) => {$(
        $(#[$attribute])*
        #[must_use]
        pub fn $name(mut self $(, $argument: $type)?) -> Self {
            self.$($field $(($($none)?))?).+ = $value;
            self
        }
    )*};
}
pub(crate) use setters;
