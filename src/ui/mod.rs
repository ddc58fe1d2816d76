//! The interfaces. Each parses a request, calls one use case and presents the answer.

pub mod cli;
pub mod mcp;
pub mod render;
pub mod web;
