//! Git transport and the forge's client.

mod gh;
mod transport;

pub use gh::Gh;
pub use transport::{Pushed, Receipt, Transport};
