//! Child processes, the sandbox and signatures.

pub mod pid;
pub mod process;
pub mod signing;
