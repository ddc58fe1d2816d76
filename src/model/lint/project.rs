//! What lint may ask about the world outside the plan.

/// The working tree and the machine that a plan will be carried out on.
pub trait Project {
    /// Whether a file or folder is at `path`, which is relative to the root.
    fn has_path(&self, path: &str) -> bool;
    /// Whether the shell would find a program of this name.
    fn has_program(&self, name: &str) -> bool;
    fn tracked_files(&self) -> &[String];
}
