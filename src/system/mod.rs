//! Child processes, the sandbox and signatures.

pub mod process;
pub mod signing;
