//! Getting a plan written: importing one, editing one, and linting one.

mod basis;
mod checkout;
mod editing;
mod error;
mod importing;
mod source;
mod templates;

pub use basis::Basis;
pub use checkout::Checkout;
pub use editing::Sheet;
pub use error::AuthoringError;
pub use importing::{Preview, Taken};
pub use source::Source;
pub use templates::Template;
